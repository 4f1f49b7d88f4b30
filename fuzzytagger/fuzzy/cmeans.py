"""Fuzzy c-means (Bezdek, 1981): equations 6 to 8 of the FCMRM paper."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.errors import TaggerError

CHUNK = 1 << 17  # distances held at a time: they stay in the processor's cache
NEAREST = 1e-12  # a point on a centroid is this far from it
FAINTEST = -50.0  # the logarithm of a weight that is nothing, yet no subnormal number (those are slow)


class Collapse(TaggerError):
    """The centroids have run together, as they do when `m` is too large for the data."""


def cmeans(
    points: NDArray[Any],
    blobs: int,
    m: float,
    *,
    seed: int = 0,
    iterations: int = 50,
    tolerance: float = 1e-3,
    start: NDArray[Any] | None = None,
) -> NDArray[np.float32]:
    """Centroids (blobs, D) of points (N, D); fewer if there are fewer distinct points.

    It begins at `start` or at random points, and ends when a round lowers equation 6 by less than the
    share `tolerance`. Memory does not grow with N × blobs.
    """
    points = np.asarray(points, np.float32)
    centroids = _distinct(points, blobs, seed) if start is None else np.array(start, np.float32)
    spacing, before = _spacing(centroids), np.inf
    for _ in range(iterations):
        sums, weights, objective = np.zeros(centroids.shape), np.zeros(len(centroids)), 0.0
        for rows, squared in _distances(points, centroids):
            nearest, ratio, weight = _closeness(squared, m)
            total = weight.sum(axis=1, keepdims=True)
            weight *= ratio  # u ** m without a second power, since m / (m - 1) = 1 / (m - 1) + 1
            weight *= total**-m
            sums += weight.T @ points[rows]
            weights += weight.sum(axis=0)
            objective += float((nearest * total ** (1 - m)).sum())  # equation 6
        held = weights > 1e-9  # a blob that has lost every point stays where it is
        centroids[held] = sums[held] / weights[held, None]  # equation 8
        if before - objective < tolerance * objective:
            break
        before = objective
    if _spacing(centroids) < spacing / 10:
        raise Collapse(
            f"fuzzy c-means collapsed its {len(centroids)} blobs: m = {m} is too large for these data"
        )
    return centroids


def memberships(points: NDArray[Any], centroids: NDArray[Any], m: float) -> NDArray[np.float32]:
    """Equation 7: points (..., D) and centroids (C, D) give (..., C). With m = 1 they are crisp."""
    flat = np.asarray(points, np.float32).reshape(-1, points.shape[-1])
    result = np.zeros((len(flat), len(centroids)), np.float32)
    for rows, squared in _distances(flat, np.asarray(centroids, np.float32)):
        if m == 1:
            np.put_along_axis(result[rows], squared.argmin(axis=1, keepdims=True), 1, axis=1)
        else:
            weight = _closeness(squared, m)[2]
            np.divide(weight, weight.sum(axis=1, keepdims=True), out=result[rows])
    return result.reshape(*points.shape[:-1], len(centroids))


def _distances(
    points: NDArray[np.float32], centroids: NDArray[np.float32]
) -> Iterator[tuple[slice, NDArray[np.float32]]]:
    """Squared distances, a few rows at a time, each lot from one matrix product."""
    origin = centroids.mean(axis=0)  # far from the origin, the expansion below would cancel its own digits
    c = centroids - origin
    right = np.vstack([-2 * c.T, np.ones(len(c), np.float32), (c * c).sum(axis=1)])
    step = max(CHUNK // len(c), 128)
    for first in range(0, len(points), step):
        x = points[first : first + step] - origin
        left = np.column_stack([x, np.einsum("nd,nd->n", x, x), np.ones(len(x), np.float32)])
        yield slice(first, first + step), left @ right


def _closeness(squared: NDArray[np.float32], m: float) -> tuple[NDArray[np.float32], ...]:
    """Each point's least distance, its ratio to the others, and that ratio to the power 1 / (m - 1).

    The ratios are at most 1, so no power overflows, however near 1 `m` is.
    """
    np.maximum(squared, NEAREST, out=squared)
    nearest = squared.min(axis=1, keepdims=True)
    ratio = np.divide(nearest, squared, out=squared)
    weight = np.log(ratio)
    weight *= 1 / (m - 1)
    np.maximum(weight, FAINTEST, out=weight)
    return nearest, ratio, np.exp(weight, out=weight)


def _distinct(points: NDArray[np.float32], count: int, seed: int) -> NDArray[np.float32]:
    """Random points, no two alike: centroids that start together never part."""
    chosen: dict[bytes, int] = {}
    for row in np.random.default_rng(seed).permutation(len(points)):
        chosen.setdefault(points[row].tobytes(), row)
        if len(chosen) == count:
            break
    return points[list(chosen.values())]


def _spacing(centroids: NDArray[np.float32]) -> float:
    """The median distance from a centroid to its nearest neighbour."""
    if len(centroids) < 2:
        return 0.0
    gaps = [np.partition(squared, 1, axis=1)[:, 1] for _, squared in _distances(centroids, centroids)]
    return float(np.sqrt(np.median(np.concatenate(gaps)).clip(0)))
