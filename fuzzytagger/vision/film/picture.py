"""A decoded frame to a small, upright image in sRGB."""

import struct

import av
import numpy as np
from av.video.reformatter import Colorspace, ColorTrc, Interpolation
from PIL import Image

from fuzzytagger.vision.film import hdr
from fuzzytagger.vision.orientation import upright

HDR_CURVES = {ColorTrc.ARIB_STD_B67.value: hdr.hlg_light, ColorTrc.SMPTE2084.value: hdr.pq_light}
UNSPECIFIED_MATRIX = 2  # ITU-T H.273, table 4
HIGH_DEFINITION = 720  # lines; from here players take an unspecified matrix to be that of BT.709
# EXIF orientations, by the signs of a display matrix's a, b, c and d (ISO/IEC 14496-12, 6.2.2).
ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}


def upright_picture(frame: av.VideoFrame, pixel_aspect: float, size: int) -> Image.Image:
    """With square pixels, and reduced to `size` on its shorter side."""
    width, height = frame.width * min(max(pixel_aspect, 1 / 4), 4), frame.height
    scale = min(size / min(width, height), 1)
    curve = HDR_CURVES.get(frame.color_trc)
    is_bt709 = frame.colorspace == UNSPECIFIED_MATRIX and min(frame.width, height) >= HIGH_DEFINITION
    small = frame.reformat(
        max(round(width * scale), 1),
        max(round(height * scale), 1),
        "rgb48le" if curve else "rgb24",
        src_colorspace=Colorspace.ITU709 if is_bt709 else None,
        src_color_range=frame.color_range,
        interpolation=Interpolation.AREA,
        threads=1,
    )
    pixels = hdr.to_srgb(curve(small.to_ndarray() / np.float32(65535))) if curve else small.to_ndarray()
    return upright(Image.fromarray(pixels), _orientation(frame))


def _orientation(frame: av.VideoFrame) -> int:
    """PyAV's own `rotation` leaves out mirroring."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 1
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
    nearest = (a, 0, 0, d) if abs(a) >= abs(b) else (0, b, c, 0)
    return ORIENTATIONS.get(tuple(np.sign(nearest).tolist()), 1)
