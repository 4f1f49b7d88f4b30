import shutil

import pytest
from PIL import Image, ImageOps

from fuzzytagger.library.sync.presence import Presence
from fuzzytagger.model.evaluation.dataset import read_dataset
from tests.support import edit_keywords, keywords_in, outside_data, photo, spells, swap, synced, words_by


def decoded(library, folder):
    seen = []
    library.tag(folder, each=seen.append)
    return [outcome.path.name for outcome in seen if outcome.decoded]


def test_corrections_that_only_the_index_holds_follow_a_moved_folder(open_library, tmp_path):
    library = open_library('write = "none"')
    library.remove("cat", photo(tmp_path / "old" / "a.jpg"))
    (tmp_path / "old").rename(tmp_path / "new")
    assert decoded(library, tmp_path) == []
    (found,) = library.search("")
    assert (found.path, found.rejected) == (tmp_path / "new" / "a.jpg", ("cat",))


def test_photos_that_swap_names_keep_their_own_corrections(open_library, tmp_path):
    library = open_library('write = "none"')
    a, b = photo(tmp_path / "a.jpg"), photo(tmp_path / "b.jpg", "coffee")
    library.add("Tigger", a)
    library.add("breakfast in bed", b)
    a.rename(tmp_path / "c")
    b.rename(a)
    (tmp_path / "c").rename(b)
    library.tag(tmp_path)
    assert words_by("owner", library.photo(b)) == {"Tigger"}
    assert words_by("owner", library.photo(a)) == {"breakfast in bed"}
    assert len(library.search("")) == 2


def test_a_copy_needs_no_decoding_and_then_goes_its_own_way(library, cat):
    copy = shutil.copy(cat, cat.with_name("copy.jpg"))
    assert decoded(library, cat.parent) == []
    library.remove("cat", copy)
    assert [found.path for found in library.search("cat")] == [cat]


def test_corrections_outlive_a_stay_in_the_bin(open_library, tmp_path):
    library, path = open_library('write = "none"'), photo(tmp_path / "photos" / "a.jpg")
    photo(tmp_path / "photos" / "b.jpg", "coffee")
    library.add("Tigger", path)
    path.rename(tmp_path / "binned")
    assert library.tag(path.parent).gone == 1
    assert not library.search("tigger")
    (tmp_path / "binned").rename(path)
    library.tag(path.parent)
    assert library.search("tigger")


def test_a_retouched_photo_is_looked_at_again_and_keeps_its_corrections(library, cat):
    library.add("Tigger", cat)
    library.remove("cat", cat)
    ImageOps.mirror(Image.open(cat).crop((30, 20, 420, 290))).save(cat)
    assert decoded(library, cat.parent) == ["cat.jpg"]
    assert library.photo(cat).rejected == ("cat",)
    assert library.photo(cat).unsure == ("Tigger",)  # the editor dropped all metadata


def test_another_photo_under_an_old_name_does_not_get_its_words(library, cat):
    library.add("Tigger", cat)
    photo(cat, "rocket")
    library.tag(cat.parent)
    assert not {"Tigger", "cat"} & {*keywords_in(cat), *library.photo(cat).words}


def test_a_turned_photo_is_looked_at_again(library, cat):
    edit_keywords(cat, "-Orientation#=6")
    assert decoded(library, cat.parent) == ["cat.jpg"]


def test_a_drive_that_is_away_stays_searchable_and_takes_corrections(library, cat, tmp_path):
    cat.parent.rename(tmp_path / "away")
    cat.parent.mkdir()
    library.tag(cat.parent)
    assert library.search("cat is:offline")[0].offline
    assert not library.add("Tigger", cat).errors
    cat.parent.rmdir()
    (tmp_path / "away").rename(cat.parent)
    library.tag(cat.parent)
    assert not library.photo(cat).offline
    assert "Tigger" in keywords_in(cat)


def test_a_renamed_top_folder_leaves_no_dead_paths(library, cat, tmp_path):
    moved = cat.parent.rename(tmp_path / "renamed")
    library.tag(cat.parent)
    library.tag(moved)
    assert [found.path for found in library.search("cat")] == [moved / "cat.jpg"]


