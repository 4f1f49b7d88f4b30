"""Where in a photo a word is, as an outline and in words."""

import threading

import numpy as np

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.library.pictures import picture_of
from fuzzytagger.model.interface import LocatingModel
from fuzzytagger.vision.regions import View

Grid = tuple[tuple[int, ...], ...]
PLACES = (
    ("at the top left", "at the top", "at the top right"),
    ("on the left", "in the middle", "on the right"),
    ("at the bottom left", "at the bottom", "at the bottom right"),
)
SCATTERED = 0.25  # of a side: the standard deviation from which an outline stretches across the photo


class Locator:
    """It keeps its survey of the last photo, as the owner asks about one word after another."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[str, list[View]] = "", []

    def outline(self, model: LocatingModel, entry: Entry, word: str) -> Grid | None:
        """None also if the photo is away, or has changed."""
        with self._lock:
            if self._last[0] != entry.key:
                try:
                    self._last = entry.key, model.survey(picture_of(entry, 2 * model.features.size))
                except PhotoError:
                    return None
            views = self._last[1]
        inside = model.outline(views, word)
        return None if inside is None else as_grid(inside)


def as_grid(cells: np.ndarray) -> Grid:
    return tuple(map(tuple, cells.astype(int).tolist()))


def place_of(outline: Grid) -> str:
    inside = np.array(outline, bool)
    cells = (np.argwhere(inside) + 0.5) / inside.shape
    if inside.all():
        return "in the whole photo"
    row, column = (3 * cells.mean(axis=0)).astype(int)
    is_tall, is_wide = cells.std(axis=0) > SCATTERED
    if is_wide:
        return "all over the photo" if is_tall else f"across the {('top', 'middle', 'bottom')[row]}"
    return PLACES[row][column]
