"""A save may be stale, a restored backup or a stripping. Doubt does nothing lasting."""

import os
import shutil
import subprocess

import pytest

from tests.support import TREE, edit_keywords, keywords_in, photo, program, spells, synced, words_by


def catalogue_of(path):
    """What a program that read the photo now would write at a later save."""
    return [f"-{field}={text}" for field in ("XMP-dc:Subject", TREE) for text in keywords_in(path, field)]


@pytest.mark.parametrize(
    "stripping", [["-all="], ["-XMP:all="], ["-all=", "-TagsFromFile", "@", "-EXIF:all"]]
)
def test_a_name_is_not_put_back_into_a_photo_that_was_stripped_in_place(library, cat, stripping):
    library.add("Anna", cat)
    edit_keywords(cat, *stripping)
    found = synced(library, cat)
    assert (found.unsure, found.rejected, words_by("owner", found)) == (("Anna",), (), set())
    assert not spells(cat, "Anna")
    assert keywords_in(cat) == []
    assert b"RecordVersion" not in cat.read_bytes()
    library.tag(cat.parent)
    assert set(keywords_in(cat)) == {"cat", "animal"}
    assert not spells(cat, "Anna")


def test_a_stripping_that_also_encodes_the_pixels_again_is_tagged_without_the_name(library, cat):
    library.add("Anna", cat)
    subprocess.run([program("mogrify"), "-strip", "-resize", "60%", cat], check=True)
    assert synced(library, cat).unsure == ("Anna",)
    assert {"cat", "animal", "Anna"} & set(keywords_in(cat)) == {"cat", "animal"}


def test_a_learned_name_is_not_predicted_back_onto_the_photo_that_lost_it(library, cats, tmp_path):
    library.add("Tigger", cats[:4])
    edit_keywords(cats[0], "-all=")
    library.tag(tmp_path)
    (lesson,) = library.retrain().words
    assert (lesson.examples, lesson.rejections) == (3, 0)
    assert (spells(cats[4], "Tigger"), spells(cats[0], "Tigger")) == (True, False)


def test_a_name_that_came_with_the_photo_does_not_return_from_our_sidecar(open_library, tmp_path):
    library, path = open_library('write = "sidecar"'), photo(tmp_path / "a.jpg")
    edit_keywords(path, "-XMP-dc:Subject=Anna")
    library.tag(path)
    edit_keywords(path, "-all=")
    assert synced(library, path).unsure == ("Anna",)
    assert not spells(f"{path}.xmp", "Anna")
    open_library('write = "file"').add("Tigger", path)
    assert (spells(path, "Tigger"), spells(path, "Anna")) == (True, False)


def test_dropping_xmp_keeps_a_word_that_the_owner_has_in_iptc(library, tmp_path):
    edit_keywords(path := photo(tmp_path / "a.jpg"), "-IPTC:Keywords=Holiday")
    library.tag(path)
    edit_keywords(path, "-XMP:all=")
    assert words_by("owner", synced(library, path)) == {"Holiday"}
    assert "Holiday" in keywords_in(path, "IPTC:Keywords")


def test_dropping_exif_takes_no_word_and_our_copies_return(library, cat):
    library.add("Tigger", cat)
    edit_keywords(cat, "-EXIF:all=")
    assert words_by("owner", synced(library, cat)) == {"Tigger"}
    assert set(keywords_in(cat, "XPKeywords")[0].split(";")) == {"Tigger", "cat", "animal"}


@pytest.mark.parametrize("word", ["Tigger", "cat"])
def test_a_stale_catalogue_that_saves_a_rating_makes_a_taught_word_unsure(library, cat, word):
    stale = catalogue_of(cat)
    library.add(word, cat)
    edit_keywords(cat, "-Rating=3", *stale)
    found = synced(library, cat)
    assert (found.unsure, found.rejected) == ((word,), ())
    assert word not in keywords_in(cat)
    assert (
        [each.path for each in library.search(word)]
        == [each.path for each in library.search("is:unsure")]
        == [cat]
    )
    assert library.corrections_since_training() == 0


def test_a_word_that_the_same_program_has_saved_before_is_rejected_when_it_goes(library, cat):
    library.add("Tigger", cat)
    edit_keywords(cat, "-Rating=3")
    synced(library, cat)
    edit_keywords(cat, "-XMP-dc:Subject-=Tigger", f"-{TREE}-=Tigger")
    assert synced(library, cat).rejected == ("Tigger",)


def test_a_save_by_one_program_is_no_sign_that_another_has_seen_a_word(library, cat):
    stale = catalogue_of(cat)
    library.add("Tigger", cat)
    edit_keywords(cat, "-Rating=3")
    synced(library, cat)
    edit_keywords(cat, "-XMPToolkit=Adobe XMP Core 9.1", *stale)
    assert synced(library, cat).unsure == ("Tigger",)


def test_touching_a_photo_is_no_save(library, cat):
    library.add("Tigger", cat)
    cat.touch()
    synced(library, cat)
    edit_keywords(cat, "-XMP-dc:Subject-=Tigger")
    assert synced(library, cat).unsure == ("Tigger",)


