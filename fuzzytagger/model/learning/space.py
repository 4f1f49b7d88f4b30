"""How alike two photos are, measured against what is usual in the owner's library."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from fuzzytagger.model.learning.arrays import Flags, Floats, Names
from fuzzytagger.vision.regions import unit

UNRELATED = 0.5  # the cosine of two photos that have nothing in common
AXES = 128
# A direction that varies this many times more than the average one loses half its variance.
WHOLE_DAMPING = 10
REGION_DAMPING = 2
TRUSTED = 800  # vectors; fewer say too little of how a library varies, and it is damped less
TWIN = 0.9  # of a photo's likeness to itself; another shot of its burst has more
APPEARANCE = 0.75  # the weights in a likeness of the whole photo's vector
MEANING = 0.5  # and of day one's blobs, whose centred roots are about half as long


@dataclass(frozen=True)
class View:
    """N photos, as the learned terms see them."""

    regions: Floats  # (N, R, D), whitened
    blobs: Floats  # (N, B): its share in each of the space's day-one blobs
    points: Floats  # (N, D + B): the product of two is their likeness, from 0 if unrelated to about 1
    degrees: Floats  # (N, day one's words)

    def twins(self, likeness: Floats) -> Flags:
        """Which training photos are these very photos, or nearly, given their likeness (N, J)."""
        return np.asarray(likeness > TWIN * (self.points**2).sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Whitening:
    """Centres vectors, and damps the directions in which a library varies most."""

    centre: Floats  # (D,)
    axes: Floats  # (D, A)
    damping: Floats  # (A,): the share of each axis that is taken away

    @classmethod
    def fit(cls, vectors: Floats, damping: float, length: float) -> Whitening:
        """From unit vectors (N, D). The centre is their mean, but no longer than `length`.

        In a library of one subject the mean is that subject, and taking all of it away would leave noise.
        """
        mean, some = vectors.mean(axis=0), vectors[:: len(vectors) // 4000 + 1]
        _, spreads, axes = np.linalg.svd(some - mean, full_matrices=False)
        floor = damping * (1 + TRUSTED / len(vectors)) * (1 - UNRELATED) / len(mean)
        taken = 1 - np.sqrt(floor / (floor + spreads[:AXES] ** 2 / len(some)))
        centre = unit(mean) * np.float32(min(length, float(np.linalg.norm(mean))))
        return cls(centre, np.ascontiguousarray(axes[:AXES].T), taken)

    def apply(self, vectors: Floats) -> Floats:
        """Unit vectors (..., D) to others. A row of zeros stays as it is."""
        flat = vectors.reshape(-1, vectors.shape[-1])
        flat = flat - self.centre * flat.any(axis=1, keepdims=True)
        flat -= (flat @ self.axes * self.damping) @ self.axes.T
        return unit(flat).reshape(vectors.shape)


@dataclass(frozen=True)
class Space:
    wholes: Whitening
    regions: Whitening
    blobs: Names  # (B,): the day-one blobs that matter in this library
    usual: Floats  # (B,): the mean root of their shares

    @classmethod
    def fit(cls, vectors: Floats, blobs: Names, shares: Floats) -> Space:
        """From the regions' unit vectors (N, R, D) and the photos' shares in the named blobs (N, B)."""
        return cls(
            Whitening.fit(vectors[:, 0], WHOLE_DAMPING, UNRELATED**0.5),
            Whitening.fit(vectors[vectors.any(axis=-1)], REGION_DAMPING, 0.8),
            blobs,
            np.sqrt(shares).sum(axis=0) / np.float32(len(vectors) + 20),
        )

    def view(self, vectors: Floats, shares: Floats, degrees: Floats) -> View:
        # The product of two photos' root shares is the Bhattacharyya coefficient of their blobs.
        appearance, meaning = self.wholes.apply(vectors[:, 0]), np.sqrt(shares) - self.usual
        points = np.hstack([appearance * APPEARANCE**0.5, meaning * MEANING**0.5])
        return View(self.regions.apply(vectors), shares, points, degrees)


def blob_shares(memberships: Floats) -> Floats:
    """Memberships (N, R, B) as shares (N, B) of the photo. A blob's best region counts, however small."""
    shares: Floats = memberships[:, 0] + memberships.max(axis=1)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
    return shares
