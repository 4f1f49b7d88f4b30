"""How far a word falls on photos like those that the owner took it from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.model.learning.arrays import Floats, Rows

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample

NEAR = 0.55  # one rejected photo of this likeness halves a degree
SHARPNESS = 12


@dataclass(frozen=True)
class Veto:
    """A vote among the K training photos on which the owner has decided one of V words."""

    photos: Rows  # (K,)
    words: Rows  # (V,): those that were ever rejected
    against: Floats  # (K, V)
    behind: Floats  # (K, V)

    @classmethod
    def fit(cls, sample: Sample, words: Rows) -> Veto:
        against, behind = sample.negative[:, words], sample.positive[:, words]
        photos = np.flatnonzero((against | behind).any(axis=1))
        return cls(photos, words, sample.shares(against)[photos], sample.shares(behind)[photos])

    def votes(self, likeness: Floats) -> Floats:
        """(N, K), from the likeness to every training photo (N, J)."""
        return np.exp(SHARPNESS * (likeness[:, self.photos] - NEAR))

    def term(self, likeness: Floats, words: int) -> Floats:
        """(N, words), from 0 to 1: the share of a degree that goes."""
        votes, falls = self.votes(likeness), np.zeros((len(likeness), words), np.float32)
        against, behind = votes @ self.against, votes @ self.behind
        falls[:, self.words] = np.maximum(against - behind, 0) / (against + behind + 1)
        return falls
