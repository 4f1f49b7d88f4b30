"""How much evidence each line of the vocabulary needs. It follows from the line's mark and place alone."""

from collections.abc import Sequence

from fuzzytagger.model.vocabulary.syntax import CERTAIN, COMMON, RARE
from fuzzytagger.model.vocabulary.vocabulary import Blob

PRIORS = {COMMON: 2.5, "": 1.0, RARE: 0.4, CERTAIN: 1.0}
THRESHOLDS = {COMMON: 0.018, "": 0.026, RARE: 0.026, CERTAIN: 0.125}
SPECIFIC = 1.5  # a child is more easily wrong than its parent, which the photo gets anyway
LEAD = 1.5  # how far a word that must be certain has to be ahead of its rivals


def prior(blob: Blob) -> float:
    """The blob's weight when blobs compete for a region. Blur, floors and walls are as common as anything."""
    return PRIORS[COMMON if blob.hidden and not blob.parent else blob.mark]


def threshold(blob: Blob) -> float:
    """The score from which a word is given."""
    return THRESHOLDS[blob.mark] * (SPECIFIC if blob.parent and blob.mark != CERTAIN else 1)


def rivals(words: Sequence[Blob]) -> list[list[int]]:
    """The positions of words that must be certain and share a parent, such as the breeds of dog."""
    groups: dict[str | None, list[int]] = {}
    for position, word in enumerate(words):
        if word.mark == CERTAIN:
            groups.setdefault(word.parent, []).append(position)
    return [group for group in groups.values() if len(group) > 1]