def test_copies_that_move_together_keep_their_own_corrections(library, tmp_path):
    for folder, word in ("one", "Tigger"), ("two", "a longer name"):
        library.add(word, photo(tmp_path / "old" / folder / "a.jpg"))
    (tmp_path / "old").rename(tmp_path / "new")
    for folder, word in ("two", "a longer name"), ("one", "Tigger"):
        library.tag(path := tmp_path / "new" / folder / "a.jpg")
        assert words_by("owner", library.photo(path)) == {word}


def test_a_tagged_photo_copied_over_another_does_not_get_its_words(library, cat):
    library.add("Tigger", cat)
    library.tag(rocket := photo(cat.with_name("rocket.jpg"), "rocket"))
    shutil.copy(rocket, cat)
    library.tag(cat)
    assert library.photo(cat).words == library.photo(rocket).words


def test_an_edit_past_recognition_that_kept_our_record_keeps_its_corrections(open_library, cat, tmp_path):
    library = open_library('write = "none"')
    library.add("Tigger", cat)
    edit_keywords(edited := photo(tmp_path / "edited.jpg", "rocket"), "-TagsFromFile", cat, "-XMP")
    edited.replace(cat)
    library.tag(cat)
    assert "Tigger" in library.photo(cat).words


def corrected_while_away(library, cat, away):
    cat.parent.rename(away)
    library.tag(cat.parent)
    library.add("Tigger", cat)
    return away / cat.name


def test_an_offline_correction_follows_a_photo_that_was_edited_and_moved_unseen(library, cat, tmp_path):
    binned = shutil.copy(cat, cat.with_name("binned.jpg"))
    library.tag(cat.parent)
    binned.unlink()
    library.tag(cat.parent)
    moved = corrected_while_away(library, cat, tmp_path / "away")
    edit_keywords(moved, "-Rating=3")
    library.tag(moved.parent)
    assert "Tigger" in keywords_in(moved)


@pytest.mark.parametrize("is_edited", [True, False])
def test_an_offline_correction_follows_a_renamed_and_edited_photo_but_no_plain_copy(
    library, cat, tmp_path, is_edited
):
    away = corrected_while_away(library, cat, tmp_path / "away")
    photo(cat.with_name("other.jpg"), "coffee")  # the folder is back, and has not been scanned
    renamed = shutil.copyfile(away, tmp_path / "renamed.jpg")
    if is_edited:
        away.unlink()
        edit_keywords(renamed, "-XMP-dc:Subject+=Roo")
    found = synced(library, renamed)
    assert words_by("owner", found) == ({"Tigger", "Roo"} if is_edited else set())
    assert ("Tigger" in keywords_in(renamed)) == is_edited


def test_a_backup_does_not_take_an_offline_correction_from_its_original(library, cat, tmp_path):
    (tmp_path / "backup").mkdir()
    shutil.copy2(cat, tmp_path / "backup")
    corrected_while_away(library, cat, tmp_path / "away")
    library.tag(tmp_path / "backup")
    (tmp_path / "away").rename(cat.parent)
    library.tag(cat.parent)
    assert "Tigger" in keywords_in(cat)


def test_a_new_copy_does_not_take_the_unwritten_correction_of_a_moved_photo(library, cat, tmp_path):
    moved = corrected_while_away(library, cat, tmp_path / "away")
    photo(cat.with_name("other.jpg"), "coffee")
    assert library.tag(cat.parent).gone == 1  # the folder is back without it
    library.tag(shutil.copy(moved, tmp_path / "copy.jpg"))
    library.tag(moved)
    assert "Tigger" in keywords_in(moved)


def test_an_offline_correction_follows_a_photo_that_is_renamed_as_its_drive_returns(library, cat, tmp_path):
    binned = shutil.copy(cat, cat.with_name("binned.jpg"))
    library.tag(cat.parent)
    binned.unlink()
    library.tag(cat.parent)
    renamed = corrected_while_away(library, cat, tmp_path / "away").rename(tmp_path / "renamed.jpg")
    library.tag(renamed)
    assert "Tigger" in keywords_in(renamed)


