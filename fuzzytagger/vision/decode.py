"""Photos and films to small, upright RGB images. The format is told by content, never by name."""

import io
import struct
import warnings
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from PIL import ExifTags, Image, UnidentifiedImageError

from fuzzytagger.errors import PhotoError, cause_of
from fuzzytagger.formats import HEAD_BYTES, Format, format_of
from fuzzytagger.vision.colour import reduced_rgb
from fuzzytagger.vision.film.errors import UnusableFilm
from fuzzytagger.vision.formats.jpeg import first_scans
from fuzzytagger.vision.orientation import upright

PIXEL_LIMIT = 1_000_000_000
# Pillow is told which of its readers to use. It has dozens more, and one runs Ghostscript.
PILLOW_READERS = {
    Format.JPEG: "JPEG",
    Format.PNG: "PNG",
    Format.WEBP: "WEBP",
    Format.TIFF: "TIFF",
    Format.AVIF: "AVIF",
    Format.GIF: "GIF",
    Format.BMP: "BMP",
}
MAYBE_RAW = (Format.TIFF, Format.CR3, Format.RAF, Format.MRW, Format.CRW)

# Pillow's own limit is one for the whole process, and would refuse a 200-megapixel phone photo.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, PIXEL_LIMIT)
# Faulty EXIF is common, and no concern of the pixels.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")


def decode(source: Path | bytes, size: int) -> Image.Image:
    """The whole photo in sRGB, as cheaply as it can be had. It is not reduced below `size` pixels a side.

    Of a film, it is the first of `decode_frames`: its *cover*.
    """
    with closing(decode_frames(source, size)) as frames:
        return next(frames)[1]


def decode_frames(source: Path | bytes, size: int) -> Generator[tuple[float | None, Image.Image]]:
    """A few frames of a film with their times in seconds, or a photo with no time. A film needs a path."""
    try:
        if isinstance(source, bytes):
            yield None, _photo(source, size)
            return
        with source.open("rb", buffering=0) as file:
            format = format_of(file.read(HEAD_BYTES))
            file.seek(0)
            if format and format.is_video:
                from fuzzytagger.vision.film.sampling import sample_frames

                yield from sample_frames(file, format, size)
            else:
                yield None, _photo(file.read(), size)
    except Exception as error:  # decoders raise anything at a damaged file
        raise PhotoError(source if isinstance(source, Path) else Path("photo"), _cause(error)) from error


def _photo(data: bytes, size: int) -> Image.Image:
    image, orientation = _read(data, size)
    image = reduced_rgb(image, size)
    image = image.copy()  # a plain image, since the WebP reader of Pillow 13 needs its `info` at every use
    image.info = {}
    return upright(image, orientation)


def _read(data: bytes, size: int) -> tuple[Image.Image, int]:
    format = format_of(data[:HEAD_BYTES])
    if format is Format.HEIC:
        from fuzzytagger.vision.formats import heic

        return heic.read(data, size, PIXEL_LIMIT)
    if format is Format.JPEG_XL:
        from fuzzytagger.vision.formats import jpeg_xl

        return jpeg_xl.read(data, PIXEL_LIMIT), 1
    if format is Format.PSD:
        from fuzzytagger.vision.formats import psd

        return psd.read(data, PIXEL_LIMIT), 1
    if format in MAYBE_RAW:
        from fuzzytagger.vision.formats import raw

        # Most RAW formats pass for a TIFF, of which Pillow would read only a stamp-sized first page.
        if found := raw.read(data, size, PIXEL_LIMIT):
            return found
    if format not in PILLOW_READERS:
        raise UnidentifiedImageError
    return _read_with_pillow(data, PILLOW_READERS[format], size)


def _read_with_pillow(data: bytes, reader: str, size: int) -> tuple[Image.Image, int]:
    image = Image.open(io.BytesIO(data), formats=[reader])
    if image.width * image.height > PIXEL_LIMIT:
        raise Image.DecompressionBombError
    if image.info.get("progressive") and min(image.size) >= 8 * size:
        image = Image.open(io.BytesIO(first_scans(data)), formats=["JPEG"])
    image.draft("RGB", (size, size))
    image.load()  # turns a TIFF upright, and takes its orientation out
    try:
        return image, image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, ValueError, OSError, struct.error):
        return image, 1


def _cause(error: Exception) -> str:
    if isinstance(error, UnusableFilm):
        return str(error)
    if isinstance(error, Image.DecompressionBombError):
        return f"it has more than {PIXEL_LIMIT // 10**6:,} megapixels"
    if isinstance(error, MemoryError):
        return "there is not enough memory to decode it"
    if isinstance(error, UnidentifiedImageError):
        return "it is damaged, or not a kind of photo that can be decoded"
    if isinstance(error, OSError) and error.errno:
        return cause_of(error)
    if isinstance(error, EOFError) or "truncated" in str(error).lower():
        return "the file ends early"
    return f"its image can't be decoded ({' '.join(cause_of(error).split())})"
