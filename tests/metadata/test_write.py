"""What goes into which field and place."""

import hashlib
import subprocess
from dataclasses import replace

import piexif
import pytest

from fuzzytagger.errors import TaggerError
from fuzzytagger.keywords.contents import Record
from fuzzytagger.keywords.edit import Edit
from fuzzytagger.metadata.fields import check_keyword
from fuzzytagger.metadata.photo import read
from fuzzytagger.metadata.write import write
from tests.metadata import files
from tests.metadata.files import BESIDE, INSIDE, SAMPLES, bag, contents, jpeg, packet, saved, tag, undo, words
from tests.support import keywords_in, photo, program

HIERARCHY = "lr:hierarchicalSubject"


@pytest.mark.parametrize("name", SAMPLES)
def test_a_write_reads_back_and_is_not_repeated(tmp_path, name):
    before = read(saved(tmp_path, name))
    edit = files.edit_for(before, "animal", "animal|dog", add=["Rex"], remove=["cat"])
    after = write(before, edit, mode="file", sidecar="photo.ext.xmp")
    place = "file" if name in INSIDE else "photo.ext.xmp"
    assert after == read(before.path)
    assert after.records.keys() == {place}
    assert after.records[place]._replace(fields=()) == Record(
        "library", ("animal", "dog"), ("cat",), ("Rex",)
    )
    assert words(after, place=place)[-3:] == ["Rex", "animal", "dog"]
    assert words(after, HIERARCHY)[-3:] == ["Rex", "Auto tags|animal", "Auto tags|animal|dog"]
    assert (after.fingerprint, after.taken) == (before.fingerprint, before.taken)
    assert write(after, edit, mode="file", sidecar="photo.ext.xmp") is after
    assert (before.path.read_bytes() == SAMPLES[name]) == (name in BESIDE)


@pytest.mark.parametrize(
    "name", ["bare.jpg", "edited.jpg", "magick.png", "lossy.webp", "edited.tif", "photo.dng"]
)
def test_a_hundred_rewrites_leave_the_same_bytes_as_one(tmp_path, name):
    path = saved(tmp_path, name)
    tag(path, "dog")
    once = contents(tmp_path)
    for count in range(99):
        tag(path, *(f"word {count} {index}" for index in range(1 + count % 4)))
    tag(path, "dog")
    assert contents(tmp_path) == once


def test_keywords_that_differ_between_fields_all_stay_as_spelled(tmp_path):
    embedded = packet(bag("dc:subject", "Dog", "beach"), bag("digiKam:TagsList", "Places/Bern"))
    data = jpeg(exif=files.exif("Oma; Opa"), xmp=embedded, photoshop=files.resources(files.iptc(b"BEACH")))
    saved(tmp_path, "a.xmp", packet(bag("dc:subject", "Sommer")))
    after = tag(saved(tmp_path, "a.jpg", data), "dog", "sea")
    assert words(after, place="file") == ["Dog", "beach", "sea"]
    assert words(after, "digiKam:TagsList") == ["Places|Bern", "Auto tags|dog", "Auto tags|sea"]
    assert words(after, "iptc") == ["BEACH", "dog", "sea"]
    assert words(after, "xp") == ["Oma", "Opa", "dog", "sea"]
    assert words(after, place="photo.xmp") == ["Sommer", "dog", "sea"]
    # darktable reads nothing else once this field exists.
    seeded = ["Dog", "beach", "Places|Bern", "Oma", "Opa", "Sommer", "Auto tags|dog", "Auto tags|sea"]
    assert words(after, HIERARCHY, "file") == words(after, HIERARCHY, "photo.xmp") == seeded


def test_a_private_keyword_goes_to_the_sidecar_alone(tmp_path):
    saved(tmp_path, "bare.xmp", packet(bag("dc:subject", "Secret")))
    before = read(saved(tmp_path, "bare.jpg"))
    edit = replace(files.edit_for(before, "dog", add=["Secret"]), private=frozenset({"secret"}))
    after = write(before, edit, mode="file", sidecar="photo.xmp")
    assert (words(after, place="file"), words(after, place="photo.xmp")) == (["dog"], ["Secret", "dog"])
    assert b"Secret" not in after.path.read_bytes()


