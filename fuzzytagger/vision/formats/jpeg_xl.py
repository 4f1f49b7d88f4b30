"""JPEG XL, through the libjxl of imagecodecs, which gives samples but not their depth or colour space."""

from typing import Any

import numpy as np
from imagecodecs import jpegxl_decode
from numpy.typing import NDArray
from PIL import Image

from fuzzytagger.boxes import walk_boxes
from fuzzytagger.vision.colour import srgb_levels

SIGNATURE = b"\xff\x0a"
CODESTREAM_STARTS = {b"jxlc": 0, b"jxlp": 4}  # in the body of each kind of box
RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
DEPTHS = (10, 12, 14, 16)


def read(data: bytes, pixel_limit: int) -> Image.Image:
    """The first frame, which libjxl has turned upright."""
    width, height = _size(data)
    if width * height > pixel_limit:
        raise Image.DecompressionBombError
    samples = jpegxl_decode(data, 0, numthreads=1)
    if samples.ndim == 3 and samples.shape[:2] not in ((height, width), (width, height)):
        samples = samples[0]  # grey with extra channels comes plane by plane
    return Image.fromarray(_eight_bits(samples))


def _eight_bits(samples: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers have the least usual depth that holds them, and fractions are taken for linear light."""
    if samples.dtype == np.uint16:
        brightest = int(samples.max())
        depth = next(depth for depth in DEPTHS if brightest < 1 << depth)
        return np.asarray(samples >> depth - 8, np.uint8)
    return samples if samples.dtype == np.uint8 else srgb_levels(np.nan_to_num(samples))


def _size(data: bytes) -> tuple[int, int]:
    """The width and height in the codestream's `SizeHeader` (ISO/IEC 18181-1), whose low bits come first."""
    start = _codestream_start(data) + len(SIGNATURE)
    bits = int.from_bytes(data[start : start + 9], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height, ratio = side(), take(3)
    if not ratio:
        return side(), height
    across, down = RATIOS[ratio - 1]
    return height * across // down, height


def _codestream_start(data: bytes) -> int:
    if data.startswith(SIGNATURE):
        return 0
    for kind, body in walk_boxes(lambda offset, size: data[offset : offset + size], range(len(data))):
        if kind in CODESTREAM_STARTS:
            return body.start + CODESTREAM_STARTS[kind]
    raise EOFError
