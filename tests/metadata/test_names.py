import pytest

from fuzzytagger.metadata.names import draft_name, is_draft, sidecar_names, stamp
from tests.metadata.files import saved, tag


@pytest.mark.parametrize(
    ("name", "siblings", "expected"),
    [
        ("a.jpg", "a.jpg.xmp a.xmp", ["a.jpg.xmp", "a.xmp"]),
        ("a.JPG", "a.XMP", ["a.XMP"]),
        ("a.JPG", "a.CR2 a.xmp", []),
        ("a.CR2", "a.JPG a.dng a.xmp", ["a.xmp"]),
        ("a.jpg", "a.HEIC a.xmp", []),
        ("a.webp", "a.jxl a.psd a.gif a.bmp a.MOV a.xmp", ["a.xmp"]),
        ("a.MOV", "a.HEIC a.xmp a.MOV.xmp", ["a.MOV.xmp"]),
        ("a.mp4", "a.xmp", ["a.xmp"]),
        ("a.CR2.jpg", "a.CR2 a.CR2.xmp", []),
        ("2023.06.14.jpg", "2023.06.14.xmp 2023.xmp", ["2023.06.14.xmp"]),
    ],
)
def test_each_sidecar_has_one_owner(name, siblings, expected):
    assert sidecar_names(name, {name, *siblings.split()}) == expected


def test_the_stamp_follows_the_photo_and_its_sidecar(tmp_path):
    path = saved(tmp_path, "photo.dng")
    alone = stamp(path)
    photo = tag(path, "dog")
    assert alone != photo.stamp == stamp(path)
    (tmp_path / "photo.dng.xmp").write_text("changed")
    assert stamp(path) != photo.stamp


def test_only_our_own_drafts_count_as_drafts():
    assert is_draft(draft_name())
    assert not is_draft(".fuzzytagger-notes.tmp")
    assert not is_draft(f"{draft_name()}.jpg")