def test_restoring_the_untagged_original_of_a_photo_with_one_prediction_rejects_nothing(
    library, home, tmp_path
):
    (home / "vocabulary.txt").write_text("!animal\n")
    original = (path := photo(tmp_path / "a.jpg")).read_bytes()
    library.add("Tigger", path)
    assert keywords_in(path) == ["Tigger", "cat"]
    path.write_bytes(original)
    found = synced(library, path)
    assert (found.unsure, found.rejected, path.read_bytes()) == (("Tigger",), (), original)
    library.tag(path)
    assert keywords_in(path) == ["cat"]


def test_all_of_several_predictions_are_written_back_whatever_else_the_save_adds(library, cat):
    edit_keywords(cat, "-XMP-dc:Subject=cat", "-XMP-dc:Subject=Anna", f"-{TREE}=Pets|cat", f"-{TREE}=Anna")
    found = synced(library, cat)
    assert (found.rejected, words_by("owner", found)) == ((), {"cat", "Anna"})
    assert "Auto tags|animal" in keywords_in(cat, TREE)


@pytest.fixture
def unsure(library, tmp_path):
    """A photo that has lost `People|Anna` to a stripping."""
    edit_keywords(path := photo(tmp_path / "photos" / "a.jpg"), f"-{TREE}=People|Anna")
    library.tag(path.parent)
    shutil.copy(path, tmp_path / "backup.jpg")
    edit_keywords(path, "-all=")
    library.tag(path.parent)
    assert library.photo(path).unsure == ("Anna",)
    assert library.summary().unsure == 1
    return path


def test_adding_an_unsure_word_restores_it_in_its_place_in_the_tree(library, unsure):
    library.add("anna", unsure)
    assert "People|Anna" in keywords_in(unsure, TREE)
    assert not library.search("is:unsure")


def test_removing_an_unsure_word_drops_it(library, unsure):
    library.remove("Anna", unsure)
    assert not library.search("Anna or is:unsure")
    assert [found.path for found in library.search("rejected:anna")] == [unsure]


def test_an_unsure_word_is_the_owners_again_when_a_backup_brings_it_back(library, unsure, tmp_path):
    shutil.copy(tmp_path / "backup.jpg", unsure)
    found = synced(library, unsure)
    assert (words_by("owner", found), found.unsure) == ({"Anna"}, ())


def test_an_unsure_word_follows_a_move(library, unsure):
    assert synced(library, unsure.rename(unsure.with_name("b.jpg"))).unsure == ("Anna",)


def test_a_photo_that_another_library_has_undone_stays_undone(open_library, library, cat, tmp_path):
    library.add("Tigger", cat)
    open_library(at=tmp_path / "other").undo(cat)
    undone = cat.read_bytes()
    found = synced(library, cat)
    assert (words_by("owner", found), found.rejected, found.unsure) == ({"Tigger"}, (), ())
    library.places.vocabulary.write_text("cat = moggy\n")
    library.rescore()
    assert cat.read_bytes() == undone
    library.tag(cat.parent)
    assert "moggy" in keywords_in(cat)


@pytest.mark.parametrize("settings", ["", 'write = "sidecar"'])
def test_an_older_data_folder_does_not_reverse_an_undo(open_library, home, tmp_path, settings):
    library, path = open_library(settings), photo(tmp_path / "photos" / "a.jpg")
    original = path.read_bytes()
    library.tag(path.parent)
    shutil.copytree(home, tmp_path / "older")
    library.undo(path)
    synced(open_library(at=tmp_path / "older"), path)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], original)


def test_a_correction_to_a_stripped_photo_does_not_bring_its_predictions_back(library, cat):
    edit_keywords(cat, "-all=")
    library.add("Tigger", cat)
    assert keywords_in(cat) == ["Tigger"]


def test_a_backup_that_differs_only_by_a_typed_word_is_known_by_its_time(library, cat, tmp_path):
    edit_keywords(cat, "-Rating=3")
    os.utime(backup := shutil.copy(cat, tmp_path / "backup.jpg"), (10**9, 10**9))
    edit_keywords(cat, "-XMP-dc:Subject+=Anna")
    synced(library, cat)
    shutil.copy2(backup, cat)
    assert synced(library, cat).unsure == ("Anna",)


def test_a_word_that_only_our_record_still_lists_is_unsure_in_a_new_index(open_library, library, cat, home):
    stale = catalogue_of(cat)
    library.add("Anna", cat)
    edit_keywords(cat, *stale, "-XPKeywords=")
    shutil.rmtree(home / "index")
    assert synced(open_library(), cat).unsure == ("Anna",)
    assert not spells(cat, "Anna")


@pytest.mark.parametrize(("besides", "fate"), [(["-Rating=3"], "unsure"), ([], "rejected")])
def test_a_word_that_came_with_the_photo_is_unsure_if_another_program_drops_it_as_it_saves_a_rating(
    library, tmp_path, besides, fate
):
    edit_keywords(path := photo(tmp_path / "a.jpg"), "-XMP-dc:Subject=Anna")
    library.tag(path)
    edit_keywords(path, "-XMPToolkit=Adobe XMP Core 9.1", "-XMP-dc:Subject-=Anna", *besides)
    assert synced(library, path).as_json()[fate] == ("Anna",)


def test_a_prediction_that_is_taken_out_is_rejected_though_the_files_time_went_back(library, coffee):
    edit_keywords(coffee, "-XMP-dc:Subject-=cup")
    os.utime(coffee, (1e9, 1e9))
    assert synced(library, coffee).rejected == ("cup",)