def test_awkward_keywords_stay_whole_or_are_left_out_of_a_field(tmp_path):
    awkward = ["Smith, Anna", "AC/DC", "R&D", "<3", "red_fox", "glasses", "東京", "a;b", "]]>", "long" * 20]
    data = jpeg(xmp=packet(bag("digiKam:TagsList", "x")), photoshop=files.resources(files.iptc(b"x")))
    after = tag(saved(tmp_path, "a.jpg", data), add=awkward)
    assert keywords_in(after.path) == words(after) == words(after, HIERARCHY) == ["x", *awkward]
    for field, left_out in ("xp", {"a;b"}), ("digiKam:TagsList", {"AC/DC"}), ("iptc", {"東京", "long" * 20}):
        assert words(after, field) == ["x", *(word for word in awkward if word not in left_out)]


def test_a_bar_in_a_flat_field_is_a_path_that_stays_as_it_stands(tmp_path):
    after = tag(saved(tmp_path, "a.jpg", jpeg(xmp=packet(bag("dc:subject", "Places|Bern")))), "dog")
    assert after.fields[0].keywords == (("Places", "Bern"), ("dog",))
    assert words(after, HIERARCHY) == ["Places|Bern", "Auto tags|dog"]


def test_a_slash_in_a_flat_keyword_is_no_path(tmp_path):
    embedded = packet(bag("dc:subject", "AC/DC"), bag("MicrosoftPhoto:LastKeywordXMP", "AC/DC", "a/b"))
    before = read(saved(tmp_path, "a.jpg", jpeg(xmp=embedded)))
    assert words(before, "MicrosoftPhoto:LastKeywordXMP") == ["AC/DC", "a|b"]


@pytest.mark.parametrize(("encoding", "declared"), [("latin-1", False), ("utf-8", False), ("utf-8", True)])
def test_iptc_keeps_its_character_set(tmp_path, encoding, declared):
    records = files.iptc("Zürich".encode(encoding), utf8=declared)
    after = tag(saved(tmp_path, "a.jpg", jpeg(photoshop=files.resources(records))), "café")
    assert words(after, "iptc") == ["Zürich", "café"]
    expected = files.iptc("Zürich".encode(encoding), "café".encode(encoding), utf8=declared)
    assert files.resources(expected) in after.path.read_bytes()


def test_an_iptc_digest_that_was_out_of_date_stays_so(tmp_path):
    stale = hashlib.md5(b"earlier").digest()
    after = tag(saved(tmp_path, "a.jpg", jpeg(photoshop=files.resources(files.iptc(b"a"), stale))), "dog")
    assert files.resources(files.iptc(b"a", b"dog"), stale) in after.path.read_bytes()


def test_a_removed_word_leaves_every_field(tmp_path):
    path = saved(tmp_path, "edited.jpg")
    saved(tmp_path, "edited.jpg.xmp", packet(bag(HIERARCHY, "Trips|HOLIDAY", "Holiday|2023")))
    after = tag(path, "dog", remove=["holiday"])
    assert {keyword[-1] for field in after.fields for keyword in field.keywords} == {"dog", "2023"}


def test_a_word_that_is_added_back_returns_to_its_path(tmp_path):
    before = tag(saved(tmp_path, "edited.jpg"), "dog")
    edit = replace(files.edit_for(before, "dog", add=["Bern"]), keep=(("Holiday",), ("Places", "Bern")))
    after = write(before, edit, mode="file", sidecar="photo.xmp")
    assert (words(after)[-1], words(after, HIERARCHY)[-1]) == ("Bern", "Places|Bern")


def test_predictions_that_only_a_places_own_record_remembers_are_replaced(tmp_path):
    before = tag(saved(tmp_path, "edited.jpg"), "cat", "holiday")
    edit = replace(files.edit_for(before, "dog"), remove=frozenset(), keep=(("Holiday",),))
    assert words(write(before, edit, mode="file", sidecar="photo.xmp")) == ["Holiday", "dog"]


