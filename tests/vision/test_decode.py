import io
import random
import struct
import zlib

import imagecodecs
import numpy as np
import piexif
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps

from fuzzytagger.errors import PhotoError
from fuzzytagger.vision.decode import decode
from fuzzytagger.vision.formats.jpeg import first_scans
from tests.support import SAMPLES, exiftool, outside_data
from tests.vision import cameras
from tests.vision.likeness import looks_like, small

CAT = Image.fromarray(SAMPLES["cat"]()).resize((384, 256))
COFFEE = Image.fromarray(SAMPLES["coffee"]()).resize((384, 256))
FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"]


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, speed=10, **options)
    return file.getvalue()


def shows(image, expected):
    """A development has a tone curve of its own."""
    return np.corrcoef(small(image).ravel(), small(expected).ravel())[0, 1] > 0.97


@pytest.mark.parametrize("format", [*FORMATS, "GIF", "BMP"])
def test_a_photo_is_decoded_by_its_content_and_reduced(tmp_path, format):
    path = tmp_path / "misnamed.cr2"
    path.write_bytes(saved(CAT, format))
    image = decode(path, 32)
    assert looks_like(image, CAT)
    assert 32 <= min(image.size) <= 64


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(format, orientation):
    stored = CAT.reduce(4)
    stored.getexif()[274] = orientation
    assert looks_like(
        decode(saved(stored, format, exif=stored.getexif().tobytes()), 32), ImageOps.exif_transpose(stored)
    )


def test_damaged_exif_does_not_hide_the_pixels():
    assert looks_like(decode(saved(CAT, "JPEG", exif=b"Exif\0\0II*\0\xff\xff\xff\x7f"), 32), CAT)
    assert looks_like(decode(saved(CAT, "WEBP", exif=b"nonsense"), 32), CAT)


def test_of_several_pictures_the_first_counts():
    for format in ("MPO", "TIFF", "WEBP", "PNG", "GIF"):
        assert looks_like(decode(saved(CAT, format, save_all=True, append_images=[COFFEE.copy()]), 32), CAT)


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        ("CMYK", "JPEG"),
        ("CMYK", "TIFF"),
        ("P", "PNG"),
        ("L", "JPEG"),
        ("LA", "PNG"),
        ("1", "TIFF"),
        ("LAB", "TIFF"),
    ],
)
def test_other_kinds_of_pixel_become_rgb(mode, format):
    expected = CAT.convert("L") if mode in ("L", "LA", "1") else CAT
    assert looks_like(decode(saved(CAT.convert(mode), format), 32), expected)


def test_deep_pixels_are_scaled_not_clipped():
    grey = np.asarray(CAT.convert("L"))
    assert looks_like(decode(saved(Image.fromarray(grey * np.uint16(257)), "PNG"), 32), CAT.convert("L"))
    for values, expected in [
        (np.asarray(CAT) * np.uint16(257), CAT),
        ((grey * np.uint16(257)).astype(">u2"), CAT.convert("L")),
        (grey / np.float32(255), CAT.convert("L")),
    ]:
        tifffile.imwrite(file := io.BytesIO(), values)
        assert shows(decode(file.getvalue(), 32), expected)


@pytest.mark.parametrize(("ink", "background"), [("red", 255), ("white", 0)])
@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_what_is_transparent_is_hidden_and_what_is_drawn_stands_out(ink, background, mode):
    logo = Image.new("RGBA", (64, 64), (0, 255, 0, 0))
    logo.paste(ink, (16, 16, 48, 48))
    image = decode(saved(logo.convert(mode), "PNG"), 32)
    assert image.getpixel((0, 0)) == (background,) * 3
    assert image.getpixel((32, 32)) == logo.getpixel((32, 32))[:3]


def test_a_colour_profile_is_applied_and_a_damaged_one_ignored():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    stored = Image.merge("RGB", CAT.split()[::-1])
    assert looks_like(decode(saved(stored, "JPEG", icc_profile=swapped), 32), CAT)
    assert looks_like(decode(saved(CAT, "JPEG", icc_profile=profile[:100]), 32), CAT)


@pytest.mark.parametrize("options", [{"subsampling": 0}, {"subsampling": 2}, {"restart_marker_rows": 1}])
def test_a_progressive_jpeg_needs_only_its_first_scans_and_stays_sharp(options):
    data = saved(CAT, "JPEG", progressive=True, quality=90, **options)
    assert len(first_scans(data)) < len(data) / 5
    assert np.abs(np.asarray(decode(data, 32), float) - np.asarray(CAT.reduce(8))).mean() < 2.5
    assert np.abs(np.asarray(decode(data, 256), float) - np.asarray(CAT)).mean() < 2.5


