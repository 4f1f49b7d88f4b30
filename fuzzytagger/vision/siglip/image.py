"""The image tower: patches are merged as they pass through the encoder, and then grown into regions."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fuzzytagger.vision.regions import Regions, View, unit
from fuzzytagger.vision.siglip.detail import pack
from fuzzytagger.vision.siglip.runtime import session
from fuzzytagger.vision.siglip.weights import GRID, MERGES, PATCH, REGIONS, SIDE, WIDTH
from fuzzytagger.vision.ward import ward

Floats = NDArray[np.float32]
Labels = NDArray[np.intp]
# A token that stands for n patches draws the attention of n ** 0.7, which is nearer the original than n.
SIZE_POWER = 0.7
MERGE_NEARNESS, REGION_NEARNESS = 1.5, 2.0  # what the photo's width counts for, beside unit vectors
BLANK = 6  # levels of 255 between the darkest and the lightest pixel: a lens cap's noise, not a picture
WINDOWS = [(0.0, 0.0, 1.0), *((left / 4, top / 4, 0.5) for top in range(3) for left in range(3))]


class ImageTower:
    def __init__(self, folder: Path) -> None:
        self._stages = [session(folder / f"image{number}.onnx") for number in range(len(MERGES) + 1)]
        self._head = session(folder / "head.onnx")

    def describe(self, image: Image.Image) -> Regions:
        square = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        if all(np.ptp(band.getextrema()) <= BLANK for band in square.split()):
            return Regions(np.zeros((REGIONS + 1, WIDTH), np.int8), np.zeros((GRID, GRID), np.uint8))
        return self.pool(*self.encode(patches(square)))

    def survey(self, image: Image.Image) -> list[View]:
        """The whole photo, and nine parts of it that overlap."""

        def look(window: tuple[float, float, float]) -> View:
            (left, top, side), (width, height) = window, image.size
            box = left * width, top * height, (left + side) * width, (top + side) * height
            tokens, owners = self.encode(patches(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box)))
            weights = np.eye(len(tokens), dtype=np.float32)
            (spots,) = self._head.run(None, {"tokens": tokens, "weights": weights})
            return View(window, spots, owners.reshape(GRID, GRID))

        with ThreadPoolExecutor(4) as threads:
            return list(threads.map(look, WINDOWS))

    def encode(self, tokens: Floats, counts: Sequence[int] = tuple(MERGES.values())) -> tuple[Floats, Labels]:
        """The tokens that remain after the last layer, and for each patch the one that stands for it."""
        owners = np.arange(len(tokens))
        for stage, count in zip(self._stages[:-1], counts, strict=True):
            sizes = _sizes(owners)
            inputs = {"tokens": tokens[None], "sizes": sizes**SIZE_POWER}
            (tokens,), (keys,), (values,), received = stage.run(None, inputs)
            # Near each other, and alike in what they hold, match and pass on. The least heeded go first.
            traits = np.hstack([unit(tokens), unit(keys), unit(values), MERGE_NEARNESS * _centres(owners)])
            importance = (received + 1e-6) * sizes ** (1 - SIZE_POWER)
            groups = ward(traits, importance, count)
            tokens, owners = _merged(tokens, groups, importance), groups[owners]
        (last,) = self._stages[-1].run(None, {"tokens": tokens[None], "sizes": _sizes(owners) ** SIZE_POWER})
        return last[0], owners

    def pool(self, tokens: Floats, owners: Labels) -> Regions:
        """Grow regions over the tokens, and let the model's pooling head see each region and token alone."""
        sizes, traits = _sizes(owners), np.hstack([unit(tokens), REGION_NEARNESS * _centres(owners)])
        # Each token counts once, so that more regions go to the detail, where little was merged.
        groups = ward(traits, np.ones_like(sizes), REGIONS, _neighbours(owners.reshape(GRID, GRID)))
        rows = 1 + np.argsort(np.argsort(-np.bincount(groups, sizes), kind="stable"))[groups]  # largest first
        inside = rows == np.arange(REGIONS + 1)[:, None]
        inside[0] = True
        weights = np.vstack([inside * sizes**SIZE_POWER, np.eye(len(tokens), dtype=np.float32)])
        (pooled,) = self._head.run(None, {"tokens": tokens, "weights": weights})
        vectors, spots = pooled[: REGIONS + 1], pooled[REGIONS + 1 :]
        levels = np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True))).astype(np.int8)
        return Regions(levels, rows[owners].reshape(GRID, GRID).astype(np.uint8), detail=pack(spots, levels))


def patches(square: Image.Image) -> Floats:
    """(196, 768): the pixels of each patch, row by row."""
    pixels = np.asarray(square).reshape(GRID, PATCH, GRID, -1)
    return pixels.swapaxes(1, 2).reshape(GRID * GRID, -1).astype(np.float32)


def _sizes(owners: Labels) -> Floats:
    return np.bincount(owners).astype(np.float32)


def _centres(owners: Labels) -> Floats:
    """Each token's mean row and column, from 0 to 1."""
    sums = [np.bincount(owners, axis.ravel()) for axis in np.indices((GRID, GRID))]
    return np.asarray((sums / np.bincount(owners)).T / (GRID - 1), np.float32)


def _merged(tokens: Floats, groups: Labels, weights: Floats) -> Floats:
    """Each group's mean direction, at its mean length: a plain mean would be shorter than any real token."""
    shares = weights * (groups == np.arange(groups.max() + 1)[:, None])
    shares /= shares.sum(1, keepdims=True)
    lengths = shares @ np.sqrt(np.einsum("ij,ij->i", tokens, tokens))
    return np.asarray(unit(shares @ tokens) * lengths[:, None])


def _neighbours(owners: Labels) -> NDArray[np.bool_]:
    """Which tokens have patches side by side."""
    touching = np.zeros((owners.max() + 1,) * 2, bool)
    touching[owners[1:], owners[:-1]] = touching[owners[:, 1:], owners[:, :-1]] = True
    return touching | touching.T
