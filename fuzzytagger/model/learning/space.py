"""How alike two photos are, measured against what is usual in the owner's library."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.learning.arrays import Flags, Floats
from fuzzytagger.vision.regions import unit

NEAR_DUPLICATE = 0.95  # the cosine of two shots of a burst; other photos of one subject seldom reach it
UNRELATED = 0.5  # the cosine of two photos that have nothing in common
AXES = 128
DAMPING = 10  # a direction that varies this many times more than the average one loses half its variance
TRUSTED = 800  # photos; fewer say too little of how a library varies, and it is damped less
FEW = 5  # photos whose mean is taken away only by half, since it may be all that they have in common
NEIGHBOURS, PULL = 8, 1.5


class Look(NamedTuple):
    """N photos, as the learned terms see them beside the J training photos."""

    likeness: Floats  # (N, J): from about 0 if they are unrelated, to 1
    duplicates: Flags  # (N, J): these very photos, or nearly
    points: Floats  # (N, D): each drawn towards its neighbours, which evens out the chance of one shot
    blobs: Floats  # (N, B): its share in each of day one's blobs
    confidences: Floats  # (N, day one's words)


@dataclass(frozen=True)
class Space:
    """It centres vectors, and damps the directions in which the library varies most."""

    photos: NDArray[np.int8]  # (J, D): the training photos' whole vectors
    centre: Floats  # (D,)
    axes: Floats  # (D, A)
    damping: Floats  # (A,): the share of each axis that is taken away

    @classmethod
    def fit(cls, photos: NDArray[np.int8]) -> Space:
        """In a library of one subject the mean is that subject, so only what all photos share goes."""
        vectors = unit(photos)
        mean = vectors.mean(axis=0)
        variances, axes = np.linalg.eigh((vectors - mean).T @ (vectors - mean) / len(vectors))
        floor = DAMPING * (1 + TRUSTED / len(vectors)) * (1 - UNRELATED) / len(mean)
        length = min(UNRELATED**0.5, float(np.linalg.norm(mean))) * len(vectors) / (len(vectors) + FEW)
        damping = 1 - np.sqrt(floor / (floor + variances[-AXES:]))
        return cls(photos, unit(mean) * np.float32(length), axes[:, -AXES:].copy(), damping)

    def look(self, wholes: NDArray[np.int8], blobs: Floats, confidences: Floats) -> Look:
        own, (known, known_points) = unit(wholes), self._known
        points = self._whitened(own)
        likeness, duplicates = points @ known_points.T, own @ known.T > NEAR_DUPLICATE
        others = np.where(duplicates, 0, likeness)
        nearest = np.argpartition(others, -min(NEIGHBOURS, len(known)), axis=1)[:, -NEIGHBOURS:]
        pulls = np.maximum(np.take_along_axis(others, nearest, axis=1), 0) ** 3
        pulls *= PULL / (1 + pulls.sum(axis=1, keepdims=True))
        drawn = unit(points + (pulls[:, None] @ known_points[nearest])[:, 0])
        return Look(likeness, duplicates, drawn, blobs, confidences)

    def _whitened(self, vectors: Floats) -> Floats:
        centred = vectors - self.centre * vectors.any(axis=1, keepdims=True)
        return unit(centred - (centred @ self.axes * self.damping) @ self.axes.T)

    @cached_property
    def _known(self) -> tuple[Floats, Floats]:
        return unit(self.photos), self._whitened(unit(self.photos))
