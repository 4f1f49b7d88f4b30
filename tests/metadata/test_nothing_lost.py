"""Whole folders before and after, as exiftool sees them."""

import json

from fuzzytagger.formats import PHOTO_SUFFIXES
from fuzzytagger.metadata.photo import read
from tests.metadata.comparison import copy_of_camera_files, differences, snapshot
from tests.metadata.files import BESIDE, INSIDE, SAMPLES, saved, tag, undo, words
from tests.support import exiftool


def photos_in(folder):
    return [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in PHOTO_SUFFIXES]


def every_byte(folder):
    return {path: hash(path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


def holding(files, tag, word):
    return {name for name, tags in files.items() if any(key == tag and word in value for key, value in tags)}


def test_camera_files_lose_nothing_and_an_undo_restores_every_byte(tmp_path):
    folder = copy_of_camera_files(tmp_path / "photos")
    before, original = snapshot(folder), every_byte(folder)
    for path in photos_in(folder):
        tag(path, "creature", "creature|zébu")
    after = snapshot(folder)
    assert differences(before, after) == []
    jpegs = [name for name in before if name.startswith("jpeg")]
    inside = [name for name in jpegs if read(folder / name).records.keys() == {"file"}]
    assert len(inside) >= 0.95 * len(jpegs)
    assert holding(after, "XMP-fuzzytagger:Predicted", "zébu") >= set(inside)
    for path in photos_in(folder):
        undo(path)
    assert every_byte(folder) == original


def test_built_files_lose_nothing_and_exiftool_reads_their_keywords(tmp_path):
    paths = [saved(tmp_path, name) for name in SAMPLES]
    before = snapshot(tmp_path)
    for path in paths:
        tag(path, "animal", "animal|zébu")
    after = snapshot(tmp_path)
    assert differences(before, after) == []
    written = {*INSIDE, *(f"{name}.xmp" for name in BESIDE)}
    assert holding(after, "XMP-dc:Subject", "zébu") == written
    assert holding(after, "XMP-lr:HierarchicalSubject", "Auto tags|animal|zébu") == written
    assert holding(after, "IPTC:Keywords", "zébu") == {"edited.jpg", "magick.png", "edited.tif"}
    jpegs = {name for name in INSIDE if name.endswith((".jpg", ".mpo"))}
    assert holding(after, "IFD0:XPKeywords", "zébu") == jpegs | {"edited.png", "edited.webp"}


def test_the_comparison_notices_a_lost_tag_keyword_or_trailer(tmp_path):
    edited = saved(tmp_path, "edited.jpg")
    camera, padded = saved(tmp_path, "camera.jpg"), saved(tmp_path, "padded.jpg")
    before = snapshot(tmp_path)
    camera.write_bytes(SAMPLES["camera.jpg"].replace(b"Acme", b"Acne"))
    padded.write_bytes(SAMPLES["padded.jpg"][:-1])
    tag(edited, "dog", remove=["Holiday"])
    found = "\n".join(differences(before, snapshot(tmp_path)))
    assert "camera.jpg: lost IFD0:Make = Acme" in found
    assert "edited.jpg: lost IPTC:Keywords = Holiday" in found
    assert "padded.jpg: lost image data" in found


def test_exiftool_can_edit_what_we_wrote_without_changing_its_fingerprint(tmp_path):
    # It writes no BigTIFF, leaves an index of images wrong when it changes a segment after it, and adds a
    # second packet beside ImageMagick's.
    names = sorted({*INSIDE, "photo.avif", "photo.dng"} - {"big.tif", "index-first.jpg", "magick.png"})
    before = {name: tag(saved(tmp_path, name), "dog") for name in names}
    change = ["-XMP-dc:Subject+=Rex", "-Artist=" + "A" * 300, "-IPTC:City=Basel"]
    exiftool("-m", "-overwrite_original", *change, *(tmp_path / name for name in names))
    for name, old in before.items():
        new = read(tmp_path / name)
        assert (new.fingerprint, new.records) == (old.fingerprint, old.records), name
        assert "Rex" in words(new), name
        assert set(words(undo(tmp_path / name))) - {"Holiday"} == {"Rex"}, name
    left = exiftool("-json", "-XMP-fuzzytagger:all", "-HierarchicalSubject", "-ext", "*", tmp_path)
    assert {tag for tags in json.loads(left) for tag in tags} == {"SourceFile"}