def test_the_thumbnail_of_a_jpeg_is_never_taken_for_it():

    exif = piexif.dump({"1st": {}, "thumbnail": saved(COFFEE, "JPEG")})
    assert looks_like(decode(saved(CAT, "JPEG", exif=exif), 32), CAT)


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_raw_without_a_preview_is_developed_upright(orientation):
    expected = CAT.copy()
    expected.getexif()[274] = orientation
    assert shows(decode(cameras.dng(CAT, None, orientation), 64), ImageOps.exif_transpose(expected))


@pytest.mark.parametrize(("orientation", "degrees"), [(6, -90), (8, 90)])
def test_a_cameras_raw_with_a_portrait_orientation_comes_out_upright(tmp_path, orientation, degrees):
    original, turned = outside_data("camera-files") / "raw/RAW_NIKON_D1.NEF", tmp_path / "portrait.nef"
    exiftool(f"-Orientation#={orientation}", "-o", turned, original)
    assert looks_like(decode(turned, 64), decode(original, 64).rotate(degrees, expand=True))


def test_a_raw_is_read_through_its_preview():
    preview = CAT.convert("L").convert("RGB")  # so that it can be told from a development
    assert looks_like(decode(cameras.dng(CAT, preview), 64), preview)
    assert looks_like(decode(cameras.dng(CAT, preview, 6), 64), preview.transpose(Image.Transpose.ROTATE_270))


@pytest.mark.parametrize(
    "preview",
    [
        pytest.param(COFFEE, id="stale"),
        pytest.param(CAT.crop((0, 0, 256, 256)), id="cropped square"),
        pytest.param(CAT.crop((0, 0, 240, 160)), id="cropped to the same shape"),
        pytest.param(ImageOps.pad(CAT, (384, 288)), id="letterboxed"),
        pytest.param(ImageOps.pad(CAT.crop((0, 16, 384, 240)), CAT.size), id="cropped and letterboxed"),
        pytest.param(CAT.resize((48, 32)), id="tiny"),
    ],
)
def test_a_preview_that_is_not_the_whole_photo_is_passed_over(preview):
    assert decode(cameras.dng(CAT, preview), 64) == decode(cameras.dng(CAT), 64)


@pytest.fixture(scope="module")
def tiles():
    return [cameras.coded(CAT.crop((x, y, x + 128, y + 128))) for y in (0, 128) for x in (0, 128, 256)]


def test_a_plain_heic_is_decoded():
    assert looks_like(decode(cameras.heic(CAT), 32), CAT)


@pytest.mark.parametrize("turns", range(4))
def test_a_tiled_heic_is_read_through_its_thumbnail(tiles, turns):
    data = cameras.tiled_heic(tiles, 3, cameras.coded(CAT.resize((192, 128))), turns)
    for size, side in [(100, 128), (200, 256)]:
        image = decode(data, size)
        assert min(image.size) == side
        assert looks_like(image, CAT.rotate(90 * turns, expand=True))


@pytest.mark.parametrize(
    "thumbnail", [COFFEE.resize((192, 128)), CAT.crop((96, 64, 288, 192)), ImageOps.pad(CAT, (192, 192))]
)
def test_a_stale_cropped_or_letterboxed_heic_thumbnail_is_passed_over(tiles, thumbnail):
    image = decode(cameras.tiled_heic(tiles, 3, cameras.coded(thumbnail)), 100)
    assert image.size == CAT.size
    assert looks_like(image, CAT)


def test_a_big_endian_bigtiff_is_decoded():
    tifffile.imwrite(file := io.BytesIO(), np.asarray(CAT), bigtiff=True, byteorder=">")
    assert looks_like(decode(file.getvalue(), 32), CAT)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
@pytest.mark.parametrize("depth", [8, 10, 16])
def test_jpeg_xl_is_decoded_at_any_depth(mode, depth):
    image = CAT.reduce(3).convert(mode)
    samples = np.asarray(image) if depth == 8 else np.asarray(image, np.uint16) << depth - 8
    data = imagecodecs.jpegxl_encode(samples, effort=1, bitspersample=depth, usecontainer=mode == "RGB")
    assert looks_like(decode(data, 32), image)