@pytest.mark.parametrize("seen_to_go", [False, True])
def test_another_persons_portrait_that_takes_a_deleted_photos_name_starts_afresh(
    library, tmp_path, seen_to_go
):
    """The two look more alike to the model than an edit does to its original."""
    photo(tmp_path / "other.jpg", "coffee")
    path = photo(tmp_path / "portrait.jpg", "astronaut")
    stranger = Image.open(path).copy()
    stranger.paste(ImageOps.mirror(stranger.crop((120, 20, 340, 260))).rotate(8), (110, 30))
    library.add("Eileen", path)
    library.remove("space", path)
    path.unlink()
    if seen_to_go:
        library.tag(tmp_path)
    stranger.save(path)
    library.tag(tmp_path)
    found = library.photo(path)
    assert (words_by("owner", found), found.unsure, found.rejected) == (set(), (), ())
    assert not library.search("Eileen")


def test_no_name_passes_between_real_photos_of_people_that_take_one_file_name(library, tmp_path):
    rows = read_dataset(outside_data("coco")).rows
    for number, row in enumerate([row for row in rows if row.keywords >= {"person", "tie"}][:15]):
        library.add(f"Name {number}", path := shutil.copyfile(row.path, tmp_path / "portrait.jpg"))
        found = library.photo(path)
        assert (words_by("owner", found), found.unsure) == ({f"Name {number}"}, ())


def test_a_tagged_photo_with_the_same_words_is_no_edit_of_the_one_that_it_replaces(
    open_library, library, cat
):
    Image.open(cat).rotate(30).save(other := cat.with_name("other.jpg"))
    library.tag(other)
    open_library('write = "none"').add("Tigger", cat)
    shutil.copy(other, cat)
    assert not synced(open_library(), cat).taught


def test_an_unwritten_word_does_not_travel_to_a_backup(library, cat, tmp_path):
    (tmp_path / "backup").mkdir()
    backup = shutil.copy2(cat, tmp_path / "backup")
    corrected_while_away(library, cat, tmp_path / "away")
    library.remove("cat", cat)
    found = synced(library, backup)
    assert (words_by("owner", found), found.rejected) == (set(), ("cat",))
    assert not spells(backup, "Tigger")


def test_a_fresh_copy_of_a_deleted_photo_is_tagged_and_takes_none_of_the_owners_words(library, cat):
    library.add("Tigger", cat)
    cat.unlink()
    found = synced(library, photo(cat.with_name("imported again.jpg")))
    assert (words_by("owner", found), found.unsure) == (set(), ())
    assert "cat" in keywords_in(found.path)


def test_a_correction_to_a_photo_whose_drive_left_unnoticed_waits_for_it(library, cat, tmp_path):
    cat.parent.rename(tmp_path / "away")
    assert not library.add("Tigger", cat).errors
    assert library.photo(cat).offline


def test_two_copies_of_one_photo_that_swap_names_keep_their_own_words(library, tmp_path):
    a, b = photo(tmp_path / "a.jpg"), photo(tmp_path / "b.jpg")
    library.add("Tigger", a)
    library.remove("cat", b)
    swap(a, b)
    library.tag(tmp_path)
    found = [(words_by("owner", each), each.rejected, each.unsure) for each in map(library.photo, (a, b))]
    assert found == [(set(), ("cat",), ()), ({"Tigger"}, (), ())]


@pytest.mark.parametrize("is_tagged", [False, True])
def test_a_photo_keeps_its_unsure_word_when_a_new_copy_that_takes_its_name_is_seen_first(
    library, cat, tmp_path, is_tagged
):
    backup = cat.read_bytes()
    library.add("Tigger", cat)
    cat.write_bytes(backup)
    assert synced(library, cat).unsure == ("Tigger",)
    copy = shutil.copyfile(cat, tmp_path / "b.jpg") if is_tagged else photo(tmp_path / "b.jpg")
    swap(cat, copy)
    synced(library, cat)
    assert synced(library, copy).unsure == ("Tigger",)
    assert not words_by("owner", library.photo(cat))


