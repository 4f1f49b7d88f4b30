"""Pruning rules by information gain: section 3.2 of the FAR paper."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.fuzzy.rules import CHUNK, Rules, by_term, conjoin


def published_gain(rules: Rules, memberships: NDArray[Any], consequents: NDArray[Any]) -> NDArray[np.float64]:
    """Each rule's gain (R,) by equations 3 to 8, on the transactions that it was mined from.

    Equation 6 leaves out every class but the rule's own, so this gain is never negative.
    """
    table, classes = by_term(memberships), consequents.astype(np.float32)
    total, counts = len(classes), classes.sum(axis=0, dtype=np.float64)
    root = _information(counts / total).sum()  # equation 3
    n1 = total * rules.support.astype(np.float64) / rules.confidence  # equation 4
    n2 = total * rules.support.astype(np.float64)  # equation 5
    g1 = n1 / total * _information(n2 / n1)  # equation 6
    n3 = np.maximum(total - n1, 1e-9)  # equation 7
    g2 = np.empty(len(rules))
    step = max(CHUNK // total, 1)
    for first in range(0, len(rules), step):
        some = slice(first, first + step)
        n3k = counts - conjoin(table, rules.terms[some]) @ classes
        g2[some] = n3[some] / total * _information(n3k / n3[some, None]).sum(axis=1)  # equation 8
    gain: NDArray[np.float64] = root - g1 - g2
    return gain


def rule_gain(rules: Rules, consequents: NDArray[Any]) -> NDArray[np.float64]:
    """Each rule's gain (R,) in bits, with two classes: its consequent, and the lack of it."""
    hits = rules.support.astype(np.float64) * len(consequents)  # equation 5
    positives = consequents.sum(axis=0)[rules.consequent]
    return split_gain(hits, hits / rules.confidence, positives, len(consequents))


def prune_weak(rules: Rules, consequents: NDArray[Any], share: float) -> Rules:
    """The rules that gain something, and at least `share` of what their consequent's best rule does."""
    gain, best = rule_gain(rules, consequents), np.zeros(consequents.shape[1])
    np.maximum.at(best, rules.consequent, gain)
    return rules[(gain > 0) & (gain >= share * best[rules.consequent])]


def prune(
    rules: Rules,
    memberships: NDArray[Any],
    consequents: NDArray[Any],
    gain: float = 0.002,
    known: NDArray[np.bool_] | None = None,
) -> Rules:
    """The rules that a decision tree for each consequent uses, given what `mine` was given.

    The root tests the antecedent with the most information gain. The transactions in which it does not fire
    go on to the next node, and so on, until no rule gains more than the share `gain` of the root's entropy.
    """
    table, kept = by_term(memberships), np.zeros(len(rules), bool)
    for column, candidates in rules.by_consequent().items():
        truth = consequents[:, column].astype(np.float32)
        reaching = np.ones_like(truth) if known is None else known[:, column].astype(np.float32)
        firing = conjoin(table, rules.terms[candidates])
        needed = gain * _entropy((reaching * truth).sum(), reaching.sum())
        for _ in candidates:
            positive = reaching * truth
            gains = split_gain(firing @ positive, firing @ reaching, positive.sum(), reaching.sum())
            best = np.where(kept[candidates], -np.inf, gains).argmax()
            if gains[best] <= needed:
                break
            kept[candidates[best]] = True
            reaching *= 1 - firing[best]
            reaching[reaching < 1e-6] = 0
    return rules[kept]


def split_gain(hits: NDArray[Any], fired: NDArray[Any], positives: Any, total: float) -> NDArray[np.float64]:
    """The bits that antecedents tell of a consequent, which `positives` of `total` transactions have.

    Each antecedent fires in `fired` transactions, `hits` of them positive. One that speaks against the
    consequent has its gain negated.
    """
    gain = _entropy(positives, total) - _entropy(hits, fired) - _entropy(positives - hits, total - fired)
    return np.where(hits * total >= fired * positives, gain, -gain)


def _entropy(positives: Any, total: Any) -> NDArray[np.float64]:
    """The bits that it takes to say which of `total` transactions are the positive ones."""
    share = np.asarray(positives, np.float64) / np.maximum(total, 1e-9)
    bits: NDArray[np.float64] = total * (_information(share) + _information(1 - share))
    return bits


def _information(share: NDArray[Any]) -> NDArray[np.float64]:
    share = np.clip(share, 1e-300, 1)
    bits: NDArray[np.float64] = -share * np.log2(share)
    return bits
