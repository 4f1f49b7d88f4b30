from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzytagger.fuzzy.apriori import mine
from fuzzytagger.fuzzy.partitions import LEVELS, even_peaks, fuzzify
from fuzzytagger.fuzzy.pruning import prune, prune_weak, published_gain, rule_gain
from fuzzytagger.fuzzy.rules import NO_TERM, Rules

# Table 1 of the FAR paper: a1 is low, mid, high; a2 is low, mid, high; the concepts.
TABLE_1 = [
    (0.67, 0.33, 0, 0.67, 0.33, 0, "ACEF"),
    (0.83, 0.17, 0, 0.17, 0.83, 0, "AD"),
    (0.6, 0.4, 0, 0.4, 0.6, 0, "ACE"),
    (0, 0.9, 0.1, 0, 0.2, 0.8, "ABC"),
    (0, 0.3, 0.7, 0, 0.4, 0.6, "BCDF"),
    (0, 0.5, 0.5, 0, 0.45, 0.55, "ABE"),
    (0, 1, 0, 0.65, 0.35, 0, "CD"),
    (0, 0.1, 0.9, 0.5, 0.5, 0, "AC"),
    (0, 0.5, 0.5, 0, 0.45, 0.55, "ABE"),
    (0.22, 0.78, 0, 0, 0.7, 0.3, "BDF"),
    (0.1, 0.9, 0, 0, 0.35, 0.65, "BCD"),
    (0.33, 0.67, 0, 0, 0.9, 0.1, "ABDF"),
]
MEMBERSHIPS = np.array([row[:6] for row in TABLE_1])
CONCEPTS = np.array([[concept in row[6] for concept in "ABCD"] for row in TABLE_1])
TERMS = [f"{attribute} is {level}" for attribute in ("a1", "a2") for level in LEVELS[3]]

# Table 2 as equations 1 and 2 give it: support and confidence for A, B, C and D.
TABLE_2 = [
    [(0.2025, 0.8836), (0.0542, 0.2364), (0.1142, 0.4982), (0.1233, 0.5382)],
    [(0.2975, 0.5450), (0.3792, 0.6947), (0.3275, 0.6000), (0.3183, 0.5832)],
    [(0.1667, 0.7407), (0.1500, 0.6667), (0.1417, 0.6296), (0.0583, 0.2593)],
    [(0.1450, 0.7280), (0.0000, 0.0000), (0.1850, 0.9289), (0.0683, 0.3431)],
    [(0.3550, 0.7030), (0.2875, 0.5693), (0.2275, 0.4505), (0.2942, 0.5825)],
    [(0.1667, 0.5634), (0.2958, 1.0000), (0.1708, 0.5775), (0.1375, 0.4648)],
]


def listed(rules):
    return {
        (tuple(terms[terms != NO_TERM].tolist()), int(consequent)): (support, confidence)
        for terms, consequent, support, confidence in zip(*rules.state().values(), strict=True)
    }


def test_table_1_gives_the_corrected_table_2():
    found = listed(mine(MEMBERSHIPS, CONCEPTS, support=0, confidence=0, longest=1))
    table = [[found.get(((term,), concept), (0, 0)) for concept in range(4)] for term in range(6)]
    np.testing.assert_allclose(table, TABLE_2, atol=6e-5)


def test_the_published_thresholds_leave_three_rules_which_print_in_words():
    rules = mine(MEMBERSHIPS, CONCEPTS, support=0.05, confidence=0.85, longest=1, per_keyword=False)
    assert [rules.in_words(rule, TERMS, "ABCD") for rule in range(len(rules))] == [
        "if a1 is low then A",
        "if a2 is high then B",
        "if a2 is low then C",
    ]


@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.sampled_from([0.013, 0.057, 0.21]))
def test_apriori_equals_brute_force(seed, per_keyword, masked, support):
    random = np.random.default_rng(seed)
    memberships = random.dirichlet([0.4] * 3, (20, 4)).reshape(20, 12)
    consequents, attributes = random.random((20, 3)) < 0.4, np.arange(12) // 3
    known = random.random((20, 3)) < 0.8 if masked else np.ones((20, 3), bool)
    expected = {}
    for terms in (terms for length in (1, 2, 3) for terms in combinations(range(12), length)):
        firing = memberships[:, terms].prod(axis=1)
        for column, (truth, counts) in enumerate(zip(consequents.T, known.T, strict=True)):
            hits, fired = firing[truth & counts].sum(), firing[counts].sum()
            frequent = hits > support * (truth & counts if per_keyword else counts).sum()
            if frequent and hits >= 0.45 * fired and len(set(attributes[list(terms)])) == len(terms):
                expected[terms, column] = (hits / counts.sum(), hits / fired)
    options = {"per_keyword": per_keyword, "attributes": attributes, "known": known if masked else None}
    found = listed(mine(memberships, consequents, support=support, confidence=0.45, longest=3, **options))
    assert found.keys() == expected.keys()
    np.testing.assert_allclose([found[key] for key in expected], list(expected.values()), rtol=1e-4)


