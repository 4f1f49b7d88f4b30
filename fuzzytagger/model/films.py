"""A film's degrees. Models know only photos, so each frame is shown to them as one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.interface import KeywordModel
from fuzzytagger.vision.regions import Frame, Regions


def degrees_of(model: KeywordModel, photos: Regions) -> NDArray[np.float32]:
    """(N, W) for a stack of photos and films. A film has each word's greatest degree in any frame."""
    degrees = model.degrees(photos)
    if further := [(row, frame) for row, frames in photos.films.items() for frame in frames[1:]]:
        rows, frames = zip(*further, strict=True)
        degrees = degrees.copy()
        for row, of_frame in zip(rows, frame_degrees(model, frames), strict=True):
            np.maximum(degrees[row], of_frame, out=degrees[row])
    return degrees


def frame_degrees(model: KeywordModel, frames: Sequence[Frame]) -> NDArray[np.float32]:
    """(frames, W)."""
    return model.degrees(Regions.stack([frame.regions for frame in frames]))
