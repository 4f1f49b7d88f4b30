"""The mean likeness to a word's examples: the one term that works from two or three of them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.model.learning.arrays import Floats

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample


@dataclass(frozen=True)
class Prototypes:
    means: Floats  # (W, D)

    @classmethod
    def fit(cls, sample: Sample, parts: Floats, focus: Floats | None = None) -> tuple[Prototypes, Floats]:
        """The prototypes, and each photo's held-out term (N, W), from the photos' parts (N, R, D).

        `focus` (examples, R) weighs the parts of each example, word by word. By default the first is all.
        """
        shares = sample.shares(sample.positive)
        words, photos = np.nonzero(sample.positive.T)
        focus = np.eye(parts.shape[1], dtype=np.float32)[np.zeros_like(photos)] if focus is None else focus
        means = np.zeros((len(sample.words), parts.shape[-1]), np.float32)
        apart = []
        for word in np.unique(words):
            rows = photos[words == word]
            examples = np.einsum("nr,nrd->nd", focus[words == word] * shares[rows, word, None], parts[rows])
            bursts, member = np.unique(sample.bursts[rows], return_inverse=True)
            sums = np.zeros((len(bursts), parts.shape[-1]), np.float32)
            np.add.at(sums, member, examples)
            means[word] = sums.mean(axis=0)
            touched = np.flatnonzero(np.isin(sample.bursts, bursts))
            others = (sums.sum(axis=0) - sums) / max(len(bursts) - 1, 1)
            others = others[np.searchsorted(bursts, sample.bursts[touched])]
            apart.append((touched, word, np.einsum("nrd,nd->nr", parts[touched], others).max(axis=1)))
        prototypes = cls(means)
        held_out = prototypes.term(parts)
        for touched, word, values in apart:
            held_out[touched, word] = values
        return prototypes, held_out

    def term(self, parts: Floats) -> Floats:
        """(N, W): the likeness of each photo's most alike part."""
        products = parts.reshape(-1, parts.shape[-1]) @ self.means.T
        return np.asarray(products.reshape(*parts.shape[:2], -1).max(axis=1), np.float32)
