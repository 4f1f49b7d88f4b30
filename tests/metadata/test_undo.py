import html
import os

import pytest

from fuzzytagger.metadata.photo import is_only_ours
from fuzzytagger.metadata.write import Unfinished
from tests.metadata.files import SAMPLES, bag, contents, jpeg, packet, saved, tag, tiff, undo, words


@pytest.mark.parametrize("mode", ["file", "sidecar"])
def test_an_undo_gives_back_every_byte_and_no_sidecar(tmp_path, mode):
    # ImageMagick's compressed profiles come back with the same content, but compressed by us.
    samples = {name: data for name, data in SAMPLES.items() if name != "magick.png"}
    for name in samples:
        path = saved(tmp_path, name)
        tag(path, "cat", mode=mode)
        tag(path, "animal", "animal|dog", mode=mode, remove=["cat"])
        after = undo(path, mode)
        assert (after.records, after.places) == ({}, ("file",))
    assert contents(tmp_path) == samples


def test_an_undo_of_an_untagged_photo_writes_nothing(tmp_path):
    path = saved(tmp_path, "edited.jpg")
    before = path.stat()
    undo(path)
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize(("name", "place"), [("camera.jpg", "file"), ("photo.dng", "photo.ext.xmp")])
def test_a_word_that_the_owner_added_stays_where_photo_programs_read_it(tmp_path, name, place):
    after = undo(tag(saved(tmp_path, name), "dog", add=["Rex"]).path)
    assert [(field.place, field.name, field.keywords) for field in after.fields] == [
        (place, "dc:subject", (("Rex",),)),
        (place, "lr:hierarchicalSubject", (("Rex",),)),
    ]


def test_our_copy_of_a_keyword_stays_once_the_original_is_gone(tmp_path):
    sidecar = saved(tmp_path, "bare.xmp", packet(bag("dc:subject", "Holiday")))
    path = tag(saved(tmp_path, "bare.jpg"), "dog").path
    sidecar.unlink()
    assert [(field.name, field.keywords) for field in undo(path).fields] == [("dc:subject", (("Holiday",),))]


def test_a_path_that_the_owner_put_in_our_field_stays(tmp_path):
    path = tag(saved(tmp_path, "photo.dng"), "dog").path
    sidecar = tmp_path / "photo.dng.xmp"
    sidecar.write_bytes(sidecar.read_bytes().replace(b"Auto tags|dog", b"Places|Bern"))
    assert words(undo(path), "lr:hierarchicalSubject") == ["Places|Bern"]


def test_a_sidecar_of_ours_that_another_program_has_added_to_stays(tmp_path):
    path = tag(saved(tmp_path, "photo.dng"), "dog").path
    sidecar = tmp_path / "photo.dng.xmp"
    rated = b'about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="5"'
    sidecar.write_bytes(sidecar.read_bytes().replace(b'about=""', rated))
    assert undo(path).fields == ()
    assert rated in sidecar.read_bytes()


def test_an_undo_in_sidecar_mode_cleans_a_photo_that_was_written_before(tmp_path):
    path = tag(saved(tmp_path, "edited.jpg"), "cat").path
    tag(path, "dog", mode="sidecar")
    undo(path, "sidecar")
    assert contents(tmp_path) == {"edited.jpg": SAMPLES["edited.jpg"]}


def test_the_copies_that_other_programs_made_of_our_words_go_too(tmp_path):
    ours = '<Category Assigned="0">Auto tags<Category Assigned="1">dog</Category></Category>'
    categories = f'<Categories>{ours}<Category Assigned="1">Bern</Category></Categories>'
    embedded = packet(
        bag("dc:subject", "Auto tags", "Auto tags/dog", "Bern"),
        bag("digiKam:TagsList", "Auto tags/dog", "Bern"),
        f"<acdsee:categories>{html.escape(categories)}</acdsee:categories>",
    )
    data = undo(saved(tmp_path, "a.jpg", jpeg(xmp=embedded))).path.read_bytes()
    assert (data.count(b"Auto tags"), data.count(b"Bern")) == (0, 3)


def test_keywords_that_cannot_be_taken_out_are_a_failure_and_the_sidecar_is_cleaned(tmp_path):
    path = tag(saved(tmp_path, "bare.jpg"), "dog").path
    os.link(path, tmp_path / "link.jpg")
    assert len(tag(path, "cat").places) == 2
    with pytest.raises(Unfinished, match="stay in the photo itself: it has hard links") as failure:
        undo(path)
    assert (failure.value.photo.places, words(failure.value.photo)) == (("file",), ["dog"])


def test_a_new_sidecar_has_the_photos_keyword_fields_and_is_still_only_ours(tmp_path):
    data = tiff({50706: b"\1\4\0\0", 700: packet(bag("digiKam:TagsList", "Places/Bern"))})
    path = saved(tmp_path, "a.dng", data)
    tag(path, "cat")
    after = tag(path, "animal|dog")
    assert words(after, "digiKam:TagsList", "photo.ext.xmp") == ["Places|Bern", "Auto tags|animal|dog"]
    assert is_only_ours(tmp_path / "a.dng.xmp")
    undo(path)
    assert contents(tmp_path) == {"a.dng": data}


def test_a_sidecar_to_which_another_program_added_a_keyword_field_is_not_only_ours(tmp_path):
    tag(saved(tmp_path, "photo.dng"), "dog")
    sidecar = tmp_path / "photo.dng.xmp"
    added = b'about="" xmlns:digiKam="http://www.digikam.org/ns/1.0/" digiKam:TagsList="Bern"'
    sidecar.write_bytes(sidecar.read_bytes().replace(b'about=""', added))
    assert not is_only_ours(sidecar)
