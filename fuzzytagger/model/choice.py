"""From degrees to the keywords that a photo gets."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.odds import logit, sigmoid
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

SHIFTS = {"fewer": 1.0, "balanced": 0.0, "more": -0.95}  # log odds, by the setting `keywords`
SLACK = 0.5  # log odds: about three times what other versions of the libraries move a degree by


class Threshold(NamedTuple):
    given: float  # the degree from which a word is given
    kept: float  # a word that a photo has stays down to here, so that noise doesn't rewrite the file

    @classmethod
    def at(cls, degree: float, setting: str = "balanced") -> "Threshold":
        """From a model's own threshold."""
        log_odds = logit(degree) + SHIFTS[setting] - np.array([0, SLACK])
        return cls(*(round(each, 2) for each in sigmoid(log_odds).tolist()))


def choose(
    degrees: NDArray[np.float32],
    words: Sequence[str],
    vocabulary: Vocabulary,
    threshold: Threshold,
    before: Sequence[Collection[str]],
    rejected: Sequence[Collection[str]],
) -> list[dict[str, float]]:
    """Each photo's words with their degrees, best first.

    degrees: (photos, words). `before` holds the words that each photo was last given.
    """
    photos, columns = np.divmod(np.flatnonzero(degrees >= threshold.kept), max(len(words), 1))
    candidates: list[dict[str, float]] = [{} for _ in range(len(degrees))]
    for photo, column, degree in zip(
        photos.tolist(), columns.tolist(), degrees[photos, columns].tolist(), strict=True
    ):
        word, found = words[column], candidates[photo]
        if degree >= threshold.given or word in before[photo]:
            found[word] = max(degree, found.get(word, 0))  # merged words have a column each
    return [_settle(*photo, vocabulary) for photo in zip(candidates, rejected, strict=True)]


def _settle(found: dict[str, float], rejected: Collection[str], vocabulary: Vocabulary) -> dict[str, float]:
    """Add the parents, and take out what is blocked, or rejected with its kinds.

    Rejecting a kind says nothing against its parent: what is no `fighter jet` is still an `airplane`.
    """
    chosen: dict[str, float] = {}
    for word, degree in found.items():
        for member in vocabulary.family(word):
            if member in rejected:
                break
            if member not in vocabulary.blocked:
                chosen[member] = max(degree, chosen.get(member, 0.0))
    return dict(sorted(chosen.items(), key=lambda item: -item[1]))
