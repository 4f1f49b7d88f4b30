import numpy as np
import pytest

from fuzzytagger.fuzzy.relevance import Relevance

# Two photos of two regions, with one word and two words: |J| is 3 and 4, and |T| is 7.
WORDS = np.array([[1, 0], [1, 1]])
FUZZY = np.array([[[0.8, 0.2], [0.7, 0.3]], [[0.1, 0.9], [0.6, 0.4]]]).sum(axis=1)  # equation 9
MODEL = Relevance.fit(FUZZY, WORDS, alpha=0.1, beta=0.7, totals=np.array([3, 1]))
OF_WORDS = np.array([[0.9 / 3 + 0.2 / 7, 0.1 / 7], [0.9 / 4 + 0.2 / 7, 0.9 / 4 + 0.1 / 7]])


def test_equation_4_on_paper():
    np.testing.assert_allclose(MODEL.words, OF_WORDS, rtol=1e-6)


def test_equation_10_on_paper():
    # 0.3 × 1.5 / 3 + 0.7 × 3 / 7 = 0.45, and so on.
    np.testing.assert_allclose(np.exp(MODEL.blobs), [[0.45, 0.15], [0.3525, 0.1975]], rtol=1e-6)


def test_equation_3_on_paper():
    joint = 0.45 * 0.15**2 * OF_WORDS[0] + 0.3525 * 0.1975**2 * OF_WORDS[1]
    assert MODEL.annotate(np.array([[1, 2]]))[0] == pytest.approx(joint / joint.sum(), rel=1e-5)


def test_a_product_of_thousands_of_probabilities_does_not_vanish():
    assert MODEL.posterior(np.array([[5000, 0]]))[0] == pytest.approx([1, 0])


def test_with_crisp_memberships_it_is_the_cmrm_of_equation_5():
    random = np.random.default_rng(0)
    blobs, words, query = random.integers(0, 5, (9, 4)), random.random((9, 6)) < 0.4, [0, 3, 3, 4]
    total, joint = blobs.size + words.sum(), np.zeros(6)
    for its_blobs, its_words in zip(blobs, words, strict=True):
        size = len(its_blobs) + its_words.sum()
        seen = np.prod(
            [0.3 * (its_blobs == b).sum() / size + 0.7 * (blobs == b).sum() / total for b in query]
        )
        joint += seen * (0.9 * its_words / size + 0.1 * words.sum(axis=0) / total)
    crisp = np.eye(5)
    found = Relevance.fit(crisp[blobs].sum(axis=1), words).annotate(crisp[[query]].sum(axis=1))
    assert found[0] == pytest.approx(joint / joint.sum(), rel=1e-5)
