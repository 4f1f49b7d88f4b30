"""A small grey copy of a photo, from which an edit of that photo can be told from another photo.

Two sketches are aligned, and their fine detail is then compared place by place. Outlines and tones are
not enough, because two portraits from one studio share those.
"""

from __future__ import annotations

import math
import struct

import numpy as np
from PIL import Image

from fuzzytagger.vision.alignment import Floats, Picture, align, blurred, detail

SIDE = 32
# Sketches are stored, so another format must have another length.
ASPECT = struct.Struct("<f")
LENGTH = ASPECT.size + SIDE * SIDE
SAMPLED_SIDE = 8 * SIDE  # averaging every pixel of a larger image would slow tagging down

NEIGHBOURHOOD_BLUR = 1.0  # the standard deviation of a Gaussian, in pixels of a sketch

# These were chosen on the training photos of benchmarks/matching.py, and on the pictures in the tests.
MIN_COMMON_AREA = 0.25  # as a share of the uncropped sketch
NOISE = 1.0  # detail of fewer grey levels than this is no evidence
EDGE_LEAK = 0.02  # the steps of a slanted edge make it vary this much along itself
MIN_CORNERNESS = 0.03
MIN_DETAILED_SHARE = 0.25  # of the uncropped sketch, since zooming in on a plain shape adds no evidence
AMPLE_DETAILED_SHARE = 0.7  # of a crop, which is enough when the crop is too small for the share above
MAX_DISAGREEMENT = 0.15  # in an uncropped photo, a place has changed if its correlation is further from 1
MAX_CHANGED_SHARE = 0.05  # room for a retouch, but not for another face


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
    whole, part = align(first, second)
    area = whole.size / SIDE**2
    if area < MIN_COMMON_AREA:
        return False
    # A face in a small crop has few pixels, in which two people differ less, so they must agree better.
    detailed_share, changed_share = _compare(whole, part, 1 - MAX_DISAGREEMENT * area)
    is_detailed = detailed_share >= min(MIN_DETAILED_SHARE / area, AMPLE_DETAILED_SHARE)
    return is_detailed and changed_share <= MAX_CHANGED_SHARE * math.sqrt(area)


def _parse(data: bytes) -> Picture | None:
    if len(data) != LENGTH:
        return None
    (aspect,) = ASPECT.unpack_from(data)
    grey = np.frombuffer(data, np.uint8, offset=ASPECT.size).reshape(SIDE, SIDE).astype(np.float64)
    return Picture(grey, aspect) if 0 < aspect < np.inf else None


def _compare(first: Floats, second: Floats, min_agreement: float) -> tuple[float, float]:
    """Of two aligned pictures: the share that has detail in both, and the share of any detail that differs.

    Agreement is the structure term of SSIM (Wang et al., 2004), which a change of tone leaves alone.
    """
    # Blurring is one-sided at the rim, where it would make detail out of a smooth slope.
    a, b = detail(np.stack([first, second])[:, 1:-1, 1:-1])[:, 1:-1, 1:-1]
    power_a, power_b, product = blurred(np.stack([a * a, b * b, a * b]), NEIGHBOURHOOD_BLUR) + NOISE**2
    changed = product / np.sqrt(power_a * power_b) < min_agreement
    detailed = np.minimum(_cornerness(a), _cornerness(b)) > MIN_CORNERNESS
    # A plain backdrop agrees with any other, so it must not dilute a change in the subject.
    evidence = 1 - NOISE**2 / np.maximum(power_a, power_b)
    return float(detailed.mean()), float(changed.sum() / max(evidence.sum(), 1))


def _cornerness(details: Floats) -> Floats:
    """How much each place varies in the direction in which it varies least (Shi and Tomasi, 1994).

    It is not above zero along a straight edge, since any horizon can be aligned with any other.
    """
    y, x = np.gradient(details)
    xx, yy, xy = blurred(np.stack([x * x, y * y, x * y]), NEIGHBOURHOOD_BLUR)
    mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    least, most = mean - spread, mean + spread
    cornerness: Floats = least - EDGE_LEAK * most
    return cornerness
