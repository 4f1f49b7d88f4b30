"""Every write passes one gate."""

import os

import pytest

from fuzzytagger.library import gate
from tests.support import edit_keywords, keywords_in, photo, tagger


def rename_cat(library):
    library.places.vocabulary.write_text("cat = moggy\n")
    return library.rescore()


@pytest.mark.parametrize("by", ["the settings", "a file", "the settings, for a folder that was named"])
def test_a_photo_that_came_under_an_exclusion_is_written_only_by_a_correction(open_library, tmp_path, by):
    path, other = photo(tmp_path / "photos" / "private" / "a.jpg"), photo(tmp_path / "photos" / "b.jpg")
    open_library().tag([path.parent, other] if by.endswith("named") else tmp_path / "photos")
    if by == "a file":
        (tmp_path / "photos" / ".taggerignore").write_text("private/")
    library, before = open_library("" if by == "a file" else 'exclude = ["private/"]'), path.read_bytes()
    assert rename_cat(library).writes.written == 1
    list(library.sync([path]))
    assert path.read_bytes() == before
    library.add("Tigger", path)
    assert "Tigger" in keywords_in(path)
    library.undo(tmp_path / "photos")
    assert keywords_in(path) == ["Tigger"]


@pytest.mark.parametrize("star", ["*", "*/*", "*/*/*", "exports/2020/*"])
@pytest.mark.parametrize("tagged_before", [False, True])
def test_a_shells_star_does_not_reach_what_the_settings_exclude(open_library, tmp_path, star, tagged_before):
    library, root = open_library('exclude = ["exports/"]'), tmp_path / "photos"
    excluded = [photo(root / "exports" / "2020" / f"{name}.jpg") for name in "ab"]
    wanted = photo(root / "trips" / "2020" / "a.jpg")
    if tagged_before:
        library.tag(root)
    library.tag(sorted(root.glob(star)))
    assert not any(map(keywords_in, excluded))
    assert keywords_in(wanted) or star.startswith("exports")


def test_patterns_that_take_folders_back_in_hold_only_from_the_folder_that_is_tagged(open_library, tmp_path):
    library = open_library('exclude = ["test*/", "2*/", "!2020/"]')
    wanted, other = photo(tmp_path / "2020" / "a.jpg"), photo(tmp_path / "2021" / "a.jpg")
    library.tag(tmp_path)
    rename_cat(library)
    assert ("moggy" in keywords_in(wanted), keywords_in(other)) == (True, [])


def test_a_held_photo_is_not_written_by_a_later_and_smaller_rescoring(library, tmp_path, monkeypatch):
    cat, coffee = photo(tmp_path / "cat.jpg"), photo(tmp_path / "coffee.jpg", "coffee")
    library.tag(tmp_path)
    before = cat.read_bytes()
    monkeypatch.setattr(gate, "WRITE_LIMIT", 1)
    library.places.vocabulary.write_text("!animal\n!cup\n")
    assert library.rescore().held == 2
    library.places.vocabulary.write_text("!animal\n!cup\ncat = moggy\n")
    assert library.rescore().held == 1
    list(library.sync([cat]))
    assert cat.read_bytes() == before
    library.add("Breakfast", coffee)
    assert "Breakfast" in keywords_in(coffee)
    library.tag(tmp_path)
    assert keywords_in(cat) == ["moggy"]


def test_a_held_photo_that_no_longer_waits_is_free_again(library, cat, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(gate, "WRITE_LIMIT", 0)
        assert rename_cat(library).held == 1
    library.places.vocabulary.write_text("")
    library.rescore()
    assert rename_cat(library).writes.written == 1


def test_a_new_vocabulary_writes_no_photo_of_another_library(open_library, cat, tmp_path):
    other, before = open_library(at=tmp_path / "other"), cat.read_bytes()
    list(other.sync([cat]))
    rename_cat(other)
    assert cat.read_bytes() == before


@pytest.mark.parametrize("corrections", [0, 3])
def test_an_undo_gives_a_photo_its_original_time(library, tmp_path, corrections):
    new_years_eve = 1_577_836_799 * 10**9 + 5000
    os.utime(path := photo(tmp_path / "a.jpg"), ns=(new_years_eve, new_years_eve))
    library.tag(path)
    for word in ("cat", "dog", "bird")[:corrections]:
        library.remove(word, path)
    assert path.stat().st_mtime_ns > new_years_eve
    library.undo(path := path.rename(tmp_path / "moved.jpg"))
    assert path.stat().st_mtime_ns == new_years_eve


def test_an_undo_keeps_the_time_of_another_programs_save(library, cat):
    edit_keywords(cat, "-Rating=3")
    saved = cat.stat().st_mtime_ns
    library.add("Tigger", cat)
    library.undo(cat)
    assert cat.stat().st_mtime_ns == saved


def test_an_undo_by_another_library_gives_the_original_time_too(open_library, library, tmp_path):
    os.utime(path := photo(tmp_path / "a.jpg"), (10**9, 10**9))
    library.tag(path)
    open_library(at=tmp_path / "other").undo(path)
    assert path.stat().st_mtime == 10**9


def test_a_dry_run_of_an_undo_names_the_photos_and_changes_nothing(library, cat):
    library.add("Tigger", cat)
    photo(cat.with_name("untagged.jpg"), "coffee")
    before = cat.read_bytes(), library.photo(cat), library.log()
    result = tagger("undo", "--dry-run", cat.parent)
    assert result.stdout == f"{cat}: would keep Tigger\n"
    assert "Would take our keywords out of 1 of 2 photos" in result.stderr
    assert (cat.read_bytes(), library.photo(cat), library.log()) == before


def test_a_dry_run_of_an_undo_makes_no_index(open_library, cat, tmp_path):
    (tmp_path / "other").mkdir()
    assert open_library(at=tmp_path / "other").undo(cat, dry_run=True).photos == 1
    assert not list((tmp_path / "other").iterdir())
