"""When a score is high enough to write a word.

The papers give every photo its five best words. An owner may have only three, and photos that deserve none.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.fuzzy.pruning import split_gain
from fuzzytagger.model.interface import Examples

FOLDS = 3
PRECISION = 0.5
EVIDENCE = 10  # bits of information gain; chance finds a threshold as good for about one word in a thousand
UNLABELLED = 0.15  # of a mistake, to give a word to a photo with no keyword at all: it may well be right


def folds(examples: Examples) -> NDArray[np.intp]:
    """Each photo's fold. A day stays together, so that a burst can't vouch for itself."""
    days = _days(examples)
    groups: dict[str | int, int] = {}
    result = np.empty(len(days), np.intp)
    for photo in sorted(range(len(days)), key=lambda photo: sorted(examples.positive[photo])):
        result[photo] = groups.setdefault(days[photo] or photo, len(groups)) % FOLDS
    return result


def _days(examples: Examples) -> Sequence[str]:
    """Each photo's day, or "" where whole days can't be held out.

    That is so in a library of a day or two (undated copies all have the day of copying), and for a word that
    the owner taught on so few. One that merely came with one day's files is a name for the occasion.
    """
    if len(set(examples.days)) < FOLDS:
        return [""] * len(examples.positive)
    taught = examples.taught or [frozenset()] * len(examples.days)
    spread: defaultdict[str, set[str]] = defaultdict(set)
    for day, words in zip(examples.days, examples.positive, strict=True):
        for word in words:
            spread[word].add(day)
    brief = {word for word, days in spread.items() if len(days) < FOLDS}
    return ["" if words & brief else day for day, words in zip(examples.days, taught, strict=True)]


def thresholds(held_out: NDArray[Any], examples: Examples, words: Sequence[str]) -> NDArray[np.float32]:
    """For each word, the best threshold on held-out scores (N, W). Infinite if none is good enough."""
    labelled = np.array([bool(positive) for positive in examples.positive])
    unlabelled = max((~labelled).sum(), 1)
    stands_for = max((examples.library_size - labelled.sum()) / unlabelled, 1)
    costs = np.where(labelled, 1, UNLABELLED * stands_for)
    refused = [(photo, negative) for photo, negative in enumerate(examples.negative) if negative]
    result = np.full(len(words), np.inf, np.float32)
    for column, word in enumerate(words):
        cost = costs.copy()
        rejections = [photo for photo, negative in refused if word in negative]
        cost[rejections] = 1
        truth = np.array([word in positive for positive in examples.positive])
        result[column] = _threshold(held_out[:, column], truth, cost)
    return result


def _threshold(scores: NDArray[Any], truth: NDArray[np.bool_], cost: NDArray[Any]) -> float:
    order = np.argsort(-scores, kind="stable")
    scores, hits, given = scores[order], np.cumsum(truth[order]), np.arange(1, len(order) + 1)
    precision = hits / np.cumsum(cost[order])
    gain = split_gain(hits, given, hits[-1], len(hits))
    sound = (precision >= PRECISION) & (gain >= EVIDENCE) & (np.diff(scores, append=scores[-1]) < 0)
    if not sound.any():
        return np.inf
    # Recall² / photos given ranks thresholds as precision × recall does, however few photos are labelled.
    last = np.where(sound, hits**2 / given, 0).argmax()
    return float(scores[last] + scores[last + 1]) / 2
