"""A picture of an explanation: the photo, with an outline round what each keyword was seen in."""

from __future__ import annotations

import io
import os
import textwrap
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from PIL import Image
from scipy import ndimage

from fuzzytagger import storage
from fuzzytagger.errors import TaggerError, cause_of
from fuzzytagger.vision.decode import decode

if TYPE_CHECKING:
    from fuzzytagger.library.learn.explain import Explanation

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
SIGNATURE = "fuzzytagger explain"  # marks our own pictures, the only files that we draw over
SIZE = 900  # pixels on the longer side
DPI = 100
SAME_PART = 0.4  # of the cells in either of two outlines, the share that is in both


def draw(explanation: Explanation, target: Path) -> None:
    if target.suffix.lower() not in FORMATS:
        raise TaggerError(f"{target}: the picture's name must end in .png or .jpg")
    if os.path.lexists(target) and not _is_ours(target):
        raise TaggerError(
            f"{target}: this file exists, and `tagger explain` did not draw it; choose another name"
        )
    exif, data = Image.Exif(), io.BytesIO()
    exif[0x0131] = SIGNATURE  # Software
    _picture(explanation).save(data, FORMATS[target.suffix.lower()], exif=exif)
    try:
        storage.save(target, data.getvalue())
    except OSError as error:
        raise TaggerError(f"{target}: {cause_of(error)}") from None


def _is_ours(path: Path) -> bool:
    try:
        with Image.open(path, formats=("PNG", "JPEG")) as image:
            return bool(image.getexif().get(0x0131) == SIGNATURE)
    except OSError:
        return False


def _picture(explanation: Explanation) -> Image.Image:
    if not explanation.path.exists():
        raise TaggerError(f"{explanation.path}: the photo is offline, so it can't be drawn")
    photo = decode(explanation.path, SIZE // 2)
    width, height = (max(round(side * SIZE / max(photo.size)), 2) for side in photo.size)
    figure = Figure((width / DPI, height / DPI), DPI)
    axes = figure.add_axes((0, 0, 1, 1), frame_on=False, xticks=[], yticks=[])
    axes.imshow(photo.resize((width, height)))
    parts, elsewhere = _parts(explanation)
    for number, (cells, words) in enumerate(parts):
        smooth = Image.fromarray(cells.astype(np.float32)).resize((width, height), Image.Resampling.BICUBIC)
        colour, inside = colormaps["Set2"](number % 8), np.pad(np.asarray(smooth) > 0.5, 1)
        depth = ndimage.distance_transform_edt(inside)[1:-1, 1:-1]
        axes.contour(depth, [2.5], colors=[colour], linewidths=2.5)
        y, x = np.unravel_index(depth.argmax(), depth.shape)
        align = "left" if x < width / 8 else "right" if x > width * 7 / 8 else "center"
        box = {"facecolor": colour, "edgecolor": "none", "alpha": 0.9, "boxstyle": "round"}
        axes.text(float(x), float(y), "\n".join(words), ha=align, va="center", bbox=box, parse_math=False)
    if elsewhere:
        box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.9}
        text = textwrap.fill(f"whole photo: {', '.join(elsewhere)}", max(width // 11, 10))
        figure.text(0.01, 0.015, text, va="bottom", bbox=box, size=12, parse_math=False)
    data = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a letter that the font lacks
        figure.savefig(data, format="png")
    return Image.open(data).convert("RGB")


def _parts(explanation: Explanation) -> tuple[list[tuple[np.ndarray, list[str]]], list[str]]:
    """Each outline with its words, and the words of the whole photo. `dog` and `animal` share one."""
    parts: list[tuple[np.ndarray, list[str]]] = []
    elsewhere = []
    for each in (each for each in explanation.words if each.outline):
        caption, cells = each.word if each.given else f"not {each.word}", np.array(each.outline, bool)
        same = (words for other, words in parts if (cells & other).sum() > SAME_PART * (cells | other).sum())
        if cells.all():
            elsewhere.append(caption)
        elif words := next(same, None):
            words.append(caption)
        else:
            parts.append((cells, [caption]))
    return parts, elsewhere
