"""What a feature set makes of a photo."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Regions:
    """The regions of one photo or, with one more leading axis on every array, of many.

    vectors: (regions, features). Row 0 is the whole photo. A row of zeros is a region that the photo lacks.
    layout: (rows, columns), a coarse map of the upright photo. A cell holds its region's row, or 0.
    sketch: one photo's pixels in brief, for `same_picture`. The worker adds it, and a stack has none.
    detail: (bytes,), what a feature set keeps of finer parts, in a form of its own. In a stack, a photo that
        has none has zeros.
    frames: of one film, all the frames that were looked at. The fields above are those of the first, its
        cover, so whatever knows nothing of films takes it for a photo.
    films: in a stack, the `frames` of each row that is a film.

    Shapes and types are fixed for a version of a feature set, and are stored as they are.
    """

    vectors: NDArray[Any]
    layout: NDArray[np.uint8]
    sketch: bytes = b""
    detail: NDArray[np.uint8] | None = None
    frames: tuple[Frame, ...] = ()
    films: Mapping[int, tuple[Frame, ...]] = field(default_factory=dict)

    @classmethod
    def of_film(cls, frames: Sequence[Frame]) -> Regions:
        return replace(frames[0].regions, frames=tuple(frames))

    @classmethod
    def stack(cls, photos: Sequence[Regions]) -> Regions:
        vectors, layouts = np.stack([p.vectors for p in photos]), np.stack([p.layout for p in photos])
        films = {row: photo.frames for row, photo in enumerate(photos) if photo.frames}
        if (some := next((p.detail for p in photos if p.detail is not None), None)) is None:
            return cls(vectors, layouts, films=films)
        details = [np.zeros_like(some) if p.detail is None else p.detail for p in photos]
        return cls(vectors, layouts, detail=np.stack(details), films=films)

    @property
    def has_detail(self) -> NDArray[np.bool_]:
        """For one photo, or for each of a stack."""
        if self.detail is None:
            return np.zeros(self.vectors.shape[:-2], bool)
        return np.asarray(self.detail.any(axis=-1))

    @property
    def wholes(self) -> NDArray[np.float32]:
        """(pictures, features): the unit vector of one whole photo, or those of one film's frames."""
        return unit(
            np.stack([each.vectors[0] for each in [frame.regions for frame in self.frames] or [self]])
        )

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, photos: int | slice | NDArray[Any]) -> Regions:
        detail = None if self.detail is None else self.detail[photos]
        chosen = Regions(self.vectors[photos], self.layout[photos], detail=detail)
        if not self.films:
            return chosen
        rows = np.arange(len(self))[photos].tolist()
        if isinstance(rows, int):
            return replace(chosen, frames=self.films.get(rows, ()))
        return replace(
            chosen, films={new: self.films[old] for new, old in enumerate(rows) if old in self.films}
        )


class Frame(NamedTuple):
    """One picture of a film."""

    seconds: float  # from the film's start
    regions: Regions


class View(NamedTuple):
    """A fresh look at a part of a photo."""

    window: tuple[float, float, float]  # its left edge, top edge and side, as shares of the photo's sides
    spots: NDArray[np.float32]  # (spots, features)
    layout: NDArray[np.intp]  # (rows, columns): each cell's spot


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    """Vectors of length 1 along the last axis. A row of zeros stays as it is."""
    scaled = vectors.astype(np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", scaled, scaled))
    scaled /= np.where(lengths > 0, lengths, 1)[..., None]
    return scaled
