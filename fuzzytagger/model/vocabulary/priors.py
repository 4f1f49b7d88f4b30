"""How much evidence each line of the vocabulary needs. It follows from the line's mark and place alone."""

from fuzzytagger.model.vocabulary.syntax import CERTAIN, COMMON, RARE
from fuzzytagger.model.vocabulary.vocabulary import Blob

PRIORS = {COMMON: 2.5, "": 1.0, RARE: 0.4, CERTAIN: 0.4}
THRESHOLDS = {COMMON: 0.021, "": 0.031, RARE: 0.031, CERTAIN: 0.125}
SPECIFIC = 1.5  # a child is more easily wrong than its parent, which the photo gets anyway


def prior(blob: Blob) -> float:
    """The blob's weight when blobs compete for a region. Blur, floors and walls are as common as anything."""
    return PRIORS[COMMON if blob.hidden and not blob.parent else blob.mark]


def threshold(blob: Blob) -> float:
    """The score from which a word is given."""
    return THRESHOLDS[blob.mark] * (SPECIFIC if blob.parent else 1)
