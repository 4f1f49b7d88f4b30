"""What a feature set makes of a photo."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Regions:
    """The regions of one photo or, with one more leading axis on both arrays, of many.

    vectors: (regions, features). Row 0 is the whole photo. A row of zeros is a region that the photo lacks.
    layout: (rows, columns), a coarse map of the upright photo. A cell holds its region's row, or 0.
    sketch: one photo's pixels in brief, for `same_picture`. The worker adds it, and a stack has none.

    Shapes and types are fixed for a version of a feature set, and are stored as they are.
    """

    vectors: NDArray[Any]
    layout: NDArray[np.uint8]
    sketch: bytes = b""

    @classmethod
    def stack(cls, photos: Sequence[Regions]) -> Regions:
        return cls(np.stack([p.vectors for p in photos]), np.stack([p.layout for p in photos]))

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, photos: int | slice | NDArray[Any]) -> Regions:
        return Regions(self.vectors[photos], self.layout[photos])


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    """Vectors of length 1 along the last axis. A row of zeros stays as it is."""
    scaled = vectors.astype(np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", scaled, scaled))
    scaled /= np.where(lengths > 0, lengths, 1)[..., None]
    return scaled
