"""Where in a photo a word is.

A spot of plain background carries the meaning of all that is in view, so in one view the best spot for `dog`
can be the wall. In another view, that falls on other spots or is missing. Only the dog stays a dog in all.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from fuzzytagger.model.day_one import DayOne
from fuzzytagger.model.vocabulary.scenes import HAVE_A_PLACE, OPPOSITES
from fuzzytagger.vision.regions import View

CELLS = 28  # a side of the outline's grid
BLUR = 1.3  # cells
EDGE = 0.33  # of the peak: where the outline runs
OTHER_PEAK = 0.75  # of the peak: what another part must reach to be outlined too
LARGEST = 0.35  # of the photo; a larger outline spills onto the background


def outline(day_one: DayOne, views: list[View], word: str) -> NDArray[np.bool_]:
    """(CELLS, CELLS): where the word is, by the geometric mean of its memberships in each cell's views."""
    if word in OPPOSITES.keys() - HAVE_A_PLACE:
        return np.ones((CELLS, CELLS), bool)
    # Its companions are left out: a tennis court suggests a racket, but is not where the racket is.
    blobs, vocabulary = day_one.blobs, day_one.vocabulary
    counted = np.array([word in (name, *vocabulary.ancestors(name)) for name in day_one.blob_names])
    logarithms = np.full((len(views), CELLS, CELLS), np.nan)
    for layer, view in zip(logarithms, views, strict=True):
        left, top, side = (round(each * CELLS) for each in view.window)
        # A spot that stands for many patches is likelier to be plain background.
        sizes = np.bincount(view.layout.ravel())
        patches = np.log(blobs.memberships(view.spots) @ counted / np.sqrt(sizes))[view.layout]
        enlarged = ndimage.zoom(patches, side / len(patches), order=1, grid_mode=True, mode="nearest")
        layer[top : top + side, left : left + side] = enlarged
    heat = ndimage.gaussian_filter(np.exp(np.nanmean(logarithms, axis=0)), BLUR)
    parts, _ = ndimage.label(heat >= max(EDGE * heat.max(), np.quantile(heat, 1 - LARGEST)))
    peaks = parts[(heat >= OTHER_PEAK * heat.max()) & (parts > 0)]
    return np.asarray(ndimage.binary_fill_holes(np.isin(parts, peaks)))
