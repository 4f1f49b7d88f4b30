"""Whether a decoded image is the one that was stored."""

import numpy as np
from PIL import Image


def small(image):
    return np.asarray(image.convert("RGB").resize((16, 16), Image.Resampling.BOX), float)


def looks_like(image, expected, within=6):
    upright = (image.width > image.height) == (expected.width > expected.height)
    return image.mode == "RGB" and upright and np.abs(small(image) - small(expected)).mean() < within
