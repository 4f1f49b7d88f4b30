"""What the owner erased stays erased."""

import os
import shutil

import pytest

from tests.support import TREE, edit_keywords, keywords_in, photo, spells, synced, tagger, words_by

EVERYWHERE = ["-XMP-dc:Subject=Anna", f"-{TREE}=People|Anna", "-IPTC:Keywords=Anna", "-XPKeywords=Anna"]


@pytest.fixture
def anna(library, tmp_path):
    edit_keywords(path := photo(tmp_path / "photos" / "a.jpg"), *EVERYWHERE)
    library.tag(path.parent)
    return path


def test_a_name_deleted_in_another_program_is_in_neither_the_photo_nor_a_stripped_copy(library, anna):
    edit_keywords(anna, "-XMP-dc:Subject-=Anna")
    assert synced(library, anna).rejected == ("Anna",)
    edit_keywords(shared := shutil.copy(anna, anna.with_name("to share.jpg")), "-all=")
    assert synced(library, shared).rejected == ("Anna",)
    assert "cat" in keywords_in(shared)
    assert not spells(anna, "Anna")
    assert not spells(shared, "Anna")


@pytest.mark.parametrize("suffix", [".jpg", ".tif", ".png", ".webp"])
def test_a_removed_name_leaves_the_old_values_that_we_keep_for_an_undo(library, tmp_path, suffix):
    categories = '<Categories><Category Assigned="1">Anna</Category></Categories>'
    changes = [change for change in EVERYWHERE if suffix in (".jpg", ".tif") or "IPTC" not in change]
    edit_keywords(path := photo(tmp_path / f"a{suffix}"), *changes, f"-XMP-acdsee:Categories={categories}")
    library.tag(path)
    assert not library.remove("Anna", path).errors
    assert not spells(path, "Anna")
    assert not library.undo(path).errors
    assert not spells(path, "Anna")


def test_our_record_spells_a_rejected_word_of_the_vocabulary_but_no_name_that_looks_like_one(
    library, tmp_path
):
    edit_keywords(path := photo(tmp_path / "a.jpg"), f"-{TREE}=People|Rose")
    for word in ("Rose", "cat", "Anna"):
        library.remove(word, path)
    assert keywords_in(path, "XMP-fuzzytagger:Rejected") == ["cat"]
    assert len(keywords_in(path, "XMP-fuzzytagger:Erased")) == 2


def test_an_index_that_was_rebuilt_knows_an_erased_name_by_its_digest(open_library, library, anna, home):
    backup = anna.read_bytes()
    library.remove("Anna", anna)
    shutil.rmtree(home / "index")
    rebuilt = open_library()
    rebuilt.tag(anna)
    assert [found.path for found in rebuilt.search("rejected:ANNA")] == [anna]
    anna.write_bytes(backup)
    assert synced(rebuilt, anna).rejected == ("Anna",)
    assert not spells(anna, "Anna")
    rebuilt.add("Anna", anna)
    assert not keywords_in(anna, "XMP-fuzzytagger:Erased")


@pytest.mark.parametrize("restored", ["tagged", "untagged"])
def test_a_restored_backup_does_not_bring_an_erased_name_back(library, tmp_path, restored):
    edit_keywords(path := photo(tmp_path / "a.jpg"), *EVERYWHERE)
    backups = {"untagged": path.read_bytes()}
    library.tag(path)
    backups["tagged"] = path.read_bytes()
    library.remove("Anna", path)
    path.write_bytes(backups[restored])
    assert synced(library, path).rejected == ("Anna",)
    assert not spells(path, "Anna")


def test_a_catalogue_that_never_heard_of_a_removal_does_not_bring_the_name_back(library, anna):
    library.remove("Anna", anna)
    for rating in (1, 2):
        edit_keywords(anna, f"-Rating={rating}", "-XMP-dc:Subject+=Anna", f"-{TREE}+=People|Anna")
        found = synced(library, anna)
        assert (words_by("owner", found), found.unsure) == (set(), ("Anna",))
        assert not spells(anna, "Anna")


@pytest.mark.parametrize("lost_by", ["a removal", "a stripping"])
def test_a_name_that_is_all_that_a_save_adds_was_typed_again(library, anna, lost_by):
    library.remove("Anna", anna) if lost_by == "a removal" else edit_keywords(anna, "-all=")
    library.tag(anna)
    edit_keywords(anna, "-XMP-xmp:MetadataDate=now", "-XMP-dc:Subject+=Anna", f"-{TREE}+=People|Anna")
    assert words_by("owner", synced(library, anna)) == {"Anna"}


