"""Photos to small, upright RGB images. The format is told by content, never by name."""

import io
import struct
import warnings
from pathlib import Path

from PIL import ExifTags, Image, UnidentifiedImageError

from fuzzytagger.errors import PhotoError, cause_of
from fuzzytagger.vision.colour import reduced_rgb
from fuzzytagger.vision.formats.jpeg import first_scans

PIXEL_LIMIT = 1_000_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF")  # Pillow has dozens more, and one runs Ghostscript
NEVER_RAW = (b"\xff\xd8\xff", b"\x89PNG", b"RIFF")
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow's own limit is one for the whole process, and would refuse a 200-megapixel phone photo.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, PIXEL_LIMIT)
# Faulty EXIF is common, and no concern of the pixels.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")


def decode(source: Path | bytes, size: int) -> Image.Image:
    """The whole photo in sRGB, as cheaply as it can be had. It is not reduced below `size` pixels a side."""
    path = source if isinstance(source, Path) else Path("photo")
    try:
        image, orientation = _read(source.read_bytes() if isinstance(source, Path) else source, size)
        image = reduced_rgb(image, size)
    except Exception as error:  # decoders raise anything at a damaged file
        raise PhotoError(path, _cause(error)) from error
    image = image.copy()  # a plain image, since the WebP reader of Pillow 13 needs its `info` at every use
    image.info = {}
    return image.transpose(UPRIGHT[orientation]) if orientation in UPRIGHT else image


def _read(data: bytes, size: int) -> tuple[Image.Image, int]:
    brands = data[8 : int.from_bytes(data[:4])][:256] if data[4:8] == b"ftyp" else b""
    if brands and b"crx " not in brands:
        if b"avif" not in brands and b"avis" not in brands:
            from fuzzytagger.vision.formats import heic

            return heic.read(data, size, PIXEL_LIMIT)
    elif not data.startswith(NEVER_RAW):
        from fuzzytagger.vision.formats import raw

        # Most RAW formats pass for a TIFF, of which Pillow would read only a stamp-sized first page.
        if found := raw.read(data, size, PIXEL_LIMIT):
            return found
    return _read_with_pillow(data, size)


def _read_with_pillow(data: bytes, size: int) -> tuple[Image.Image, int]:
    image = Image.open(io.BytesIO(data), formats=FORMATS)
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
