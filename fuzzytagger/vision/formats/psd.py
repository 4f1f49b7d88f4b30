"""Photoshop's merged image. Pillow refuses 16 bits, and misreads packed rows if there are extra channels.

So it is given a copy with the colour channels alone, in which a 16-bit sample is two pixels of 8 bits.
"""

import io
import struct

from PIL import Image

HEADER = struct.Struct(">12sHIIHH")  # the signature and version, channels, height, width, depth and mode
COLOUR_CHANNELS = {3: 3, 4: 4, 9: 3}  # by mode: RGB, CMYK and Lab. The others have one.
PACKED = b"\0\1"  # the lengths of all channels' rows then come first, in two bytes each


def read(data: bytes, pixel_limit: int) -> Image.Image:
    signature, channels, height, width, depth, mode = HEADER.unpack_from(data)
    if width * height > pixel_limit:
        raise Image.DecompressionBombError
    colours, is_deep = min(COLOUR_CHANNELS.get(mode, 1), channels), depth == 16
    header = HEADER.pack(signature, colours, height, width << is_deep, depth >> is_deep, mode)
    layers = _after_section(data, _after_section(data, HEADER.size))  # past the palette and the resources
    merged = memoryview(data)[_after_section(data, layers) :]
    if len(merged) <= len(PACKED):
        raise EOFError
    parts = [merged]
    if merged[:2] == PACKED:
        parts = [merged[: 2 + 2 * height * colours], merged[2 + 2 * height * channels :]]
    no_layers = bytes(4)
    copy = b"".join([header, data[HEADER.size : layers], no_layers, *parts])
    image: Image.Image = Image.open(io.BytesIO(copy), formats=["PSD"])
    image.load()
    high_bytes = (2, 0, -0.5, 0, 1, 0)
    return image.transform((width, height), Image.Transform.AFFINE, high_bytes) if is_deep else image


def _after_section(data: bytes, start: int) -> int:
    return start + 4 + int.from_bytes(data[start : start + 4])