def test_a_removed_word_leaves_the_copies_that_programs_keep_or_is_named(library, tmp_path):
    copies = ["XMP-lr:WeightedFlatSubject", "XMP-acdsee:Keywords", "XMP-expressionmedia:CatalogSets"]
    path = photo(tmp_path / "a.jpg")
    edit_keywords(path, *(f"-{field}={word}" for field in ("Subject", *copies) for word in ("Anna", "Ben")))
    assert not library.remove("Anna", path).notes
    assert not spells(path, "Anna")
    assert [keywords_in(path, field) for field in copies] == [["Ben"]] * 3
    edit_keywords(path, "-XMP-mwg-kw:HierarchicalKeywords1=Ben")
    (note,) = library.remove("Ben", path).notes
    assert "can't rewrite" in note


def test_a_name_deleted_elsewhere_that_we_may_not_take_out_of_the_photo_is_reported(open_library, tmp_path):
    library, path = open_library('write = "sidecar"'), photo(tmp_path / "a.jpg")
    edit_keywords(path, *EVERYWHERE)
    library.tag(path)
    edit_keywords(path, "-XMP-dc:Subject-=Anna")
    (error,) = library.tag(path).errors
    assert "“Anna” stays in the photo itself" in error


def test_erasing_a_name_from_an_undone_photo_moves_its_time_so_that_backups_follow(library, anna):
    library.undo(anna)
    before = anna.stat().st_mtime_ns
    library.remove("Anna", anna)
    assert anna.stat().st_mtime_ns > before


def test_a_name_that_is_typed_again_where_it_was_deleted_is_the_owners(library, anna):
    edit_keywords(anna, "-XMP-dc:Subject-=Anna", f"-{TREE}-=People|Anna")
    synced(library, anna)
    edit_keywords(anna, "-XMP-dc:Subject+=Anna", f"-{TREE}+=People|Anna")
    assert words_by("owner", synced(library, anna)) == {"Anna"}


def test_a_caption_or_a_face_that_still_holds_the_name_is_named_and_kept(library, anna):
    edit_keywords(anna, "-XMP-dc:Description=Anna and her cat", "-XMP-iptcExt:PersonInImage=Anna")
    result = tagger("remove", "Anna", anna)
    assert result.returncode == 0
    assert f"{anna}: “Anna” is still in its caption and its face region" in result.stderr
    assert keywords_in(anna, "XMP-dc:Description") == ["Anna and her cat"]


@pytest.mark.parametrize("word", ["Anna", "cat"])
def test_a_removal_from_a_photo_that_has_gained_a_hard_link_fails_and_stays_pending(
    library, anna, tmp_path, word
):
    os.link(anna, tmp_path / "link")
    for _ in range(2):
        (error,) = library.remove(word, anna).errors
        assert f"“{word}” stays in the photo itself: it has hard links" in error
        assert [found.path for found in library.search("is:pending")] == [anna]
    (tmp_path / "link").unlink()
    assert not synced(library, anna).pending
    assert word not in keywords_in(anna)


@pytest.mark.parametrize("write", ["sidecar", "none"])
def test_a_removal_fails_where_the_settings_keep_us_out_of_the_photo(open_library, anna, write):
    before, library = anna.read_bytes(), open_library(f'write = "{write}"')
    result = tagger("remove", "Anna", anna)
    assert (result.returncode, anna.read_bytes()) == (1, before)
    assert f'the setting write = "{write}"' in result.stderr
    assert "from 0 photos" in result.stderr
    assert library.photo(anna).pending
    open_library('write = "file"').tag(anna.parent)
    assert not spells(anna, "Anna")


def test_an_addition_that_cannot_be_written_fails_every_time(cat):
    cat.chmod(0o444)
    assert [tagger("add", "Tigger", cat).returncode for _ in range(2)] == [1, 1]


def test_withdrawing_the_removal_of_a_word_that_came_with_the_photo_brings_it_back(library, anna):
    for correct in (library.remove, library.add):
        correct("Anna", anna)
        library.withdraw("Anna", anna)
        assert "People|Anna" in keywords_in(anna, TREE)
        assert not library.photo(anna).taught
