"""Camera RAW, through LibRaw."""

import io
import re

import numpy as np
import rawpy
from PIL import ExifTags, Image

from fuzzytagger.formats import HEAD_BYTES, Format, format_of
from fuzzytagger.vision.formats.preview import same_scene, same_shape

EXIF_ORIENTATION = (1, 2, 4, 3, 5, 8, 6, 7)  # by LibRaw's `flip`
CANON_PREVIEW = re.compile(rb"PRVW.{12}(.{4})(?=\xff\xd8)", re.DOTALL)


def read(data: bytes, size: int, pixel_limit: int) -> tuple[Image.Image, int] | None:
    """An image and its EXIF orientation, or None if this is no RAW that LibRaw knows."""
    with rawpy.RawPy() as raw:
        try:
            raw.open_buffer(io.BytesIO(data))
        except rawpy.LibRawError:
            return None
        sizes = raw.sizes
        if sizes.raw_width * sizes.raw_height > pixel_limit:
            raise Image.DecompressionBombError
        sensor = (round(sizes.width * sizes.pixel_aspect), sizes.height)
        orientation = EXIF_ORIENTATION[sizes.flip % 8]
        preview = _preview(raw, data, size)
        fits = preview and min(preview.size) >= size and _frames(preview, sensor, sizes)
        try:
            if preview and fits and (not _is_dng(data) or same_scene(preview, _mosaic(raw))):
                return preview, orientation
            return _develop(raw), orientation
        except rawpy.LibRawError as error:
            if preview is None:
                raise ValueError("it has no preview, and its sensor data is damaged or unknown") from error
            # A compression that LibRaw lacks: the preview is all that anyone can see of this photo.
            content = preview.convert("L").point(lambda level: level > 16).getbbox()
            return preview.crop(content), orientation


def _is_dng(data: bytes) -> bool:
    """Only the camera writes the preview of its own format, but programs rewrite that of a DNG."""
    if not data.startswith((b"II*\0", b"MM\0*")):
        return False
    tags = Image.Exif()
    tags.load(data)
    return ExifTags.Base.DNGVersion in tags


def _canon_preview(data: bytes) -> bytes | None:
    """A CR3's middle-sized JPEG. LibRaw prefers the full-sized one, which takes ten times as long."""
    box = CANON_PREVIEW.search(data, 0, 1 << 20) if format_of(data[:HEAD_BYTES]) is Format.CR3 else None
    return data[box.end() : box.end() + int.from_bytes(box[1])] if box else None


def _preview(raw: rawpy.RawPy, data: bytes, size: int) -> Image.Image | None:
    try:
        embedded = _canon_preview(data) or raw.extract_thumb().data
        if not isinstance(embedded, bytes):
            return Image.fromarray(embedded.squeeze())
        image = Image.open(io.BytesIO(embedded), formats=["JPEG"])
        image.draft("RGB", (size, size))
        image.load()
    except (rawpy.LibRawError, OSError, NotImplementedError):
        return None
    return image


def _frames(preview: Image.Image, sensor: tuple[int, int], sizes: rawpy.ImageSizes) -> bool:
    """Whether the preview has the whole picture, the same way up and with no black bars."""
    # Some sensors are stored with wide masked margins, which the maker's own frame leaves out.
    framed = (sizes.crop_width, sizes.crop_height)
    if framed[0] * framed[1] > 0.85 * sensor[0] * sensor[1]:
        sensor = framed
    if (preview.width >= preview.height) != (sensor[0] >= sensor[1]) or not same_shape(preview.size, sensor):
        return False
    grey = np.asarray(preview.convert("L"))
    for lines in (grey.max(0), grey.max(1)):
        lit = np.flatnonzero(lines > 8)
        before, after = (lit[0], len(lines) - 1 - lit[-1]) if len(lit) else (len(lines), len(lines))
        if min(before, after) > 0.03 * len(lines) and abs(before - after) <= 2:
            return False
    return True


def _mosaic(raw: rawpy.RawPy) -> Image.Image:
    """The sensor's brightness, undeveloped."""
    sensor = raw.raw_image_visible
    step = len(sensor) // 400 | 1  # odd, to visit every colour of the filter
    samples = sensor[::step, ::step].astype(np.float32)
    return Image.fromarray(samples.sum(2) if samples.ndim == 3 else samples)


def _develop(raw: rawpy.RawPy) -> Image.Image:
    return Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0))
