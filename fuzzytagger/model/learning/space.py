"""How alike two photos are, measured against what is usual in the owner's library."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzytagger.model.learning.arrays import Floats, Names
from fuzzytagger.vision.regions import unit

UNRELATED = 0.5  # the cosine of two photos that have nothing in common
AXES = 128
DAMPING = 10  # directions that vary this many times more than the average one lose half their variance
TRUSTED = 800  # photos; fewer say too little of how a library varies, and it is damped less
MEANING = 0.25  # the share of a likeness that rests on day one's blobs; the rest is appearance


@dataclass(frozen=True)
class View:
    """N photos, as the learned terms see them."""

    regions: Floats  # (N, R, D), of unit length in the space
    blobs: Floats  # (N, B): how many of its regions belong to each of the space's day-one blobs
    points: Floats  # (N, D + B): the product of two is their likeness, 0 for unrelated photos and at most 1
    degrees: Floats  # (N, day one's words)


@dataclass(frozen=True)
class Space:
    centre: Floats  # (D,)
    axes: Floats  # (D, A): the directions in which the library varies most
    damping: Floats  # (A,): the share of each that is taken away
    blobs: Names  # (B,): the day-one blobs that matter in this library
    usual: Floats  # (B,): the mean of their root memberships

    @classmethod
    def fit(cls, wholes: Floats, blobs: Names, counts: Floats) -> Space:
        """From unit vectors of whole photos (N, D) and their counts of the named blobs (N, B)."""
        mean = wholes.mean(axis=0)
        some = wholes[:: len(wholes) // 3000 + 1]
        _, spreads, axes = np.linalg.svd(some - mean, full_matrices=False)
        variances = spreads[:AXES] ** 2 / len(some)
        floor = DAMPING * (1 + TRUSTED / len(wholes)) * (1 - UNRELATED) / len(mean)
        damping = 1 - np.sqrt(floor / (floor + variances))
        # In a library of one subject the mean is that subject, and taking all of it away would leave noise.
        centre = unit(mean) * np.float32(np.sqrt(UNRELATED))
        usual = _roots(counts).sum(axis=0) / np.float32(len(wholes) + 20)
        return cls(centre, np.ascontiguousarray(axes[:AXES].T), damping, blobs, usual)

    def view(self, vectors: Floats, counts: Floats, degrees: Floats) -> View:
        """From the regions' unit vectors (N, R, D), counts of the space's blobs and day one's degrees."""
        flat = vectors.reshape(-1, vectors.shape[-1])
        flat = flat - self.centre * flat.any(axis=1, keepdims=True)
        flat -= (flat @ self.axes * self.damping) @ self.axes.T
        regions = unit(flat).reshape(vectors.shape)
        parts = [regions[:, 0] * (1 - MEANING) ** 0.5, (_roots(counts) - self.usual) * MEANING**0.5]
        return View(regions, counts, np.hstack(parts), degrees)


def count_blobs(memberships: Floats) -> Floats:
    """Memberships (N, R, B) as shares of the photo (N, B). The whole photo counts as much as all its regions."""
    weights = np.full(memberships.shape[1], 0.5 / (memberships.shape[1] - 1), np.float32)
    weights[0] = 0.5
    return weights @ memberships


def _roots(counts: Floats) -> Floats:
    """The product of two photos' roots is the Bhattacharyya coefficient of their blobs."""
    return np.sqrt(counts)
