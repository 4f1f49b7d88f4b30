"""Region growing: section 2.1 of the FAR paper."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter
from skimage.segmentation import flood

SEEDS = 16  # by then, only scraps are left
WINDOW = 7  # pixels a side of the neighbourhood in which a seed is judged


def grow_regions(image: NDArray[Any], tolerance: float, keep: int = 6) -> NDArray[np.uint8]:
    """Number the `keep` largest regions of an image (H, W, channels) from 1, largest first. The rest is 0.

    A region spreads from its seed over the 8 neighbours of each pixel, to those within `tolerance` of the
    seed's value. Each seed is the middle of the most even patch that no region has taken.
    """
    planes = np.ascontiguousarray(np.moveaxis(image, -1, 0), np.float32)
    window = (1, WINDOW, WINDOW)
    variance = (uniform_filter(planes**2, window) - uniform_filter(planes, window) ** 2).sum(axis=0)
    evenness = 1 / (1 + np.maximum(variance, 0) / tolerance**2)
    free = np.ones(image.shape[:2], bool)
    regions: list[NDArray[np.bool_]] = []
    while free.any() and len(regions) < SEEDS:
        room = uniform_filter(free.astype(np.float32), WINDOW, mode="constant")
        row, column = np.unravel_index((free * room * evenness).argmax(), free.shape)
        alike = ((planes - planes[:, row, column, None, None]) ** 2).sum(axis=0) <= tolerance**2
        regions.append(flood((alike & free).view(np.uint8), (row, column), connectivity=2))
        free &= ~regions[-1]
    numbers = np.zeros(free.shape, np.uint8)
    for number, region in enumerate(sorted(regions, key=lambda region: -int(region.sum()))[:keep], 1):
        numbers[region] = number
    return numbers