def test_the_limit_bounds_a_search_of_billions_of_itemsets_and_keeps_the_telling_one():
    memberships = (np.random.default_rng(0).random((600, 300)) < 0.7).astype(float)
    truth = memberships[:, [5, 50, 150, 250]].all(axis=1, keepdims=True)
    rules = mine(memberships, truth, support=0, confidence=0, longest=5, limit=20)
    assert len(rules) == 5 * 20
    assert listed(rules)[(5, 50, 150, 250), 0][1] == pytest.approx(1)


def test_a_consequent_adds_up_its_rules_by_their_weights():
    rules = Rules(
        np.array([[0, NO_TERM], [0, 1], [1, NO_TERM]]),
        np.array([0, 0, 2]),
        np.ones(3),
        np.array([0.4, 1, 0.5]),
    )
    memberships = np.array([[0.5, 0.8], [1, 0.1]])
    np.testing.assert_allclose(rules.firing(memberships), [[0.5, 0.4, 0.8], [1, 0.1, 0.1]], rtol=1e-6)
    np.testing.assert_allclose(
        rules.infer(memberships, 3, rules.confidence), [[0.6, 0, 0.4], [0.5, 0, 0.05]], rtol=1e-6
    )


def test_no_rules_infer_nothing():
    rules = prune(mine(MEMBERSHIPS, CONCEPTS, support=1, confidence=1), MEMBERSHIPS, CONCEPTS)
    assert len(rules) == 0
    assert not rules.infer(MEMBERSHIPS, 4, rules.confidence).any()


def test_the_published_gain_of_a_worked_example():
    # Two classes of 4. The term holds for three of the first and one of the second.
    memberships = np.array([[1, 1, 1, 0, 1, 0, 0, 0]]).T
    classes = np.repeat(np.eye(2), 4, axis=0)
    rules = mine(memberships, classes, support=0, confidence=0.5)
    # Root: 1. G1: 4/8 × -(3/4) log2(3/4) = 0.15564. G2: 4/8 × H(1/4, 3/4) = 0.40564.
    assert published_gain(rules, memberships, classes) == pytest.approx([0.43872], abs=1e-5)


def test_the_published_gain_keeps_even_a_rule_that_tells_nothing():
    memberships, classes = np.array([[1, 0, 1, 0]]).T, np.repeat(np.eye(2), 2, axis=0)
    rules = mine(memberships, classes, support=0, confidence=0)
    assert published_gain(rules, memberships, classes) == pytest.approx([0.25, 0.25])
    assert len(prune(rules, memberships, classes)) == 0


def test_the_tree_keeps_each_cause_once_and_drops_its_longer_copies():
    memberships = (np.random.default_rng(0).random((400, 6)) < 0.3).astype(float)
    truth = (memberships[:, 0] + memberships[:, 1] * memberships[:, 2] > 0)[:, None]
    rules = mine(memberships, truth, support=0.01, confidence=0.9, longest=3)
    assert len(rules) > 10
    assert set(listed(prune(rules, memberships, truth))) == {((0,), 0), ((1, 2), 0)}


def test_triangles_share_a_value_between_the_two_nearest_peaks():
    peaks = even_peaks(np.array([0]), np.array([60]), 3)
    found = fuzzify(np.array([[-5], [12], [30], [51], [99]]), peaks)[:, 0]
    np.testing.assert_allclose(
        found, [[1, 0, 0], [0.6, 0.4, 0], [0, 1, 0], [0, 0.3, 0.7], [0, 0, 1]], atol=1e-6
    )


@pytest.mark.parametrize("k", range(3, 9))
def test_memberships_sum_to_one_even_for_a_constant_attribute(k):
    values = np.column_stack([np.random.default_rng(k).normal(size=50), np.ones(50)])
    found = fuzzify(values, even_peaks(values.min(axis=0), values.max(axis=0), k))
    assert found.shape == (50, 2, len(LEVELS[k]))
    assert found.min() >= 0
    np.testing.assert_allclose(found.sum(axis=-1), 1, rtol=1e-6)


def test_weak_rules_are_those_that_gain_little_beside_their_words_best():
    memberships = np.array([[1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 0, 0, 0], [1, 0, 0, 0, 1, 1, 1, 0]]).T
    truth = memberships[:, :1]
    rules = mine(memberships, truth, support=0, confidence=0, longest=1)
    assert rule_gain(rules, truth) == pytest.approx([8, 1.5098, -1.5098], abs=1e-4)  # 8 × (1 - H(1/4))
    assert [len(prune_weak(rules, truth, share)) for share in (0, 0.1, 0.5)] == [2, 2, 1]
