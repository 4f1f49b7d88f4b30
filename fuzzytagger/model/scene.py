"""Evidence from the picture as a whole: its light, its setting, and how far it is empty or writing."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.blobs import SHARPNESS
from fuzzytagger.model.vocabulary.scenes import EMPTY, OPPOSITES, SCALES, TEXTS, THINGS, WRITTEN_THINGS
from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import unit

if TYPE_CHECKING:
    from fuzzytagger.vision.interface import TextEmbedding

Floats = NDArray[np.float32]

# Along the direction of writing, few photos reach the first cosine, and most receipts and pages the second.
SOME_WRITING, ALL_WRITING = 0.02, 0.07
SOME_EMPTINESS, ALL_EMPTINESS = 0.05, 0.15  # one photo in a hundred reaches the first, most blurs the second
MAX_CONTRAST = 3  # log odds


class Scene:
    """`wholes` are the unit vectors of N whole photos."""

    def __init__(self, vocabulary: Vocabulary, features: TextEmbedding) -> None:
        self.words = [word for word in OPPOSITES if word in vocabulary]
        texts = [*TEXTS, *(vocabulary.blob(word).text for word in self.words)]
        vectors = text_vectors(texts, features)
        of_text = dict(zip(texts, vectors, strict=True))
        self._centres = np.ascontiguousarray(SHARPNESS * vectors.T)
        self._opposites = np.array([[text in OPPOSITES[w] for w in self.words] for text in TEXTS], np.float32)
        self._empty = np.array([blob.name in EMPTY for blob in vocabulary.blobs], np.float32)
        self._scales = SHARPNESS * np.stack([of_text[one] - of_text[other] for one, other in SCALES.values()])
        written, things = (np.sum([of_text[text] for text in t], axis=0) for t in (WRITTEN_THINGS, THINGS))
        self._writing = unit(written - things)

    def contrasts(self, wholes: Floats) -> Floats:
        """(N, words): the log odds of each of `words` against its opposites."""
        others, own = np.split(wholes @ self._centres, [len(TEXTS)], axis=1)
        return np.asarray(
            np.clip(own - np.log(np.exp(others) @ self._opposites), -MAX_CONTRAST, MAX_CONTRAST)
        )

    def scales(self, wholes: Floats) -> Floats:
        """(scales, N): the log odds of each scale's first end against its second."""
        return np.asarray(np.clip(self._scales @ wholes.T, -MAX_CONTRAST, MAX_CONTRAST))

    def emptiness(self, memberships: Floats) -> Floats:
        """(N,): how true it is that a photo is only blur or noise, from its whole memberships (N, blobs)."""
        return np.clip((memberships @ self._empty - SOME_EMPTINESS) / (ALL_EMPTINESS - SOME_EMPTINESS), 0, 2)

    def writing(self, wholes: Floats) -> Floats:
        """(N,): how true it is that a photo shows mostly writing. It passes 1 for a plain page."""
        return np.clip((wholes @ self._writing - SOME_WRITING) / (ALL_WRITING - SOME_WRITING), 0, 2)
