"""Edits made in other programs, here by the real exiftool."""

import shutil

import pytest

from tests.support import TREE, edit_keywords, keywords_in, photo, words_by


def seen(library, path):
    library.tag(path)
    return library.photo(path)


def test_keywords_in_different_fields_are_all_the_owners_and_keep_their_spelling(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    edit_keywords(path, "-XMP-dc:Subject=Smith, Anna", "-IPTC:Keywords=R&D", "-XPKeywords=東京;CAT")
    edit_keywords(tmp_path / "a.jpg.xmp", "-XMP-dc:Subject=red_fox")
    found = seen(library, path)
    assert words_by("owner", found) == {"Smith, Anna", "R&D", "東京", "CAT", "red_fox"}
    assert "cat" not in found.words
    assert "Smith, Anna" in keywords_in(path)
    assert "R&D" in keywords_in(path, "IPTC:Keywords")
    assert "red_fox" in keywords_in(tmp_path / "a.jpg.xmp")
    for word in words_by("owner", found):
        assert [match.path for match in library.search([word])] == [path]


def test_what_the_owner_keeps_in_a_sidecar_stays_out_of_the_photo(library, tmp_path):
    path, sidecar = photo(tmp_path / "a.jpg"), tmp_path / "a.jpg.xmp"
    edit_keywords(sidecar, "-XMP-dc:Subject=secret one")
    library.tag(path)
    edit_keywords(sidecar, "-XMP-dc:Subject+=secret two")
    library.remove("secret one", path)
    library.add("Tigger", path)
    assert words_by("owner", library.photo(path)) == {"secret two", "Tigger"}
    assert {"secret two", "Tigger"} <= set(keywords_in(sidecar))
    assert b"secret" not in path.read_bytes().replace(b"\0", b"")
    library.add("secret two", path)
    assert "secret two" in keywords_in(path)


def test_bookkeeping_tags_stay_in_the_file_but_are_no_keywords(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    flat = [f"-XMP-dc:Subject={word}" for word in ("darktable", "format", "jpg", "Paris")]
    edit_keywords(path, f"-{TREE}=darktable|format|jpg", f"-{TREE}=Places|Paris", *flat)
    assert words_by("owner", seen(library, path)) == {"Paris"}
    assert "darktable|format|jpg" in keywords_in(path, TREE)
    assert {"darktable", "jpg"} <= set(keywords_in(path))
    assert not library.search("keyword:jpg")
    assert library.search("places")


@pytest.mark.parametrize("change", ["-XMP-dc:Subject-=cat", f"-{TREE}-=Auto tags|animal|cat"])
def test_a_word_taken_from_one_field_is_rejected_and_leaves_the_others(library, cat, change):
    edit_keywords(cat, change)
    found = seen(library, cat)
    assert found.rejected == ("cat",)
    assert "cat" not in {*found.words, *keywords_in(cat)}
    assert not [entry for entry in keywords_in(cat, TREE) if "cat" in entry]


@pytest.mark.parametrize(
    "changes",
    [
        ["-all="],
        ["-XMP:all="],
        ["-XMP-dc:Subject="],
        ["-XMP-dc:Subject=holiday", f"-{TREE}=holiday"],
    ],
)
def test_a_save_that_drops_all_our_words_is_no_rejection(library, cat, changes):
    library.add("Tigger", cat)
    ours = words_by("predicted", library.photo(cat))
    edit_keywords(cat, *changes)
    found = seen(library, cat)
    assert not found.rejected
    assert words_by("predicted", found) == ours
    assert ours <= set(keywords_in(cat))
    assert found.unsure == ("Tigger",)


def test_an_editor_that_drops_all_metadata_rejects_none_of_the_owners_words(open_library, tmp_path):
    library, path = open_library('write = "sidecar"'), photo(tmp_path / "a.jpg")
    edit_keywords(path, "-XMP-dc:Subject=holiday")
    library.tag(path)
    photo(path, variant=1)
    assert words_by("owner", seen(library, path)) == {"holiday"}
    assert "holiday" in keywords_in(tmp_path / "a.jpg.xmp")


def test_a_stale_save_does_not_bring_a_rejected_word_back(library, cat):
    old = cat.read_bytes()
    library.remove("cat", cat)
    cat.write_bytes(old)
    found = seen(library, cat)
    assert found.rejected == ("cat",)
    assert "cat" not in [*found.words, *keywords_in(cat)]


def test_an_older_copy_coming_back_does_not_reject_a_word_added_since(library, cat):
    old = cat.read_bytes()
    library.add("Tigger", cat)
    cat.write_bytes(old)
    found = seen(library, cat)
    assert (found.rejected, found.unsure) == ((), ("Tigger",))


def test_a_word_added_elsewhere_is_taught_and_costs_no_rewrite(library, cat):
    edit_keywords(cat, "-XMP-dc:Subject+=Tigger")
    saved = cat.read_bytes()
    assert words_by("owner", seen(library, cat)) == {"Tigger"}
    assert library.photo(cat).taught == ("Tigger",)
    assert cat.read_bytes() == saved
    edit_keywords(cat, "-XMP-dc:Subject-=Tigger")
    assert seen(library, cat).rejected == ("Tigger",)


@pytest.mark.parametrize("change", ["-XMP-dc:Subject+=cat", "-IPTC:Keywords+=cat", f"-{TREE}+=Pets|cat"])
def test_adding_a_predicted_word_elsewhere_confirms_it(library, cat, change):
    edit_keywords(cat, change)
    assert words_by("owner", seen(library, cat)) == {"cat"}
    library.undo(cat)
    assert set(keywords_in(cat)) == {"cat"}


def test_adding_a_rejected_word_elsewhere_makes_it_the_owners(library, cat):
    library.remove("cat", cat)
    edit_keywords(cat, "-XMP-dc:Subject+=cat")
    found = seen(library, cat)
    assert words_by("owner", found) == {"cat"}
    assert not found.rejected


def test_a_word_picked_from_our_tree_for_another_photo_is_the_owners(library, cat):
    edit_keywords(cat, f"-{TREE}+=Auto tags|animal|zebra", "-XMP-dc:Subject+=zebra")
    assert words_by("owner", seen(library, cat)) == {"zebra"}
    assert "zebra" in keywords_in(cat, TREE)


def test_our_words_copied_out_of_the_tree_all_at_once_stay_ours(library, tmp_path):
    ours = words_by("predicted", seen(library, path := photo(tmp_path / "a.jpg", "coffee")))
    edit_keywords(path, *(f"-{TREE}+={word}" for word in ours), "-XMP-dc:Subject+=Auto tags")
    assert words_by("owner", seen(library, path)) == set()
    assert all(keyword.startswith("Auto tags|") for keyword in keywords_in(path, TREE))


def test_an_export_without_our_record_keeps_our_words_ours(library, cat, tmp_path):
    export = photo(tmp_path / "export.jpg", variant=3)
    edit_keywords(export, "-TagsFromFile", cat, "-XMP-dc:Subject", f"-{TREE}")
    found = seen(library, export)
    assert "cat" in words_by("predicted", found)
    assert words_by("owner", found) == set()


def test_the_index_knows_our_words_in_a_copy_that_kept_only_the_flat_ones(library, cat, tmp_path):
    copy = photo(tmp_path / "copy.jpg")
    edit_keywords(copy, "-TagsFromFile", cat, "-XMP-dc:Subject")
    assert words_by("owner", seen(library, copy)) == set()


def test_a_copy_with_the_owners_own_word_keeps_it_through_an_undo(library, cat, tmp_path):
    copy = photo(tmp_path / "copy.jpg")
    edit_keywords(copy, "-XMP-dc:Subject=cat")
    assert words_by("owner", seen(library, copy)) == {"cat"}
    library.undo(copy)
    assert keywords_in(copy) == ["cat"]


def test_a_deleted_sidecar_is_no_rejection(open_library, tmp_path):
    library, path = open_library('write = "sidecar"'), photo(tmp_path / "a.jpg")
    library.tag(path)
    (tmp_path / "a.jpg.xmp").unlink()
    assert not seen(library, path).rejected
    assert "cat" in keywords_in(tmp_path / "a.jpg.xmp")


def test_a_word_rejected_in_a_sidecar_stays_rejected_though_the_photo_still_has_it(open_library, tmp_path):
    library, path = open_library('write = "sidecar"'), photo(tmp_path / "photos" / "a.jpg")
    edit_keywords(path, "-XMP-dc:Subject=holiday")
    library.remove("holiday", path)
    assert seen(library, path).rejected == ("holiday",)
    other = open_library('write = "sidecar"', at=tmp_path / "other")
    assert seen(other, path).rejected == ("holiday",)


def test_a_kill_between_the_file_and_the_index_loses_no_correction(open_library, cat, home, tmp_path):
    shutil.copytree(home, tmp_path / "before")
    open_library().remove("cat", cat)
    open_library().add("Tigger", cat)
    found = seen(open_library(at=tmp_path / "before"), cat)
    assert found.rejected == ("cat",)
    assert words_by("owner", found) == {"Tigger"}


def test_names_on_a_people_branch_are_noted(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    edit_keywords(path, f"-{TREE}=People|Family|Grandma", f"-{TREE}=Places|Paris")
    library.tag(path)
    assert library.entry(path).people == ["Grandma"]


def test_a_word_that_gains_a_child_in_the_tree_is_not_removed(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    edit_keywords(path, "-XMP-dc:Subject=Paris")
    library.tag(path)
    edit_keywords(path, f"-{TREE}-=Paris", f"-{TREE}+=Paris|Louvre", "-XMP-dc:Subject+=Louvre")
    assert not seen(library, path).rejected
    assert {"Paris", "Louvre"} <= set(keywords_in(path))


@pytest.mark.parametrize("command", ["tag", "undo"])
def test_a_dropped_block_of_metadata_takes_no_word_from_the_others(open_library, tmp_path, command):
    library, path = open_library('write = "sidecar"'), photo(tmp_path / "a.jpg")
    edit_keywords(
        path, *(f"-{tag}={word}" for tag in ("Subject", "IPTC:Keywords") for word in ("Paris", "Anna"))
    )
    getattr(library, command)(path)
    edit_keywords(path, "-IPTC:all=")
    list(library.sync([path]))
    assert not library.photo(path).rejected
    assert keywords_in(path) == ["Paris", "Anna"]


def test_the_levels_that_a_program_lists_with_our_root_are_not_the_owners(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    flat = [f"-XMP-dc:Subject={word}" for word in ("Auto tags", "animal", "cat")]
    edit_keywords(path, f"-{TREE}=Auto tags|animal|cat", *flat)
    assert words_by("owner", seen(library, path)) == set()


def test_a_sidecars_record_overrules_the_older_one_in_the_photo(open_library, library, cat, tmp_path):
    library.add("Tigger", cat)
    for word in "holiday", "cat":
        library.remove(word, cat)
    later = open_library('write = "sidecar"')
    later.remove("Tigger", cat)
    later.add("holiday", cat)
    found = seen(open_library(at=tmp_path / "rebuilt"), cat)
    assert (words_by("owner", found), found.rejected) == ({"holiday"}, ("Tigger", "cat"))
    later.withdraw("cat", cat)
    assert "cat" in seen(later, cat).words


def test_a_former_prediction_that_a_program_brings_back_is_not_the_owners(library, cat, home):
    (home / "vocabulary.txt").write_text("!animal\n")
    library.rescore()
    edit_keywords(cat, f"-{TREE}+=Auto tags|animal")
    assert "animal" not in seen(library, cat).words


@pytest.mark.parametrize("stripped", [(), ("-XMP-fuzzytagger:all=",)], ids=["with our record", "without it"])
def test_a_prediction_that_came_with_a_new_file_is_not_the_owners_when_it_comes_back(
    open_library, cat, tmp_path, stripped
):
    open_library().tag([cat])
    if stripped:
        edit_keywords(cat, *stripped)
    (tmp_path / "rebuilt").mkdir()
    (tmp_path / "rebuilt" / "vocabulary.txt").write_text("!animal\n")
    later = open_library(at=tmp_path / "rebuilt")
    later.tag([cat])
    edit_keywords(cat, "-XMP:Rating=3")
    assert "animal" not in seen(later, cat).words
    edit_keywords(cat, f"-{TREE}+=Auto tags|animal", "-XMP-dc:Subject+=animal")
    assert "animal" not in seen(later, cat).words


def test_stripping_a_photo_without_predictions_rejects_none_of_the_owners_words(library, cat):
    library.remove("animal", cat)
    library.add("Tigger", cat)
    edit_keywords(cat, "-all=")
    assert seen(library, cat).rejected == ("animal",)
    assert library.photo(cat).unsure == ("Tigger",)


def test_a_word_put_back_beside_its_rejection_is_the_owners_without_an_index(open_library, cat, tmp_path):
    open_library().remove("cat", cat)
    edit_keywords(cat, "-XMP-dc:Subject+=cat")
    assert words_by("owner", seen(open_library(at=tmp_path / "rebuilt"), cat)) == {"cat"}
