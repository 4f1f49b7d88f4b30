"""Photos to small, upright RGB images."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from fuzzytagger.errors import PhotoError, cause_of


def decode(source: Path | bytes, size: int) -> Image.Image:
    try:
        with Image.open(source if isinstance(source, Path) else io.BytesIO(source)) as image:
            image.draft("RGB", (size, size))
            return ImageOps.exif_transpose(image).convert("RGB")
    except Exception as error:
        raise PhotoError(source if isinstance(source, Path) else Path(), cause_of(error)) from error
