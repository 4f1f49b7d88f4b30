"""An undo that meets trouble, and what follows one."""

import os

import pytest

from tests.support import edit_keywords, keywords_in, photo, words_by


def test_an_undo_that_cannot_reach_the_photo_fails_and_stays_pending(library, cat, tmp_path):
    os.link(cat, tmp_path / "link")
    for _ in range(2):
        (error,) = library.undo(cat).errors
        assert "hard links" in error
        assert library.photo(cat).pending
    (tmp_path / "link").unlink()
    list(library.sync([cat]))
    assert not keywords_in(cat)


@pytest.mark.parametrize(("settings", "holder"), [("", "a.jpg"), ('write = "sidecar"', "a.jpg.xmp")])
def test_words_added_after_an_undo_are_written_without_ours(open_library, tmp_path, settings, holder):
    library, path = open_library(settings), photo(tmp_path / "a.jpg")
    library.tag(path)
    library.undo(path)
    library.add("Tigger", path)
    library.add("holiday", path)
    assert keywords_in(tmp_path / holder) == ["Tigger", "holiday"]
    library.undo(path)
    assert keywords_in(tmp_path / holder) == ["Tigger", "holiday"]
    assert b"fuzzytagger" not in (tmp_path / holder).read_bytes()


@pytest.mark.parametrize("linked", [False, True])
def test_an_undo_keeps_an_added_word_whose_only_copy_is_in_our_sidecar(open_library, tmp_path, linked):
    library, path = open_library("" if linked else 'write = "sidecar"'), photo(tmp_path / "a.jpg")
    edit_keywords(path, "-XMP-dc:Subject=holiday")
    original = path.read_bytes()
    if linked:
        os.link(path, tmp_path / "link")
    library.tag(path)
    library.remove("holiday", path)
    library.add("Tigger", path)
    assert not library.undo(path).errors
    assert path.read_bytes() == original
    assert keywords_in(tmp_path / "a.jpg.xmp") == ["Tigger"]
    assert words_by("owner", library.photo(path)) == {"Tigger"}


def test_an_undo_keeps_the_owners_word_that_is_a_parent_of_ours(open_library, library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    edit_keywords(path, "-XMP-dc:Subject=Animal", "-XMP-lr:HierarchicalSubject=Places|Paris")
    library.tag(path)
    rebuilt = open_library(at=tmp_path / "rebuilt")
    rebuilt.tag(path)
    assert words_by("owner", rebuilt.photo(path)) == {"Animal", "Paris"}
    rebuilt.undo(path)
    assert keywords_in(path) == ["Animal"]
