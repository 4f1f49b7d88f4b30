"""The FCMRM paper's features: 15 colour moments of each cell of a 6 × 4 grid."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fuzzytagger.vision.regions import Regions

CELL = 32  # pixels a side
LAYOUT = 12  # cells a side of the layout: 6 × 4 and 4 × 6 both divide it


class ColourMoments:
    name = "moments"
    version = "moments-1"
    size = 6 * CELL
    attributes = (
        *(
            f"the {moment} of {channel}"
            for moment in ("spread", "skew")
            for channel in ("red", "green", "blue")
        ),
        *(
            f"the {moment} of {channel}"
            for moment in ("mean", "spread", "skew")
            for channel in ("lightness", "green to red", "blue to yellow")
        ),
    )

    def prepare(self) -> None:
        """There is nothing to fetch."""

    def describe(self, image: Image.Image) -> Regions:
        """The whole photo, then the 24 cells in reading order. The grid has 6 along the longer side."""
        from skimage.color import rgb2lab

        rows, columns = (4, 6) if image.width >= image.height else (6, 4)
        rgb = np.asarray(image.resize((columns * CELL, rows * CELL), Image.Resampling.BOX), np.float32) / 255
        pixels = np.concatenate([rgb, rgb2lab(rgb)], axis=-1)
        cells = pixels.reshape(rows, CELL, columns, CELL, 6).transpose(4, 0, 2, 1, 3).reshape(6, 24, -1)
        vectors = np.vstack([_moments(cells.reshape(6, 1, -1)), _moments(cells)])
        numbers = np.arange(1, 25, dtype=np.uint8).reshape(rows, columns)
        return Regions(vectors, numbers.repeat(LAYOUT // rows, axis=0).repeat(LAYOUT // columns, axis=1))


def _moments(cells: NDArray[Any]) -> NDArray[np.float32]:
    """(cells, 15) from the R, G, B, L, a and b of their pixels, (6, cells, pixels)."""
    mean = cells.mean(axis=-1)  # equation 11
    offset = cells - mean[..., None]
    squared = offset * offset
    spread = np.sqrt(squared.mean(axis=-1))  # equation 12
    skew = np.cbrt((squared * offset).mean(axis=-1))  # equation 13
    mean[3] = np.maximum(mean[3], 1e-3)  # or a black cell would be all zeros, which stands for no region
    return np.vstack([spread[:3], skew[:3], mean[3:], spread[3:], skew[3:]]).T.astype(np.float32)
