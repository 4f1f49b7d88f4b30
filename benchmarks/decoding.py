"""Each format's decoding, beside a plain full decode by the same library."""

import io

import pi_heif
import rawpy
from PIL import Image

from benchmarks.fullsize import ORIGINALS
from benchmarks.support import DATA, seconds, table
from fuzzytagger.vision.decode import decode
from fuzzytagger.vision.siglip.weights import SIDE
from tests.vision.cameras import dng


def pillow(data):
    return Image.open(io.BytesIO(data)).convert("RGB").size


def libheif(data):
    return pi_heif.open_heif(io.BytesIO(data)).to_pillow().size


def libraw(data):
    with rawpy.imread(io.BytesIO(data)) as raw:
        return raw.postprocess().shape[:2]


def cases():
    photo, cameras = Image.open(ORIGINALS / "Canon PowerShot G11.jpg"), DATA / "camera-files"

    def saved(format, **options):
        photo.save(file := io.BytesIO(), format, **options)
        return file.getvalue()

    yield "JPEG", (ORIGINALS / "Canon EOS 5D.jpg").read_bytes(), pillow
    yield "JPEG, progressive", (ORIGINALS / "book-beside-flowers.jpg").read_bytes(), pillow
    yield "PNG", saved("PNG", compress_level=1), pillow
    yield "WebP", saved("WEBP", method=0), pillow
    yield "TIFF", saved("TIFF"), pillow
    yield "TIFF, LZW", saved("TIFF", compression="tiff_lzw"), pillow
    yield "AVIF", (cameras / "heif/8bit-sRGB.avif").read_bytes(), pillow
    yield "HEIC with a thumbnail", (cameras / "heif/IMG_2682.heic").read_bytes(), libheif
    yield "HEIC without one", (cameras / "heif/pug.heic").read_bytes(), libheif
    yield "RAW with a preview", (cameras / "raw/CRW.CRW").read_bytes(), libraw
    yield "RAW without one", (cameras / "raw/RAW_NIKON_D1.NEF").read_bytes(), libraw
    yield "DNG, preview checked", dng(photo, photo.reduce(4)), libraw


def row(name, data, full):
    width, height = full(data)
    theirs, ours = seconds(lambda: full(data), 3), seconds(lambda: decode(data, SIDE), 3)
    return [
        name,
        f"{width * height / 1e6:.0f}",
        f"{theirs * 1e3:.0f}",
        f"{ours * 1e3:.0f}",
        f"{theirs / ours:.1f}×",
    ]


if __name__ == "__main__":
    table(["format", "megapixels", "in full, ms", "ours, ms", "ratio"], [row(*case) for case in cases()])
