"""The fuzzy memberships of a photo's regions and spots in the vocabulary's blobs.

Shapes: N photos, R regions, S spots, B blobs.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.vision.regions import Regions, unit
from fuzzytagger.vision.siglip import detail

if TYPE_CHECKING:
    from fuzzytagger.vision.interface import TextEmbedding

Floats = NDArray[np.float32]

SHARPNESS = 50  # close to c-means' membership with a fuzzifier of 1.03
SHORTLIST = 512  # blobs; all 1,700 would take three times as long, and measure no better


class Support(NamedTuple):
    """How far N photos show each blob or word."""

    whole: Floats  # (N, B): the membership of the whole photo
    spots: Floats  # (N, B): the root mean square of its spots' memberships, so that a small thing counts
    wins: Floats  # (N, B): their mean, once they are sharpened so that each spot's best blobs take most of it


class Blobs:
    def __init__(self, texts: Sequence[str], features: TextEmbedding) -> None:
        self._texts, self._features = texts, features

    def memberships(self, vectors: NDArray[np.generic]) -> Floats:
        """(..., B) for vectors (..., features). They add up to 1, and to 0 for a row of zeros."""
        flat = unit(vectors).reshape(-1, vectors.shape[-1])
        weights: Floats = np.exp(flat @ self._centres)
        weights *= flat.any(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
        return weights.reshape(*vectors.shape[:-1], len(self._texts))

    def of_spots(self, photo: Regions) -> Floats:
        """(S, B) for one photo. If it has no detail, its regions serve as its spots."""
        if photo.detail is None or not photo.has_detail:
            return self.memberships(photo.vectors[1:])
        mixture, remainder = detail.unpack(photo.detail)
        return self.memberships(mixture @ unit(photo.vectors) + remainder @ detail.axes())

    def support(self, photos: Regions) -> Support:
        """All zero for a blank frame.

        It is first worked out from a photo's regions. Then the blobs that any region suggests most compete
        again for each spot, for the share of the regions that they had.
        """
        vectors = unit(photos.vectors)
        log_weights = (vectors.reshape(-1, len(self._centres)) @ self._centres).reshape(
            *vectors.shape[:2], len(self._texts)
        )
        regions = np.exp(log_weights)
        regions *= vectors.any(axis=2, keepdims=True) / regions.sum(axis=2, keepdims=True)
        spots, wins = _pooled(regions[:, 1:].copy())
        shares = regions[:, 1:].mean(axis=1)
        count = min(SHORTLIST, len(self._texts))
        shortlists = np.argpartition(-regions.max(axis=1), count - 1, axis=1)[:, :count]
        shortlists.sort(axis=1)  # rows are quicker to gather in order
        for row in np.flatnonzero(photos.has_detail).tolist():
            assert photos.detail is not None
            listed = shortlists[row]
            mixture, remainder = detail.unpack(photos.detail[row])
            weights = remainder @ self._along_axes.take(listed, axis=0).T
            weights += mixture @ log_weights[row].take(listed, axis=1)
            spots[row, listed], wins[row, listed] = _pooled(np.exp(weights, out=weights))
            spots[row, listed] *= shares[row].take(listed).sum()
        return Support(regions[:, 0], spots, wins)

    @cached_property
    def _centres(self) -> Floats:
        """(features, B), times the sharpness."""
        return np.ascontiguousarray(SHARPNESS * text_vectors(self._texts, self._features).T)

    @cached_property
    def _along_axes(self) -> Floats:
        """(B, axes)"""
        return np.asarray(self._centres.T @ detail.axes().T)


def _pooled(weights: Floats) -> tuple[Floats, Floats]:
    """`Support.spots` and `wins`, from multiples of the memberships (..., S, B). It squares them."""
    ones = np.ones(weights.shape[-1], np.float32)  # a product is quicker than a sum
    totals = weights @ ones
    np.square(weights, out=weights)
    shares = 1 / weights.shape[-2] / np.maximum(np.stack([totals**2, weights @ ones], axis=-2), 1e-30)
    means = shares @ weights
    return np.sqrt(means[..., 0, :]), means[..., 1, :]
