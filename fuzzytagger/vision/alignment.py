"""Finds where one small grey picture lies in another, if it was cropped, straightened, turned or mirrored.

A coarse search tries every place, size and tilt, and its best guesses are then refined. The best fit is
returned even for unrelated pictures, so it is for the caller to judge whether they agree.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Blurs are the standard deviations of Gaussians, in pixels.
COMPARISON_BLUR = 0.75  # enough to hide where a crop's pixels fall between the original's
DETAIL_BLUR = 0.7  # detail is what this blur removes

# These were chosen on the training photos of benchmarks/matching.py, and on the pictures in the tests.
MIN_CROP_AREA = 0.28
MIN_CROP_SIDE = 0.25  # a refinement that shrinks a side to less has lost its way
MIN_TRIMMED_SIDE = 0.9  # a crop that keeps this share of a side is compared at its own pixels
TILTS = np.radians([0, -3.5, 3.5, -7, 7])  # refinement finds the angles between these, and a little beyond
SEARCH_SIDE = 16
GUESSES = 8  # to refine, since the coarse search can rank a near miss first
FIRST_STEPS = 4  # of refinement, for every guess
LAST_STEPS = 6  # for the best guess only
STRONG_EDGE = 4.0  # in grey levels of detail


@dataclass(frozen=True)
class Picture:
    grey: Floats  # square, whatever the photo's shape
    aspect: float  # the photo's width over its height


@dataclass(frozen=True)
class _Crop:
    """A guess that `part` shows a tilted rectangle of `whole`.

    The centre and the size are each a pair of shares: of the whole's height, and of its width.
    """

    whole: Picture
    part: Floats
    centre: Floats
    size: Floats
    tilt: float  # in radians
    correlation: float


def align(first: Picture, second: Picture) -> tuple[Floats, Floats]:
    """What the two pictures have in common, as each shows it, equally sharp.

    Both arrays have about as many pixels as the uncropped picture has there. Enlarging them would make a
    small crop look like more evidence than it is.
    """
    # Either may be the cropped one, since an editor can also take a crop back.
    guesses = _best([*_search(first, second), *_search(second, first)], GUESSES)
    (crop,) = _best((_refined(guess, FIRST_STEPS) for guess in guesses), 1)
    crop = _refined(crop, LAST_STEPS)
    shape = _shape(crop)
    return _view_of_whole(crop, shape), _view_of_part(crop, shape)


def detail(greys: Floats) -> Floats:
    return greys - blurred(greys, DETAIL_BLUR)


def blurred(greys: Floats, blur: float) -> Floats:
    rows, columns = (_gaussian(np.arange(side) + 0.5, side, blur) for side in greys.shape[-2:])
    return rows @ greys @ columns.T


def _best(crops: Iterable[_Crop], count: int) -> list[_Crop]:
    return sorted(crops, key=lambda crop: -crop.correlation)[:count]


def _search(whole: Picture, part: Picture) -> Iterator[_Crop]:
    """The best place and tilt in `whole` for each size of `part`, upright or turned, and mirrored or not."""
    side = len(whole.grey)
    for grey, aspect in [(part.grey, part.aspect), (part.grey.T, 1 / part.aspect)]:
        flips = [grey, grey[::-1], grey[:, ::-1], grey[::-1, ::-1]]
        # Tilting the part back lets every tilt share the same upright windows of the whole.
        templates = _unit_detail(np.stack([_untilted(np.stack(flips), aspect, tilt) for tilt in TILTS]))
        for size in _sizes(whole.aspect, aspect):
            (ys, rows), (xs, columns) = (_windows(length, side) for length in size)
            windows = _unit_detail((rows @ whole.grey)[:, None] @ columns.mT)
            correlations = np.tensordot(windows, templates, (-1, -1))
            y, x, tilt, flip = np.unravel_index(correlations.argmax(), correlations.shape)
            centre = np.array([ys[y], xs[x]])
            yield _Crop(whole, flips[flip], centre, size, TILTS[tilt], float(correlations.max()))


def _sizes(whole_aspect: float, part_aspect: float) -> Iterator[Floats]:
    yield np.ones(2)  # the whole frame, even if it was stretched to another shape
    size = np.minimum(1, [whole_aspect / part_aspect, part_aspect / whole_aspect])
    while size.prod() >= MIN_CROP_AREA:
        yield size
        size = 0.95 * size


def _windows(length: float, side: int) -> tuple[Floats, Floats]:
    """Spans of this length, about a pixel apart: their centres, and the matrices that sample them."""
    centres = np.linspace(length / 2, 1 - length / 2, 1 + round((1 - length) * side), dtype=np.float64)
    points = centres[:, None] + length * _offsets(SEARCH_SIDE)
    return centres, _gaussian(side * points, side, COMPARISON_BLUR * length * side / SEARCH_SIDE)


def _untilted(greys: Floats, aspect: float, tilt: float) -> Floats:
    """(..., SEARCH_SIDE, SEARCH_SIDE): coarse copies of the pictures, as they were before this tilt."""
    points = 0.5 + _grid(np.ones(2), -tilt, aspect, (SEARCH_SIDE, SEARCH_SIDE))
    return _sampled(greys, points, COMPARISON_BLUR * greys.shape[-1] / SEARCH_SIDE)


def _refined(crop: _Crop, steps: int) -> _Crop:
    """The best fit that this many steps find, each of which moves, resizes and tilts the crop.

    The steps are those of efficient second-order minimisation (Benhimane and Malis, 2004).
    """
    shape, gain = _shape(crop), 1.0
    crop, details = _measured(crop, shape)
    for _ in range(steps):
        moved, moved_details = _measured(_stepped(crop, details, gain), shape)
        if moved.correlation > crop.correlation:
            crop, details = moved, moved_details
        else:
            gain /= 2  # a step overshoots on a fine pattern, such as brickwork
    return crop


def _measured(crop: _Crop, shape: tuple[int, int]) -> tuple[_Crop, Floats]:
    """The crop with its correlation at this shape, and the (2, rows, columns) detail of its two views."""
    details = _unit_detail(np.stack([_view_of_whole(crop, shape), _view_of_part(crop, shape)]))
    return replace(crop, correlation=float(details[0] @ details[1])), details.reshape(2, *shape)


def _stepped(crop: _Crop, details: Floats, gain: float) -> _Crop:
    """The crop after this share of the small change that best explains how its two views differ."""
    whole, part = details
    (rows, columns), (height, width), aspect = whole.shape, crop.size, crop.whole.aspect
    y, x = _grid(crop.size, 0, aspect, (rows, columns))
    down, across = np.gradient((whole + part) / 2, height / rows, width / columns)
    effects = np.stack([down, across, down * y, across * x, down * x * aspect - across * y / aspect])
    change = gain * np.linalg.lstsq(effects.reshape(len(effects), -1).T, (part - whole).ravel())[0]
    size = np.clip(crop.size * (1 + change[2:4]), MIN_CROP_SIDE, 1)
    centre = np.clip(crop.centre + _rotation(crop.tilt, aspect) @ change[:2], size / 2, 1 - size / 2)
    return replace(crop, centre=centre, size=size, tilt=crop.tilt + change[4])


def _shape(crop: _Crop) -> tuple[int, int]:
    """How many rows and columns of the whole the crop covers, or all of them if it is only trimmed."""
    # Sampling a fine pattern on a grid that is nearly its own would add moiré to it.
    height, width = np.where(crop.size < MIN_TRIMMED_SIDE, crop.size, 1) * len(crop.whole.grey)
    return round(height), round(width)


def _view_of_whole(crop: _Crop, shape: tuple[int, int]) -> Floats:
    points = crop.centre[:, None, None] + _grid(crop.size, crop.tilt, crop.whole.aspect, shape)
    return _sampled(crop.whole.grey, points, COMPARISON_BLUR)


def _view_of_part(crop: _Crop, shape: tuple[int, int]) -> Floats:
    side = len(crop.part)
    rows, columns = (
        _gaussian(side * (0.5 + _offsets(count)), side, COMPARISON_BLUR / length)
        for count, length in zip(shape, crop.size, strict=True)
    )
    return rows @ crop.part @ columns.T


def _unit_detail(greys: Floats) -> Floats:
    """(..., rows, columns) to unit vectors. Strong edges are damped, or a retouch would pull the fit."""
    damped = np.tanh(detail(greys) / STRONG_EDGE).reshape(*greys.shape[:-2], -1)
    lengths: Floats = np.linalg.norm(damped, axis=-1, keepdims=True)
    return damped / (lengths + 1e-9)


def _grid(size: Floats, tilt: float, aspect: float, shape: tuple[int, int]) -> Floats:
    """(2, rows, columns): how far down and across each pixel of a tilted rectangle is from its centre."""
    y, x = size[0] * _offsets(shape[0]), size[1] * _offsets(shape[1])
    rotation = _rotation(tilt, aspect)[..., None, None]
    grid: Floats = rotation[:, 0] * y[:, None] + rotation[:, 1] * x
    return grid


def _rotation(tilt: float, aspect: float) -> Floats:
    """(2, 2): a rotation of the photo, which also shears its square copy unless the photo is square too."""
    cos, sin = np.cos(tilt), np.sin(tilt)
    return np.array([[cos, sin * aspect], [-sin / aspect, cos]])


def _offsets(count: int) -> Floats:
    """The centres of this many pixels, on an axis from -0.5 to 0.5."""
    return (np.arange(count, dtype=np.float64) + 0.5) / count - 0.5


def _sampled(greys: Floats, points: Floats, blur: float) -> Floats:
    """The greys around (2, rows, columns) points, 0 to 1. A point outside takes the nearest edge's grey."""
    side = greys.shape[-1]
    rows, columns = _gaussian(side * np.clip(points, 0, 1).reshape(2, -1), side, blur)
    samples: Floats = np.vecdot(rows @ greys, columns)
    return samples.reshape(*greys.shape[:-2], *points.shape[1:])


def _gaussian(centres: NDArray[np.floating], pixels: int, blur: float) -> Floats:
    """(..., pixels): weights that average an axis of pixels around each centre."""
    distances = (centres[..., None] - np.arange(pixels) - 0.5) / blur
    weights: Floats = np.exp(-0.5 * np.minimum(distances**2, 100))  # tinier numbers are slow to multiply
    totals: Floats = weights.sum(axis=-1, keepdims=True)
    return weights / totals
