"""How good keywords are. Each array is (photos, words)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Accuracy:
    """Mean precision, mean recall, and the harmonic mean of those two, as the literature has it."""

    precision: float
    recall: float
    f: float

    @staticmethod
    def of(precision: float, recall: float) -> "Accuracy":
        return Accuracy(float(precision), float(recall), float(f_measure(precision, recall)))


@dataclass(frozen=True)
class WordAccuracy(Accuracy):
    recalled: int  # words that are right for at least one photo


def top_words(scores: NDArray[Any], count: int = 5) -> NDArray[np.bool_]:
    """Each photo's `count` best words. Of equal scores, the earlier word wins."""
    given = np.zeros(scores.shape, bool)
    np.put_along_axis(given, np.argsort(-scores, axis=1, kind="stable")[:, :count], True, axis=1)
    return given


def precision_recall(
    given: NDArray[np.bool_], truth: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Of each column: equations 9 and 10 of the FAR paper. A word that is never given has precision 0."""
    right = (given & truth).sum(axis=0)
    return right / np.maximum(given.sum(axis=0), 1), right / np.maximum(truth.sum(axis=0), 1)


def f_measure(precision: Any, recall: Any) -> Any:
    """Equation 11, of numbers or arrays."""
    return 2 * precision * recall / np.maximum(precision + recall, 1e-12)


def per_word(given: NDArray[np.bool_], truth: NDArray[np.bool_], best: int | None = None) -> WordAccuracy:
    """Means over the words that some photo truly has, or over the `best` of them by F."""
    occurs = truth.any(axis=0)
    precision, recall = precision_recall(given[:, occurs], truth[:, occurs])
    words = np.argsort(-f_measure(precision, recall), kind="stable")[:best]
    means = Accuracy.of(precision[words].mean(), recall[words].mean())
    return WordAccuracy(means.precision, means.recall, means.f, int(np.count_nonzero(recall[words])))


def per_image(given: NDArray[np.bool_], truth: NDArray[np.bool_]) -> Accuracy:
    """Means over the photos that truly have a word."""
    labelled = truth.any(axis=1)
    precision, recall = precision_recall(given[labelled].T, truth[labelled].T)
    return Accuracy.of(precision.mean(), recall.mean())


def average_precision(scores: NDArray[Any], truth: NDArray[np.bool_]) -> NDArray[np.float64]:
    """How well a search for each word ranks the photos, (words,); NaN for a word that no photo has.

    Photos with equal scores all take the last of their ranks, so that their order can't flatter a model.
    """
    result = np.full(truth.shape[1], np.nan)
    for word in np.flatnonzero(truth.any(axis=0)):
        everyone, relevant = np.sort(-scores[:, word]), np.sort(-scores[truth[:, word], word])
        found = np.searchsorted(relevant, relevant, side="right")
        result[word] = np.mean(found / np.searchsorted(everyone, relevant, side="right"))
    return result


def mean_average_precision(scores: NDArray[Any], truth: NDArray[np.bool_]) -> float:
    return float(np.nanmean(average_precision(scores, truth)))
