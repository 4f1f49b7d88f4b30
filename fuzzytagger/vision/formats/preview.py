"""Whether an embedded preview still shows its photo."""

import numpy as np
from PIL import Image

SIDE = 24


def same_shape(preview: tuple[int, int], photo: tuple[int, int]) -> bool:
    """Not cropped or letterboxed, whichever way up. A sensor has margins of a few per cent."""
    return abs(max(preview) / min(preview) * min(photo) / max(photo) - 1) < 0.03


def same_scene(preview: Image.Image, photo: Image.Image) -> bool:
    """Light and dark in the same places. Ranks are compared, so that a tone curve makes no difference."""
    ours, theirs = (_grey(image).ravel().argsort().argsort() for image in (preview, photo))
    return bool(np.corrcoef(ours, theirs)[0, 1] > 0.9)


def same_pixels(preview: Image.Image, photo: Image.Image) -> bool:
    """Equal but for the loss in scaling and compressing."""
    small = [
        np.asarray(i.convert("RGB").resize((8, 8), Image.Resampling.BOX), float) for i in (preview, photo)
    ]
    return bool(np.abs(small[0] - small[1]).mean() < 10)


def _grey(image: Image.Image) -> np.ndarray:
    return np.asarray(image.convert("F").resize((SIDE, SIDE), Image.Resampling.BOX))
