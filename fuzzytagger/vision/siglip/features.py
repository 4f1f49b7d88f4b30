"""The default feature set. Importing and making it loads nothing: each tower waits for its first use."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.vision.siglip.weights import SIDE, VERSION, converted

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image

    from fuzzytagger.vision.regions import Regions, View
    from fuzzytagger.vision.siglip.image import ImageTower
    from fuzzytagger.vision.siglip.text import TextTower


class Siglip:
    """Regions and texts as vectors in one space. `weights` is a folder to use instead of a download."""

    name = "siglip"
    version = VERSION
    size = SIDE

    def __init__(self, weights: Path | None = None) -> None:
        self.weights = weights

    def __reduce__(self) -> tuple[type[Siglip], tuple[Path | None]]:
        return type(self), (self.weights,)

    def prepare(self) -> None:
        converted(self.weights)

    def describe(self, image: Image) -> Regions:
        """Vectors of int8 (7, 768), of which only the direction counts. A blank frame's are all zero."""
        return self._image.describe(image)

    def is_outdated(self, regions: Regions) -> NDArray[np.bool_]:
        """Release 0.1.0 kept no detail. A blank frame has none to keep."""
        return ~regions.has_detail & regions.vectors.any(axis=(-2, -1))

    def survey(self, image: Image) -> list[View]:
        return self._image.survey(image)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors (texts, 768). The model reads a text's first 63 tokens."""
        return self._text.embed(texts)

    def knows(self, word: str) -> bool:
        """Whether a word is common enough, in some language, to be a single token."""
        return self._text.knows(word)

    @cached_property
    def _image(self) -> ImageTower:
        from fuzzytagger.vision.siglip.image import ImageTower

        return ImageTower(converted(self.weights))

    @cached_property
    def _text(self) -> TextTower:
        from fuzzytagger.vision.siglip.text import TextTower

        return TextTower(converted(self.weights))
