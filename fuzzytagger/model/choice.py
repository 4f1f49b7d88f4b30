"""From degrees to the keywords that a photo gets."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.vocabulary.priors import threshold
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

GIVEN = 0.5
KEPT = 0.4  # a word that a photo has stays down to here, so that a degree near 0.5 doesn't rewrite the file


def choose(
    degrees: NDArray[np.float32],
    words: Sequence[str],
    vocabulary: Vocabulary,
    before: Sequence[Collection[str]],
    rejected: Sequence[Collection[str]],
) -> list[dict[str, float]]:
    """Each photo's words with their degrees, best first.

    degrees: (photos, words). `before` holds the words that each photo was last given.
    """
    photos, columns = np.divmod(np.flatnonzero(degrees >= KEPT), max(len(words), 1))
    candidates: list[dict[str, float]] = [{} for _ in range(len(degrees))]
    for photo, column, degree in zip(
        photos.tolist(), columns.tolist(), degrees[photos, columns].tolist(), strict=True
    ):
        if degree >= GIVEN or words[column] in before[photo]:
            candidates[photo][words[column]] = degree
    return [_settle(*photo, vocabulary) for photo in zip(candidates, before, rejected, strict=True)]


def _settle(
    found: dict[str, float], before: Collection[str], rejected: Collection[str], vocabulary: Vocabulary
) -> dict[str, float]:
    """Add the parents, and take out what is rejected or blocked."""
    # A parent that left with a rejected word stays away, even once retraining has lowered that word's degree.
    doubted = {
        parent
        for word in rejected
        for parent in vocabulary.ancestors(word)
        if parent not in before or _score(word, found, vocabulary) > _score(parent, found, vocabulary) / 3
    }
    chosen: dict[str, float] = {}
    for word, degree in found.items():
        family = (*vocabulary.ancestors(word), word)
        if word not in doubted and not any(member in rejected for member in family):
            for member in family:
                if member not in vocabulary.blocked:
                    chosen[member] = max(degree, chosen.get(member, 0.0))
    return dict(sorted(chosen.items(), key=lambda item: -item[1]))


def _score(word: str, found: dict[str, float], vocabulary: Vocabulary) -> float:
    """The score behind a degree. A parent's includes its children's, which tells how much it owes to one."""
    degree = min(found.get(word, 0.0), 0.999)
    return threshold(vocabulary.blob(word)) * degree / (1 - degree)
