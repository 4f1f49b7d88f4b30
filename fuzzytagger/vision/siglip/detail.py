"""A photo's detail: the vector of each of its spots, in 52 bytes. A spot is a token of the last layer.

A spot's vector is a mixture of the photo's regions' vectors, which are stored anyway, and a remainder. The
remainder is kept in two bits along each of the 176 axes in which texts differ most, since it is only ever
compared with texts.

`detail_axes.npy` holds those axes: the principal components of the text vectors of release 0.1.0's
vocabulary. Stored details can't be read with any others, so the file must never change.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.vision.regions import unit
from fuzzytagger.vision.siglip.weights import REGIONS

Floats = NDArray[np.float32]

AXES = 176
SPOT = np.dtype([("mixture", np.int8, REGIONS + 1), ("spread", np.uint8), ("levels", np.uint8, AXES // 4)])
MIXTURE_STEP, SPREAD_STEP = 1 / 64, 1 / 4000
RIDGE = 1e-3  # regions that are nearly alike would otherwise get large weights of opposite signs
# Four levels, one standard deviation apart, suit a normal distribution best. Rounding to them keeps 0.88 of a
# vector's length along its own direction, so they are read back that much larger.
LEVELS = np.array([-1.5, -0.5, 0.5, 1.5], np.float32) / np.float32(0.88)
SHIFTS = np.array([0, 2, 4, 6], np.uint8)
LEVELS_OF_BYTE = LEVELS[(np.arange(256)[:, None] >> SHIFTS) & 3]


@cache
def axes() -> Floats:
    """(AXES, features), at right angles to one another."""
    return np.asarray(np.load(Path(__file__).with_name("detail_axes.npy")), np.float32)


def pack(spots: Floats, regions: NDArray[np.int8]) -> NDArray[np.uint8]:
    """The bytes of one photo's spots (spots, features), given its regions' vectors as they are stored."""
    spots, base = unit(spots), unit(regions)
    mixture = np.linalg.solve(base @ base.T + RIDGE * np.eye(len(base)), base @ spots.T).T
    packed = np.empty(len(spots), SPOT)
    packed["mixture"] = np.rint(mixture / MIXTURE_STEP).clip(-127, 127)
    remainder = (spots - packed["mixture"] * np.float32(MIXTURE_STEP) @ base) @ axes().T
    packed["spread"] = np.rint(np.sqrt((remainder**2).mean(axis=1)) / SPREAD_STEP).clip(1, 255)
    levels = np.floor(remainder / (packed["spread"][:, None] * SPREAD_STEP) + 2).clip(0, 3).astype(np.uint8)
    packed["levels"] = (levels.reshape(len(spots), -1, 4) << SHIFTS).sum(axis=2)
    return packed.view(np.uint8)


def unpack(detail: NDArray[np.uint8]) -> tuple[Floats, Floats]:
    """One photo's spots, as weights of its regions' unit vectors (spots, regions) and of the axes."""
    packed = np.ascontiguousarray(detail).view(SPOT)
    remainder = LEVELS_OF_BYTE.take(packed["levels"], axis=0).reshape(len(packed), AXES)
    remainder *= packed["spread"][:, None] * np.float32(SPREAD_STEP)
    return packed["mixture"] * np.float32(MIXTURE_STEP), remainder