@pytest.mark.parametrize("name", ["bare.jpg", "photo.avif"])
def test_a_photo_with_nothing_to_say_is_not_written(tmp_path, name):
    before = read(saved(tmp_path, name))
    edit = Edit((), (), frozenset(), (), Record("library", (), (), ()))
    assert write(before, edit, mode="file", sidecar="photo.xmp") is before


def test_windows_keywords_are_added_without_moving_a_byte_of_the_exif(tmp_path):
    after = tag(saved(tmp_path, "camera.jpg"), "dog", "東京").path
    assert files.exif()[14:] in after.read_bytes()
    written = piexif.load(str(after))["0th"][piexif.ImageIFD.XPKeywords]
    assert bytes(written).decode("utf-16-le") == "dog;東京\0"


def test_a_full_exif_segment_is_left_alone_and_the_xmp_still_written(tmp_path):
    block = files.exif(note=bytes(65400))
    after = tag(saved(tmp_path, "a.jpg", jpeg(exif=block)), "dog")
    assert (words(after, place="file"), words(after, "xp")) == (["dog"], [])
    assert block in after.path.read_bytes()


def test_a_nearly_full_exif_segment_still_loses_stale_words(tmp_path):
    path = saved(tmp_path, "a.jpg", jpeg(exif=files.exif(note=bytes(65200))))
    assert words(tag(path, "cat", "dog"), "xp") == ["cat", "dog"]
    assert words(tag(path, "dog", "long" * 50), "xp") == ["dog"]


def test_padding_gives_way_before_a_sidecar_is_needed(tmp_path):
    padded = (packet() + b'<?xpacket end="w"?>').replace(b"<?", b" " * 65200 + b"<?")
    assert tag(saved(tmp_path, "a.jpg", jpeg(xmp=padded)), "dog").places == ("file",)


@pytest.mark.parametrize("style", ["photo.ext.xmp", "photo.xmp"])
def test_in_sidecar_mode_the_photo_is_never_written(tmp_path, style):
    after = tag(saved(tmp_path, "edited.jpg"), "dog", mode="sidecar", sidecar=style)
    assert after.path.read_bytes() == SAMPLES["edited.jpg"]
    assert words(after, place=style) == ["Holiday", "dog"]
    assert set(contents(tmp_path)) == {"edited.jpg", style.replace("photo", "edited").replace("ext", "jpg")}


@pytest.mark.parametrize("style", ["photo.ext.xmp", "photo.xmp"])
def test_a_raw_and_its_jpeg_keep_their_own_keywords(tmp_path, style):
    named = {"IMG_1.JPG": "bare.jpg", "IMG_1.CR2": "photo.dng"}
    paths = [saved(tmp_path / folder, name, SAMPLES[named[name]]) for folder in "ab" for name in named]
    for index, path in enumerate(paths):
        tag(path, f"word {index}", mode="sidecar", sidecar=style)
    assert [words(read(path)) for path in paths] == [[f"word {index}"] for index in range(4)]


def test_darktable_reads_our_keywords_and_we_read_what_it_writes(tmp_path):
    path = photo(tmp_path / "a.jpg", xmp=packet(bag("dc:subject", "Holiday")))
    tag(path, "animal", "animal|cat")
    settings = ["--configdir", tmp_path / "config", "--cachedir", tmp_path / "cache", "--disable-opencl"]
    command = [program("darktable-cli"), path, tmp_path / "b.jpg", "--width", "64", "--core", *settings]
    subprocess.run(command, check=True, capture_output=True)
    exported = read(tmp_path / "b.jpg")
    assert words(exported) == ["Auto tags", "Holiday", "animal", "cat"]  # it lists every level
    edit = Edit((), (), frozenset({"animal", "cat"}), (("Holiday",),), None)
    assert words(write(exported, edit, mode="file", sidecar="photo.xmp")) == ["Holiday"]
    assert words(undo(path)) == ["Holiday"]


@pytest.mark.parametrize(
    "word", ["", " ", " a", "a\nb", "a\0", "\udcff", "a|b", "auto TAGS", "Auto tags/a", "a" * 257]
)
def test_a_word_that_cannot_be_stored_is_refused_with_the_reason(word):
    with pytest.raises(TaggerError, match=r"can't be a keyword: \S"):
        check_keyword(word)
