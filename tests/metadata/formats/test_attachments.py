"""What follows the image survives with the right offsets, or the photo is left alone."""

import io
import struct

import pytest
from PIL import Image

from tests.metadata import files
from tests.metadata.files import SAMPLES, VIDEO, jpeg, packet, saved, tag, words


@pytest.mark.parametrize("name", ["stereo.mpo", "ultra-hdr.jpg", "index-first.jpg"])
def test_the_index_of_images_stays_right(tmp_path, name):
    def second(data):
        with Image.open(io.BytesIO(data)) as image:
            first, other = image.mpinfo[0xB002]
            start = data.index(b"MPF\0") + 4 + other["DataOffset"]
            assert first["Size"] == start
            return data[start : start + other["Size"]]

    after = tag(saved(tmp_path, name), "dog")
    assert words(after, place="file")[-1] == "dog"
    assert second(after.path.read_bytes()) == second(SAMPLES[name])


@pytest.mark.parametrize("name", ["motion.jpg", "micro-video.jpg"])
def test_a_motion_photo_still_plays_on_android(tmp_path, name):
    data = tag(saved(tmp_path, name), "dog").path.read_bytes()
    assert b">dog<" in data
    assert data.endswith(VIDEO)
    assert f"='{len(VIDEO)}'".encode() in data
    assert data.count(b"<rdf:Description") == 1


def test_an_index_whose_images_an_editor_dropped_is_no_obstacle(tmp_path):
    second = jpeg(shade=1)
    data = files.multi_picture(second).removesuffix(second)
    assert words(tag(saved(tmp_path, "a.jpg", data), "dog"), place="file") == ["dog"]


def pointing_at_its_trailer():
    def build(offset):
        return jpeg(
            files.segment(0xE4, bytes(65000)) * 2, exif=files.exif(note=struct.pack(">II", 0, offset))
        )

    return build(len(build(0)) - 30) + bytes(100)


PNG = SAMPLES["bare.png"]
LEFT_ALONE = {
    "unknown.jpg": jpeg() + b"data of a kind that nobody has described",
    "unknown.png": PNG + b"data of a kind that nobody has described",
    "unknown.webp": SAMPLES["lossy.webp"] + b"data of a kind that nobody has described",
    "unlisted preview.jpg": jpeg() + bytes(64) + jpeg(shade=1),
    "afcp.jpg": jpeg() + bytes(64) + b"AXS!" + bytes(8),
    "sony.jpg": files.multi_picture(jpeg(shade=1), exif=files.exif(make="SONY")),
    "maker note pointer.jpg": pointing_at_its_trailer(),
    "wrong index.jpg": SAMPLES["stereo.mpo"].replace(b"\xff\xd9\xff\xd8", b"\xff\xd9\0\0\xff\xd8"),
    "half a video.jpg": SAMPLES["motion.jpg"][:-100],
    "panorama without end.jpg": jpeg()[:-2] + files.samsung(b"Panorama", b"1"),
    "stray bytes.jpg": jpeg(b"\0stray\0"),
    "broken xmp.jpg": jpeg(xmp=packet()[:-9]),
    "full xmp.jpg": jpeg(xmp=packet(f"<dc:source>{'a' * 65100}</dc:source>")),
    "signed.jpg": jpeg(files.segment(0xEB, b"JP\0\1\0\0\0\1\0\0\0\x30jumb\0\0\0\x1ejumdc2pa")),
    "signed.png": PNG[:33] + files.png_chunk(b"caBX", b"c2pa") + PNG[33:],
    "apple.png": PNG[:33] + files.png_chunk(b"iDOT", bytes(28)) + files.png(packet())[33:],
    "recipe.tif": SAMPLES["bare.tif"] + b"CANON OPTIONAL DATA\0".ljust(64, b"\0"),
    "plain tiff inside.nef": SAMPLES["bare.tif"],
    "misnamed raw.tif": SAMPLES["photo.dng"],
}


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_what_cannot_be_spliced_with_certainty_gets_a_sidecar(tmp_path, name):
    after = tag(saved(tmp_path, name, LEFT_ALONE[name]), "dog")
    assert after.path.read_bytes() == LEFT_ALONE[name]
    assert words(after, place="photo.ext.xmp") == ["dog"]
