"""FCMRM over the owner's photos, with day one's blobs and fuzzy c-means blobs of their own regions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.fuzzy.cmeans import Collapse, cmeans, memberships
from fuzzytagger.fuzzy.relevance import Relevance, softmax
from fuzzytagger.model.learning.arrays import Flags, Floats
from fuzzytagger.model.learning.space import Space, View, blob_shares
from fuzzytagger.vision.regions import unit

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample

MOST_BLOBS = 400
PHOTOS_PER_BLOB = 3
FUZZIFIER = 1.07
SMOOTHING = 0.1  # the paper's β
DRAWS = 3  # regions are not independent: all of a photo's count as this many, for each kind of blob


@dataclass(frozen=True)
class OwnRelevance:
    centroids: Floats  # (C, A), along the space's axes
    relevance: Relevance

    @classmethod
    def fit(cls, sample: Sample, space: Space, view: View) -> tuple[OwnRelevance, Floats]:
        points = _points(space, view)[view.regions.any(axis=-1)]
        blobs = min(MOST_BLOBS, len(sample) // PHOTOS_PER_BLOB + 1)
        try:
            centroids = cmeans(points, blobs, FUZZIFIER, iterations=6)
        except Collapse:  # the photos are nearly all alike
            centroids = points[:1]
        counts = _counts(centroids, space, view)
        of_blobs = Relevance.fit(counts, sample.positive[:, :0], beta=SMOOTHING).blobs
        # Each word is a yes or a no for a photo, so that its other words don't dilute it.
        fitted = cls(centroids, Relevance(sample.positive.astype(np.float32), of_blobs))
        posterior = softmax(sample.without_own_burst(DRAWS * counts @ of_blobs.T, -1e9))
        return fitted, np.sqrt(posterior @ fitted.relevance.words)

    def posterior(self, space: Space, view: View, twins: Flags) -> Floats:
        """(N, J): how well each training photo accounts for the blobs of a photo other than itself."""
        logarithms = DRAWS * _counts(self.centroids, space, view) @ self.relevance.blobs.T
        logarithms[twins] = -1e9
        return softmax(logarithms)

    def term(self, space: Space, view: View, twins: Flags) -> Floats:
        """(N, W): the root of P(word | blobs)."""
        return np.asarray(np.sqrt(self.posterior(space, view, twins) @ self.relevance.words))


def _points(space: Space, view: View) -> Floats:
    flat = view.regions.reshape(-1, view.regions.shape[-1]) @ space.regions.axes
    return unit(flat).reshape(*view.regions.shape[:2], -1)


def _counts(centroids: Floats, space: Space, view: View) -> Floats:
    points = _points(space, view)
    own = memberships(points, centroids, FUZZIFIER) * points.any(axis=-1, keepdims=True)
    return np.hstack([blob_shares(own), view.blobs])
