"""The mean likeness to a word's examples: the one term that works from two or three of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.model.learning.arrays import Floats
from fuzzytagger.vision.regions import unit

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample


@dataclass(frozen=True)
class Prototypes:
    means: Floats  # (W, D)

    @classmethod
    def of_photos(cls, sample: Sample, points: Floats) -> tuple[Prototypes, Floats]:
        """The means of the examples' points (N, D), and each photo's held-out term (N, W)."""
        return cls._fit(sample, points[:, None], np.ones((sample.positive.sum(), 1), np.float32), np.asarray)

    @classmethod
    def of_regions(cls, sample: Sample, regions: Floats, focus: Floats) -> tuple[Prototypes, Floats]:
        """The same for regions (N, R, D). `focus` (examples, R) weighs each example's regions, word by word.

        Regions of one thing differ more than photos of it do, so only the direction of their mean is kept.
        """
        return cls._fit(sample, regions, focus, unit)

    @classmethod
    def _fit(
        cls, sample: Sample, parts: Floats, focus: Floats, scale: Callable[[Floats], Floats]
    ) -> tuple[Prototypes, Floats]:
        shares = sample.shares(sample.positive)
        words, photos = np.nonzero(sample.positive.T)
        means = np.zeros((len(sample.words), parts.shape[-1]), np.float32)
        apart = []
        for word in np.unique(words):
            rows = photos[words == word]
            examples = np.einsum("nr,nrd->nd", focus[words == word] * shares[rows, word, None], parts[rows])
            bursts, member = np.unique(sample.bursts[rows], return_inverse=True)
            sums = np.zeros((len(bursts), parts.shape[-1]), np.float32)
            np.add.at(sums, member, examples)
            means[word] = scale(sums.mean(axis=0))
            touched = np.flatnonzero(np.isin(sample.bursts, bursts))
            others = (sums.sum(axis=0) - sums) / max(len(bursts) - 1, 1)
            others = scale(others)[np.searchsorted(bursts, sample.bursts[touched])]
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
