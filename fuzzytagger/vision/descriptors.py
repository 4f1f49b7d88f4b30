"""The FAR paper's features: 22 descriptors of colour, texture and edges, for each of 6 grown regions.

scikit-image and SciPy are imported where they are used: they take half a second, and only workers need them.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fuzzytagger.vision.regions import Regions

SIDE = 96  # every photo is described as a square of this many pixels
REGIONS = 6
TOLERANCE = 15.0  # in CIE-Lab units

GREYS = ("black", "grey", "white")
HUES = {"red": 18, "orange": 45, "yellow": 70, "green": 165, "blue": 255, "purple": 335}  # where each ends
FREQUENCIES = {"fine": 0.36, "medium": 0.18, "coarse": 0.09}  # cycles a pixel
STRIPES = {"upright": 0, "rising": 60, "falling": 120}  # the direction across them, in degrees
EDGES = ("upright", "rising", "level", "falling")
MARGIN = 16  # pixels mirrored around the photo, so that filters don't wrap around


class Descriptors:
    name = "descriptors"
    version = "descriptors-1"
    size = SIDE
    attributes = (
        *(*GREYS, *HUES),
        *(f"{scale} {direction} texture" for scale in FREQUENCIES for direction in STRIPES),
        *(f"{direction} edging" for direction in EDGES),
    )

    def prepare(self) -> None:
        """There is nothing to fetch."""

    def describe(self, image: Image.Image) -> Regions:
        """The whole photo, then its regions, largest first. Each descriptor is a mean over the pixels."""
        from skimage.color import rgb2lab
        from skimage.filters import gaussian

        from fuzzytagger.vision.growing import grow_regions

        square = image.resize((SIDE, SIDE), Image.Resampling.BOX)
        rgb = np.asarray(square, np.float32) / 255
        grey = np.asarray(square.convert("L"), np.float32) / 255
        smooth = gaussian(rgb2lab(np.asarray(square.reduce(2), np.float32) / 255), 1, channel_axis=-1)
        numbers = grow_regions(smooth, TOLERANCE, REGIONS)

        planes = np.concatenate([_colours(rgb), _textures(grey), _edges(grey)]).reshape(-1, SIDE * SIDE)
        masks = numbers.repeat(2, axis=0).repeat(2, axis=1).ravel() == np.arange(REGIONS + 1)[:, None]
        masks[0] = True
        vectors = masks.astype(np.float32) @ planes.T / np.maximum(masks.sum(axis=1, keepdims=True), 1)
        return Regions(vectors.astype(np.float32), numbers[1::3, 1::3].copy())


def _colours(rgb: NDArray[Any]) -> NDArray[Any]:
    """Which of 9 HSV bins each pixel is in, (9, H, W). Dark and pale pixels have no hue to speak of."""
    from skimage.color import rgb2hsv

    hue, saturation, value = np.moveaxis(rgb2hsv(rgb), -1, 0)
    coloured = len(GREYS) + np.digitize(hue * 360, list(HUES.values())) % len(HUES)
    bins = np.where(value < 0.2, 0, np.where(saturation < 0.2, np.where(value < 0.7, 1, 2), coloured))
    found: NDArray[Any] = bins == np.arange(len(GREYS) + len(HUES))[:, None, None]
    return found


def _textures(grey: NDArray[Any]) -> NDArray[np.float32]:
    """The magnitude of each Gabor filter's response, (9, H, W)."""
    from scipy.fft import fft2, ifft2

    responses = ifft2(fft2(np.pad(grey, MARGIN, "reflect")) * _gabor_bank(), overwrite_x=True)
    magnitudes: NDArray[np.float32] = np.abs(responses[:, MARGIN:-MARGIN, MARGIN:-MARGIN])
    return magnitudes


@cache
def _gabor_bank() -> NDArray[np.complex64]:
    """The filters' spectra. Nine products cost far less than nine convolutions."""
    from skimage.filters import gabor_kernel

    side, spectra = SIDE + 2 * MARGIN, []
    for frequency in FREQUENCIES.values():
        for degrees in STRIPES.values():
            kernel = gabor_kernel(frequency, np.radians(degrees))
            envelope = np.abs(kernel)
            kernel -= envelope * kernel.sum() / envelope.sum()  # so that an even surface has no texture
            padded = np.pad(kernel, [(0, side - length) for length in kernel.shape])
            spectra.append(np.fft.fft2(np.roll(padded, [-(length // 2) for length in kernel.shape], (0, 1))))
    return np.array(spectra, np.complex64)


def _edges(grey: NDArray[Any]) -> NDArray[Any]:
    """Canny's edge pixels in each of four directions, (4, H, W)."""
    from skimage.feature import canny
    from skimage.filters import gaussian, sobel_h, sobel_v

    smooth = gaussian(grey, 1)
    direction = np.rint(np.arctan2(sobel_h(smooth), sobel_v(smooth)) / (np.pi / 4)).astype(int) % 4
    found: NDArray[Any] = canny(grey, sigma=1, mode="nearest") & (direction == np.arange(4)[:, None, None])
    return found