@pytest.mark.parametrize("seen_to_go", [False, True])
def test_an_unsure_word_stays_with_its_own_file_though_a_copy_turns_up_first(
    library, cat, tmp_path, seen_to_go
):
    library.add("Tigger", cat)
    edit_keywords(cat, "-all=")
    synced(library, cat)
    photo(cat.with_name("other.jpg"), "coffee")
    moved = cat.rename(tmp_path / "moved.jpg")
    if seen_to_go:
        library.tag(cat.parent)
    copy = synced(library, photo(tmp_path / "imported again.jpg"))
    assert not (seen_to_go and copy.unsure)
    assert synced(library, moved).unsure == ("Tigger",)


@pytest.mark.parametrize("seen_to_go", [False, True])
def test_a_backup_that_is_restored_and_renamed_at_once_loses_no_correction(library, cat, seen_to_go):
    backup = cat.read_bytes()
    library.add("Tigger", cat)
    library.remove("cat", cat)
    photo(cat.with_name("other.jpg"), "coffee")
    cat.unlink()
    if seen_to_go:
        library.tag(cat.parent)
    (renamed := cat.with_name("renamed.jpg")).write_bytes(backup)
    found = synced(library, renamed)
    assert (words_by("owner", found), found.unsure, found.rejected) == (set(), ("Tigger",), ("cat",))
    assert b"Tigger" not in renamed.read_bytes()


def test_a_backup_from_before_an_edit_and_a_move_leaves_the_later_words_unsure(library, cat, tmp_path):
    library.add("Tigger", cat)
    backup = shutil.copy2(cat, tmp_path / "backup")
    edit_keywords(cat, "-XMP-dc:Subject+=Pooh")
    moved = cat.rename(cat.with_name("moved.jpg"))
    assert words_by("owner", synced(library, moved)) == {"Tigger", "Pooh"}
    restored = backup.rename(cat.with_name("restored.jpg"))
    moved.unlink()
    found = synced(library, restored)
    assert (words_by("owner", found), found.unsure) == ({"Tigger"}, ("Pooh",))


def test_a_copy_of_a_photo_that_is_still_there_gets_none_of_its_later_words(library, cat):
    copy = shutil.copyfile(cat, cat.with_name("copy.jpg"))
    library.add("Tigger", cat)
    assert synced(library, copy).unsure == ()


def test_an_untagged_original_that_is_restored_as_its_folder_is_renamed_keeps_its_entry(
    library, cat, tmp_path
):
    library.add("Tigger", cat)
    cat.unlink()
    photo(cat)
    renamed = cat.parent.rename(tmp_path / "renamed")
    assert synced(library, renamed / cat.name).unsure == ("Tigger",)


@pytest.mark.parametrize("edited_first", [True, False])
def test_two_copies_that_swap_names_keep_their_words_though_one_was_edited(library, cat, edited_first):
    other = shutil.copyfile(cat, cat.with_name("other.jpg"))
    library.tag(other)
    library.add("Tigger", cat)
    edit_keywords(cat, "-XMP-dc:Subject-=Tigger")
    assert synced(library, cat).unsure == ("Tigger",)
    library.add("Pooh", other)
    edit_keywords(cat, "-XMP-dc:Subject+=Roo")
    aside = cat.rename(cat.with_name("aside"))
    other.rename(cat)
    aside.rename(other)
    for path in (other, cat) if edited_first else (cat, other):
        synced(library, path)
    found = [(words_by("owner", each), each.unsure) for each in map(library.photo, (other, cat))]
    assert found == [({"Roo"}, ("Tigger",)), ({"Pooh"}, ())]


def test_a_photo_that_is_followed_off_a_drive_during_a_scan_is_not_offline(
    library, cat, tmp_path, monkeypatch
):
    watching, after_scan = library.watching(cat.parent), Presence.after_scan
    moved = cat.rename(tmp_path / "moved.jpg")

    def follow_first(presence, scan, **options):
        monkeypatch.setattr(Presence, "after_scan", after_scan)
        library.tag(moved)
        return after_scan(presence, scan, **options)

    monkeypatch.setattr(Presence, "after_scan", follow_first)
    watching.scan_root(cat.parent, (), at_start=False)
    assert not library.photo(moved).offline
