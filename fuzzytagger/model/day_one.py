"""Keywords with no labelled photo: FCMRM in which each line of the vocabulary is a blob and a training image."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import Regions, unit

if TYPE_CHECKING:
    from fuzzytagger.vision.siglip.features import Siglip

Floats = NDArray[np.float32]
SHARPNESS = 80
THRESHOLD = 0.06
BATCH = 128


class DayOne:
    def __init__(self, vocabulary: Vocabulary, features: Siglip) -> None:
        self.vocabulary = vocabulary
        self.features = features
        self.words = vocabulary.names
        self.blobs = [blob.name for blob in vocabulary.blobs]

    @classmethod
    def over(cls, words: Sequence[str], features: Siglip) -> DayOne:
        return cls(Vocabulary.flat(words), features)

    @cached_property
    def _centres(self) -> Floats:
        return text_vectors([blob.text for blob in self.vocabulary.blobs], self.features)

    def memberships(self, regions: Regions) -> Floats:
        vectors = unit(regions.vectors)
        weights = np.exp(SHARPNESS * vectors.reshape(-1, vectors.shape[-1]) @ self._centres.T)
        weights = weights.reshape(*vectors.shape[:2], -1)
        return np.asarray(weights * (vectors.any(-1) / weights.sum(-1))[..., None], np.float32)

    def scores_from(self, memberships: Floats) -> Floats:
        row = {name: i for i, name in enumerate(self.blobs)}
        total = memberships.copy()
        for name in self.blobs:
            for above in self.vocabulary.ancestors(name):
                total[..., row[above]] += memberships[..., row[name]]
        return np.asarray((total[:, 0] + total.max(1))[:, [row[word] for word in self.words]] / 2)

    def degrees_from(self, memberships: Floats) -> Floats:
        scores = self.scores_from(memberships)
        return np.asarray(scores / (scores + THRESHOLD), np.float32)

    def scores(self, regions: Regions) -> Floats:
        batches = range(0, len(regions), BATCH)
        return np.concatenate([self.scores_from(self.memberships(regions[i : i + BATCH])) for i in batches])

    def degrees(self, regions: Regions) -> Floats:
        batches = range(0, len(regions), BATCH)
        return np.concatenate([self.degrees_from(self.memberships(regions[i : i + BATCH])) for i in batches])
