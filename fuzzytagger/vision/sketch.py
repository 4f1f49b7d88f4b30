"""A small grey copy of a photo, from which an edit of that photo can be told from another photo.

Two sketches are aligned, and their fine detail is then compared place by place. Outlines and tones are
not enough, because two portraits from one studio share those.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float64]

SIDE = 32
# Sketches are stored, so another format must have another length.
ASPECT = struct.Struct("<f")
LENGTH = ASPECT.size + SIDE * SIDE
SAMPLED_SIDE = 8 * SIDE  # averaging every pixel of a larger image would slow tagging down

# Blurs are the standard deviations of Gaussians, in pixels of a sketch.
COMPARISON_BLUR = 0.75  # enough to hide where a crop's pixels fall between the original's
DETAIL_BLUR = 0.7  # detail is what this blur removes
NEIGHBOURHOOD_BLUR = 1.0

# These were chosen on the training photos of benchmarks/matching.py, and on the pictures in the tests.
MIN_CROP_AREA = 0.5
GUESSES = 2  # to refine, since the coarse search can rank a near miss first
NOISE = 1.0  # detail of fewer grey levels than this is no evidence
STRONG_EDGE = 4.0  # in grey levels of detail
EDGE_LEAK = 0.02  # the steps of a slanted edge make it vary this much along itself
MIN_CORNERNESS = 0.03
MIN_DETAILED_SHARE = 0.25
MIN_AGREEMENT = 0.85  # a place whose detail correlates less than this has changed
MAX_CHANGED_SHARE = 0.05  # room for a retouch, but not for another face


@dataclass(frozen=True)
class _Picture:
    grey: Floats  # (SIDE, SIDE), whatever the photo's shape
    aspect: float  # the photo's width over its height


@dataclass(frozen=True)
class _Crop:
    """A guess that `part` shows these rows and columns of `whole`. A span is a start and an end, 0 to 1."""

    whole: Floats
    part: Floats
    rows: Floats
    columns: Floats
    correlation: float


def sketch(image: Image.Image) -> bytes:
    """The image's aspect and 32 × 32 greys, or nothing if it has fewer than 32 pixels a side."""
    width, height = image.size
    if min(width, height) < SIDE:
        return b""
    sampled = image.resize((SAMPLED_SIDE, SAMPLED_SIDE), Image.Resampling.NEAREST)
    grey = sampled.convert("L").reduce(2).resize((SIDE, SIDE), Image.Resampling.LANCZOS)
    return ASPECT.pack(width / height) + grey.tobytes()


def same_picture(old: bytes, new: bytes) -> bool:
    """Whether two sketches prove that one photo is an edit of the other. In doubt the answer is no."""
    first, second = _parse(old), _parse(new)
    if first is None or second is None:
        return False
    detailed_share, changed_share = _compare(*_align(first, second))
    return detailed_share >= MIN_DETAILED_SHARE and changed_share <= MAX_CHANGED_SHARE


def _parse(data: bytes) -> _Picture | None:
    if len(data) != LENGTH:
        return None
    (aspect,) = ASPECT.unpack_from(data)
    grey = np.frombuffer(data, np.uint8, offset=ASPECT.size).reshape(SIDE, SIDE).astype(np.float64)
    return _Picture(grey, aspect) if 0 < aspect < np.inf else None


def _align(first: _Picture, second: _Picture) -> tuple[Floats, Floats]:
    """What the two pictures have in common, as each shows it: (SIDE, SIDE) and equally sharp."""
    # Either may be the cropped one, since an editor can also take a crop back.
    guesses = [*_best(_search(first, second), GUESSES), *_best(_search(second, first), GUESSES)]
    (crop,) = _best(map(_refined, guesses), 1)
    whole = _resampler(crop.rows[None], SIDE, COMPARISON_BLUR)[0] @ crop.whole
    whole = whole @ _resampler(crop.columns[None], SIDE, COMPARISON_BLUR)[0].T
    return whole, _softener(crop.rows) @ crop.part @ _softener(crop.columns).T


