"""High dynamic range (ITU-R BT.2100) to sRGB. Shown as it is, such a film looks pale and grey.

Signals run from 0 to 1, and light is in candelas a square metre. Both are (rows, columns, 3).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.vision.colour import srgb_levels

Floats = NDArray[np.floating[Any]]

WHITE = 203  # the light of a white sheet of paper (ITU-R BT.2408)
KNEE = 0.7  # of white: what is brighter is pressed into the rest of the range
LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
TO_SRGB_PRIMARIES = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def pq_light(signal: Floats) -> Floats:
    """BT.2100, table 4."""
    root = signal ** (1 / 78.84375)
    return 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)


def hlg_light(signal: Floats) -> Floats:
    """BT.2100, table 5, on a display of 1,000 candelas a square metre."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return np.asarray(1000 * (scene @ LUMINANCE)[..., None] ** 0.2 * scene)


def to_srgb(light: Floats) -> NDArray[np.uint8]:
    """A highlight's three channels are dimmed alike, so that it keeps its hue."""
    linear = np.maximum(light @ TO_SRGB_PRIMARIES.T / WHITE, 0)
    peak = np.maximum(np.maximum(linear[..., 0], linear[..., 1]), np.maximum(linear[..., 2], KNEE))
    pressed = 1 - (1 - KNEE) ** 2 / (peak + 1 - 2 * KNEE)
    return srgb_levels(linear * (pressed / peak)[..., None])
