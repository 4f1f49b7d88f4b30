"""A decoded frame to a small, upright image in sRGB."""

import struct

import av
import numpy as np
from av.video.reformatter import Colorspace, ColorTrc, Interpolation
from PIL import Image

from fuzzytagger.boxes import orientation_of_matrix
from fuzzytagger.vision.film import hdr
from fuzzytagger.vision.orientation import upright

HDR_CURVES = {ColorTrc.ARIB_STD_B67.value: hdr.hlg_light, ColorTrc.SMPTE2084.value: hdr.pq_light}
UNSPECIFIED_MATRIX = 2  # ITU-T H.273, table 4
HIGH_DEFINITION = 720  # lines; from here players take an unspecified matrix to be that of BT.709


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
    return orientation_of_matrix(a, b, c, d)