def _search(whole: _Picture, part: _Picture) -> Iterator[_Crop]:
    """The best place in `whole` for each size of `part`, upright or turned, and mirrored or not."""
    for grey, aspect in [(part.grey, part.aspect), (part.grey.T, 1 / part.aspect)]:
        flips = np.stack([grey, grey[::-1], grey[:, ::-1], grey[::-1, ::-1]])
        height, width = min(1, whole.aspect / aspect), min(1, aspect / whole.aspect)
        sizes = [(1.0, 1.0)]  # the whole frame, even if it was stretched to another shape
        while height * width >= MIN_CROP_AREA:
            sizes.append((height, width))
            height, width = 0.95 * height, 0.95 * width
        for height, width in sizes:
            yield _best_crop(whole.grey, flips, _spans(height), _spans(width), SIDE // 2)


def _refined(crop: _Crop) -> _Crop:
    """The crop with its four edges moved, by ever smaller parts of a pixel, to where it fits best."""
    for step in (1 / 2, 1 / 4, 1 / 4, 1 / 8, 1 / 16):
        rows, columns = _nearby(crop.rows, step / SIDE), _nearby(crop.columns, step / SIDE)
        crop = _best_crop(crop.whole, crop.part[None], rows, columns, SIDE)
    return crop


def _best(crops: Iterable[_Crop], count: int) -> list[_Crop]:
    return sorted(crops, key=lambda crop: -crop.correlation)[:count]


def _spans(length: float) -> Floats:
    """(spans, 2): every span of this length, about a pixel apart."""
    starts = np.linspace(0, 1 - length, 1 + round((1 - length) * SIDE))
    return np.stack([starts, starts + length], axis=1)


def _nearby(span: Floats, step: float) -> Floats:
    """(9, 2): the span with each of its ends moved by a step, or left."""
    moves = [(start, end) for start in (0, -step, step) for end in (0, -step, step)]
    spans: Floats = np.clip(span + np.array(moves), 0, 1)
    return spans


def _best_crop(whole: Floats, parts: Floats, rows: Floats, columns: Floats, side: int) -> _Crop:
    """The part, rows and columns whose detail correlates best, when sampled at `side` pixels a side."""
    blur = COMPARISON_BLUR * SIDE / side
    windows = (_resampler(rows, side, blur) @ whole)[:, None] @ _resampler(columns, side, blur).mT
    frame = _resampler(np.array([[0.0, 1.0]]), side, blur)[0]
    correlations = _unit_detail(windows) @ _unit_detail(frame @ parts @ frame.T).T
    row, column, part = np.unravel_index(correlations.argmax(), correlations.shape)
    return _Crop(whole, parts[part], rows[row], columns[column], float(correlations.max()))


def _unit_detail(greys: Floats) -> Floats:
    """(..., side, side) to unit vectors. Strong edges are damped, or a retouch would pull the fit aside."""
    detail = np.tanh(_detail(greys) / STRONG_EDGE).reshape(*greys.shape[:-2], -1)
    lengths: Floats = np.linalg.norm(detail, axis=-1, keepdims=True)
    return detail / (lengths + 1e-9)


def _compare(first: Floats, second: Floats) -> tuple[float, float]:
    """Of two aligned pictures: the share that has detail in both, and the share of any detail that differs.

    Agreement is the structure term of SSIM (Wang et al., 2004), which a change of tone leaves alone.
    """
    # Blurring is one-sided at the rim, where it would make detail out of a smooth slope.
    a, b = _detail(np.stack([first, second])[:, 1:-1, 1:-1])[:, 1:-1, 1:-1]
    power_a, power_b, product = _blurred(np.stack([a * a, b * b, a * b]), NEIGHBOURHOOD_BLUR) + NOISE**2
    changed = product / np.sqrt(power_a * power_b) < MIN_AGREEMENT
    detailed = np.minimum(_cornerness(a), _cornerness(b)) > MIN_CORNERNESS
    # A plain backdrop agrees with any other, so it must not dilute a change in the subject.
    evidence = 1 - NOISE**2 / np.maximum(power_a, power_b)
    return float(detailed.mean()), float(changed.sum() / max(evidence.sum(), 1))


def _cornerness(detail: Floats) -> Floats:
    """How much each place varies in the direction in which it varies least (Shi and Tomasi, 1994).

    It is not above zero along a straight edge, since any horizon can be aligned with any other.
    """
    y, x = np.gradient(detail)
    xx, yy, xy = _blurred(np.stack([x * x, y * y, x * y]), NEIGHBOURHOOD_BLUR)
    mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    least, most = mean - spread, mean + spread
    cornerness: Floats = least - EDGE_LEAK * most
    return cornerness


def _detail(greys: Floats) -> Floats:
    return greys - _blurred(greys, DETAIL_BLUR)


def _blurred(greys: Floats, blur: float) -> Floats:
    side = greys.shape[-1]
    weights = _gaussian(np.arange(side) + 0.5, side, blur)
    return weights @ greys @ weights.T


def _softener(span: Floats) -> Floats:
    """(SIDE, SIDE): blurs a crop's own sketch as much as that span of the whole is when it is enlarged."""
    return _gaussian(np.arange(SIDE) + 0.5, SIDE, COMPARISON_BLUR / (span[1] - span[0]))


def _resampler(spans: Floats, side: int, blur: float) -> Floats:
    """(spans, side, SIDE): matrices that sample each span of a sketch's axis at `side` points."""
    starts, ends = spans[:, :1], spans[:, 1:]
    return _gaussian(SIDE * (starts + (ends - starts) * (np.arange(side) + 0.5) / side), SIDE, blur)


def _gaussian(centres: NDArray[np.floating], pixels: int, blur: float) -> Floats:
    """(..., pixels): weights that average an axis of pixels around each centre."""
    distances = (centres[..., None] - np.arange(pixels) - 0.5) / blur
    weights: Floats = np.exp(-0.5 * np.minimum(distances**2, 100))  # tinier numbers are slow to multiply
    totals: Floats = weights.sum(axis=-1, keepdims=True)
    return weights / totals
