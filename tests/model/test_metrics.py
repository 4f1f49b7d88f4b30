import numpy as np
import pytest

from fuzzytagger.model.metrics import (
    average_precision,
    mean_average_precision,
    per_image,
    per_word,
    top_words,
)

# The last word is on no photo, and the last photo has no word.
TRUTH = np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]], bool)
GIVEN = np.array([[1, 0, 0, 1], [1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 0]], bool)


def test_per_word_means_on_paper():
    found = per_word(GIVEN, TRUTH)  # precision 1/2, 0, 1; recall 1, 0, 1
    assert (found.precision, found.recall, found.f, found.recalled) == pytest.approx((1 / 2, 2 / 3, 4 / 7, 2))
    best = per_word(GIVEN, TRUTH, best=2)
    assert (best.precision, best.recall) == (0.75, 1)


def test_per_image_means_on_paper():
    found = per_image(GIVEN, TRUTH)  # precision 1/2 each; recall 1/2, 1, 1
    assert (found.precision, found.recall, found.f) == pytest.approx((1 / 2, 5 / 6, 5 / 8))


def test_the_best_words_are_given():
    assert top_words(np.array([[0.1, 0.9, 0.5, 0.5]]), 2).tolist() == [[False, True, True, False]]


def test_average_precision_on_paper():
    scores = np.array([[0.9, 0.3, 0, 0], [0.2, 0.4, 0, 0], [0.5, 0.1, 1, 0], [0.1, 0.2, 0, 0]])
    assert average_precision(scores, TRUTH)[:3] == pytest.approx([5 / 6, 1 / 2, 1])
    assert mean_average_precision(scores, TRUTH) == pytest.approx(7 / 9)


def test_equal_scores_earn_only_the_share_of_photos_that_have_the_word():
    assert average_precision(np.zeros((4, 4)), TRUTH)[:3] == pytest.approx([1 / 2, 1 / 4, 1 / 4])