@pytest.mark.parametrize("size", [(64, 64), (256, 144), (600, 31), (1200, 1000)])
def test_a_jpeg_xl_past_the_limit_is_refused_by_its_header(monkeypatch, size):
    data = imagecodecs.jpegxl_encode(np.zeros(size[::-1], np.uint8), effort=1)
    monkeypatch.setattr("fuzzytagger.vision.decode.PIXEL_LIMIT", size[0] * size[1])
    assert decode(data, 2000).size == size
    monkeypatch.setattr("fuzzytagger.vision.decode.PIXEL_LIMIT", size[0] * size[1] - 1)
    with pytest.raises(PhotoError, match="megapixels"):
        decode(data, 2000)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize("packed", [False, True])
def test_a_psd_shows_its_merged_image_whatever_other_channels_it_has(mode, depth, packed):
    image = CAT.reduce(4).convert(mode)
    planes = [np.asarray(ImageOps.invert(band) if mode == "CMYK" else band) for band in image.split()]
    planes += [np.zeros_like(planes[0])] * 2
    samples = (
        np.concatenate(planes) if depth == 8 else (np.concatenate(planes) * np.uint16(256)).astype(">u2")
    )
    rows = [imagecodecs.packbits_encode(row.tobytes()) if packed else row.tobytes() for row in samples]
    number = {"L": 1, "RGB": 3, "CMYK": 4}[mode]
    header = struct.pack(">4sH6xHIIHH12xH", b"8BPS", 1, len(planes), *image.size[::-1], depth, number, packed)
    lengths = [len(row).to_bytes(2) for row in rows if packed]
    assert looks_like(decode(b"".join([header, *lengths, *rows]), 32), image)


def test_videos_and_the_rarer_formats_of_real_programs_are_decoded():
    folder = outside_data("other-files")
    for path in set(folder.iterdir()) - {folder / "SOURCE.md"}:
        assert decode(path, 224).mode == "RGB"
    assert decode(folder / "with-gps.mov", 224).size == (224, 398)


def test_200_megapixels_are_decoded():
    image = decode(saved(Image.new("L", (16320, 12240), 90), "JPEG"), 224)
    assert 224 <= image.height < 900
    assert image.getpixel((5, 5)) == (90, 90, 90)


def test_an_image_past_the_limit_is_refused_unread():
    data = saved(CAT, "PNG")
    for side in (33_000, 100_000):
        header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
        with pytest.raises(PhotoError, match="more than 1,000 megapixels"):
            decode(data[:12] + header + zlib.crc32(header).to_bytes(4) + data[33:], 224)


@pytest.mark.parametrize("data", [b"", b"text", saved(CAT, "PCX"), b"%!PS-Adobe-3.0 EPSF-3.0\n"], ids=len)
def test_what_is_no_photo_is_refused(data):
    with pytest.raises(PhotoError, match="not a kind of photo"):
        decode(data, 32)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_is_cut_off_is_refused(progressive):
    with pytest.raises(PhotoError, match="ends early"):
        decode(saved(CAT, "JPEG", progressive=progressive)[:-2000], 32)


def test_a_damaged_file_gives_an_image_or_one_line(tiles):
    files = [saved(CAT.reduce(2), format, progressive=True) for format in FORMATS]
    files += [cameras.dng(CAT, CAT), cameras.tiled_heic(tiles, 3, cameras.coded(CAT.reduce(2)))]
    chance, causes = random.Random(1), []
    for original in files:
        for _ in range(12):
            data = bytearray(original[: chance.choice([None, chance.randrange(1, len(original))])])
            data[chance.randrange(min(len(data), 1500))] = chance.randrange(256)
            try:
                assert decode(bytes(data), 16).mode == "RGB"
            except PhotoError as error:
                causes.append(error.cause)
    assert causes
    assert not any("\n" in cause for cause in causes)


def test_the_files_of_real_cameras_are_decoded():
    folder = outside_data("camera-files")
    for path in [
        *folder.glob("raw/*"),
        *folder.glob("tiff/*"),
        *folder.glob("webp/*"),
        *folder.glob("png/*"),
    ]:
        assert decode(path, 224).mode == "RGB"
    assert decode(folder / "raw/Canon-R6-pruned.CR3", 224).size == (405, 270)
    assert decode(folder / "heif/arrow.heic", 224).size == (240, 320)
