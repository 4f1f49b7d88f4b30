"""What the files of one shot share."""

import struct

import pytest

from fuzzytagger.metadata.photo import read
from tests.metadata import files
from tests.metadata.files import box, exif, jpeg, packet, saved, tag
from tests.metadata.videos import VIDEOS, with_user_data
from tests.support import exiftool, outside_data


def exposure(folder, name, data=None):
    return read(saved(folder, name, data)).exposure


def test_a_raw_and_its_jpeg_agree(tmp_path):
    still = jpeg(exif=exif(model="Canon PowerShot G2  "))
    raws = {"a.raf": files.raf(jpeg(exif=exif(model="Canon PowerShot G2"))), "a.crw": files.crw()}
    shared = exposure(tmp_path, "a.jpg", still)
    assert {exposure(tmp_path, name, data) for name, data in raws.items()} == {shared} != {""}
    assert exposure(tmp_path, "b.jpg", still.replace(b"09:30:00", b"09:30:01")) != shared
    assert exposure(tmp_path, "c.jpg", still.replace(b"G2", b"G3")) != shared


@pytest.mark.parametrize("name", ["RAW_NIKON_D1.NEF", "Canon-R6-pruned.CR3", "FujiFilm.raf", "CRW.CRW"])
def test_a_real_raw_agrees_with_a_jpeg_that_has_its_tags(tmp_path, name):
    raw, still = outside_data("camera-files") / "raw" / name, saved(tmp_path, "bare.jpg")
    exiftool(
        "-overwrite_original",
        "-tagsFromFile",
        raw,
        "-EXIF:Model<Model",
        "-EXIF:DateTimeOriginal<DateTimeOriginal",
        still,
    )
    assert read(raw).exposure == read(still).exposure != ""


def test_a_live_photos_still_and_video_agree(tmp_path):
    note = b"Apple iOS\0\0\1MM" + struct.pack(">HHHIII", 1, 0x11, 2, 10, 32, 0) + b"0A1B-2C3D\0"
    still = saved(tmp_path, "a.jpg", jpeg(exif=exif(make="Apple", model="iPhone 11", note=note)))
    assert tag(still, "dog").exposure == exposure(tmp_path, "a.mov", VIDEOS["iphone.mov"]) == "0A1B-2C3D"


def test_a_real_live_photos_still_and_video_agree():
    folder = outside_data("other-files")
    identifier = exiftool("-s3", "-ContentIdentifier", folder / "IMG_7943_HEVC.MOV").strip()
    assert [read(path).exposure for path in folder.glob("IMG_7943*")] == [identifier] * 2


def test_it_is_empty_without_a_model_or_a_date_and_for_an_ordinary_video(tmp_path):
    unset_clock = jpeg(exif=exif(model="R6")).replace(b"2023:06:14", b"0000:00:00")
    video = with_user_data(box(b"CNTH", box(b"CNDA", jpeg(exif=exif(model="R6")))))
    samples = {"a.jpg": jpeg(exif=exif()), "b.jpg": unset_clock, "c.mov": video}
    assert {exposure(tmp_path, name, data) for name, data in samples.items()} == {""}


def test_a_date_corrected_in_a_sidecar_does_not_change_it(tmp_path):
    path = saved(tmp_path, "a.jpg", jpeg(exif=exif(model="R6")))
    before = read(path).exposure
    saved(tmp_path, "a.xmp", packet(attributes="exif:DateTimeOriginal='1999-12-31T23:59'"))
    assert read(path).exposure == before
