"""FCMRM over the owner's photos, with day one's blobs and fuzzy c-means blobs of their own regions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.fuzzy.cmeans import Collapse, cmeans, memberships
from fuzzytagger.fuzzy.relevance import Relevance, softmax
from fuzzytagger.model.learning.arrays import Flags, Floats, Rows
from fuzzytagger.model.learning.space import Space, View, blob_shares
from fuzzytagger.vision.regions import unit

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample

MOST_BLOBS = 400
PHOTOS_PER_BLOB = 3
FUZZIFIER = 1.07
SMOOTHING = 0.1  # the paper's β
NEAREST = 48  # training photos that the sum runs over; the others add next to nothing
DRAWS = 3  # regions are not independent: all of a photo's count as this many, for each kind of blob


@dataclass(frozen=True)
class OwnRelevance:
    centroids: Floats  # (C, A), along the axes of the space's regions
    blobs: Floats  # (J, C + B): log P(blob | J)
    words: Flags  # (J, W): each word is a yes or a no for a photo, so that its other words don't dilute it

    @classmethod
    def fit(cls, sample: Sample, space: Space, view: View, likeness: Floats) -> tuple[OwnRelevance, Floats]:
        """With the held-out term. `likeness` is (J, J)."""
        points = _points(space, view)[view.regions.any(axis=-1)]
        blobs = min(MOST_BLOBS, len(sample) // PHOTOS_PER_BLOB + 1)
        try:
            centroids = cmeans(points, blobs, FUZZIFIER, iterations=6)
        except Collapse:  # the photos are nearly all alike
            centroids = points[:1]
        relevance = Relevance.fit(_counts(centroids, space, view), sample.positive[:, :0], beta=SMOOTHING)
        fitted = cls(centroids, relevance.blobs, sample.positive)
        return fitted, fitted.term(space, view, likeness, sample.bursts[:, None] == sample.bursts)

    def posterior(self, space: Space, view: View, likeness: Floats, twins: Flags) -> tuple[Rows, Floats]:
        """Each photo's nearest training photos, twins aside, and P(J | its blobs) for them: both (N, K)."""
        counts, count = DRAWS * _counts(self.centroids, space, view), min(NEAREST, len(self.blobs))
        nearest = np.empty((len(counts), count), np.intp)
        logarithms = np.empty(nearest.shape, np.float32)
        for photo, (row, twin) in enumerate(zip(likeness, twins, strict=True)):
            nearest[photo] = np.argpartition(np.where(twin, 1, -row), count - 1)[:count]
            logarithms[photo] = self.blobs[nearest[photo]] @ counts[photo]  # equation 3
        apart = ~np.take_along_axis(twins, nearest, axis=1)
        return nearest, softmax(np.where(apart, logarithms, -1e9)) * apart

    def term(self, space: Space, view: View, likeness: Floats, twins: Flags) -> Floats:
        """(N, W): the root of P(word | blobs)."""
        pairs = zip(*self.posterior(space, view, likeness, twins), strict=True)
        return np.sqrt([posterior @ self.words[nearest] for nearest, posterior in pairs], dtype=np.float32)


def _points(space: Space, view: View) -> Floats:
    flat = view.regions.reshape(-1, view.regions.shape[-1]) @ space.regions.axes
    return unit(flat).reshape(*view.regions.shape[:2], -1)


def _counts(centroids: Floats, space: Space, view: View) -> Floats:
    points = _points(space, view)
    own = memberships(points, centroids, FUZZIFIER) * points.any(axis=-1, keepdims=True)
    return np.hstack([blob_shares(own), view.blobs])
