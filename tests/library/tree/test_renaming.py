import shutil
import subprocess
import sys

import pytest

from fuzzytagger import Library, TaggerError
from fuzzytagger.model.choice import Threshold
from tests.support import TREE, edit_keywords, found, keywords_in, own_paths, photo, spells, synced, tagger

FIELDS = ("XMP-dc:Subject", TREE, "IPTC:Keywords", "XPKeywords")


def fields(path):
    return [sorted(word for text in keywords_in(path, field) for word in text.split(";")) for field in FIELDS]


def test_a_new_spelling_reaches_every_field_and_sidecar_and_keeps_the_place(library, keyworded):
    path = keyworded("a.jpg", "Pets|Rexx", "Zoo")
    edit_keywords(path, "-IPTC:Keywords=Rexx", "-XMP-lr:WeightedFlatSubject=Rexx")
    edit_keywords(sidecar := f"{path}.xmp", "-XMP-dc:Subject=Rexx", "-XMP-digiKam:TagsList=Pets/Rexx")
    library.tag(path)
    before = fields(path)
    report = library.rename("rexx", "Max")
    assert (report.word, report.new_word, report.photos, report.errors) == ("Pets|Rexx", "Pets|Max", 1, [])
    assert (own_paths(path), "Max" in keywords_in(path)) == (["Zoo", "Pets|Max"], True)
    assert "Max" in keywords_in(path, "IPTC:Keywords")
    assert "Pets/Max" in keywords_in(sidecar, "XMP-digiKam:TagsList")
    assert not spells(path, "Rexx")
    assert not spells(sidecar, "Rexx")
    assert (found(library, "Max"), found(library, "Rexx"), found(library, "is:pending")) == (
        {path},
        set(),
        set(),
    )
    assert not library.photo(path).rejected
    library.revert()
    assert [set(old) - set(new) for old, new in zip(before, fields(path), strict=True)] == [set()] * 4
    assert not spells(path, "Max")
    assert not spells(sidecar, "Max")


def test_a_branch_moves_with_its_children_and_the_flat_copies_of_its_levels(library, keyworded):
    path, other = keyworded("a.jpg", "Places|UK|Cornwall"), keyworded("b.jpg", "Places|France")
    before, untouched = fields(path), other.read_bytes()
    library.rename("Places|UK", "Europe|Britain")
    assert own_paths(path) == ["Europe|Britain|Cornwall"]
    assert set(keywords_in(path)) == {"Europe", "Britain", "Cornwall", "cat", "animal"}
    assert (found(library, "UK"), found(library, "Britain"), other.read_bytes()) == (set(), {path}, untouched)
    assert library.tag(path).written == 0
    library.revert()
    assert fields(path) == before


def test_a_bare_word_moves_into_the_tree_and_back_to_the_top(library, cat):
    edit_keywords(cat, "-XMP-dc:Subject+=Cornwall")
    library.tag(cat)
    library.rename("Cornwall", "Places|Cornwall")
    assert own_paths(cat) == ["Places|Cornwall"]
    library.rename("Cornwall", "|Cornwall")
    assert own_paths(cat) == ["Cornwall"]


def test_a_merge_leaves_one_word_and_its_revert_parts_them_again(library, keyworded):
    paths = [
        keyworded("a.jpg", "Tom"),
        keyworded("b.jpg", "Pets|Thomas"),
        keyworded("c.jpg", "Tom", "Pets|Thomas"),
    ]
    before = list(map(fields, paths))
    library.rename("Tom", "Thomas")
    assert [own_paths(path) for path in paths] == [["Pets|Thomas"]] * 3
    assert [keywords_in(path).count("Thomas") for path in paths] == [1] * 3
    undone = library.revert().entry
    assert list(map(fields, paths)) == before
    library.revert(undone)
    assert [own_paths(path) for path in paths] == [["Pets|Thomas"]] * 3


def test_a_revert_reaches_the_photo_itself_when_the_word_becomes_a_prediction_again(library, keyworded):
    path = keyworded("a.jpg", "Pet")
    library.rename("Pet", "animal")
    assert library.revert().notes == []
    assert sorted(keywords_in(path, TREE)) == ["Auto tags|animal", "Auto tags|animal|cat", "Pet"]
    assert fields(path)[-1] == ["Pet", "animal", "cat"]
    assert not list(path.parent.glob("*.xmp"))


def test_a_path_renames_only_that_keyword(library, keyworded):
    path = keyworded("a.jpg", "Places|Bergen", "Regattas|Bergen", levels=False)
    with pytest.raises(TaggerError, match="could be any of"):
        library.rename("Bergen", "Bjørgvin")
    library.rename("Places|Bergen", "Bjørgvin")
    assert own_paths(path) == ["Regattas|Bergen", "Places|Bjørgvin"]
    assert {"Bergen", "Bjørgvin"} <= set(keywords_in(path))


def test_letter_case_is_respelled_everywhere(library, keyworded):
    paths = [
        keyworded("a.jpg", "Places|alaska"),
        keyworded("b.jpg", "Trips|alaska"),
        keyworded("c.jpg", "ALASKA"),
    ]
    library.rename("alaska", "Alaska")
    assert [own_paths(path) for path in paths] == [["Places|Alaska"], ["Trips|Alaska"], ["Alaska"]]
    assert not any(spells(path, "alaska") for path in paths)


def test_a_field_that_could_not_hold_the_new_word_gets_the_old_one_back(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    edit_keywords(path, f"-{TREE}=Bands|ACDC", "-XMP-dc:Subject=ACDC", "-XMP-digiKam:TagsList=Bands/ACDC")
    library.tag(path)
    library.rename("ACDC", "AC/DC")
    assert (own_paths(path), spells(path, "ACDC")) == (["Bands|AC/DC"], False)
    library.revert()
    assert "Bands/ACDC" in keywords_in(path, "XMP-digiKam:TagsList")


def test_a_damaged_copy_is_renamed_with_its_word(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    edit_keywords(path, "-XMP-dc:Subject=Łódź", "-IPTC:Keywords=?ód?")
    library.tag(path)
    library.rename("Łódź", "Lodz city")
    assert "?ód?" not in [*keywords_in(path, "IPTC:Keywords"), *library.photo(path).words]
    assert "Lodz city" in keywords_in(path, "IPTC:Keywords")


@pytest.mark.parametrize("how", ["backup", "catalogue", "both words"])
def test_the_old_word_does_not_come_back_with_a_stale_save(library, keyworded, how):
    path = keyworded("a.jpg", "Pets|Rexx")
    backup, catalogue = path.read_bytes(), [f"-{f}={w}" for f in FIELDS[:2] for w in keywords_in(path, f)]
    library.rename("Rexx", "Max")
    if how == "backup":
        path.write_bytes(backup)
    else:
        both = [f"-{TREE}+=Pets|Rexx", "-XMP-dc:Subject+=Rexx"]
        edit_keywords(path, "-Rating=4", *(catalogue if how == "catalogue" else both))
    after = synced(library, path)
    assert (own_paths(path), spells(path, "Rexx"), after.unsure, after.rejected) == (
        ["Pets|Max"],
        False,
        (),
        (),
    )


@pytest.mark.parametrize("by_command", [False, True])
def test_the_owner_can_use_the_old_word_again(library, keyworded, by_command):
    path = keyworded("a.jpg", "Rexx")
    library.rename("Rexx", "Max")
    assert own_paths(keyworded("new.jpg", "Rexx")) == ["Rexx"]
    if by_command:
        library.add("Rexx", path)
    else:
        edit_keywords(path, "-XMP-dc:Subject+=Rexx")
    assert {"Max", "Rexx"} <= set(synced(library, path).words) & set(keywords_in(path))


def test_photos_that_are_offline_or_in_the_bin_follow_when_they_are_back(library, keyworded, tmp_path):
    away, binned = keyworded("../drive/a.jpg", "Anna", "Bert"), keyworded("b.jpg", "Anna")
    keyworded("c.jpg")
    away.parent.rename(tmp_path / "away")
    binned.rename(tmp_path / "binned")
    library.tag(binned.parent)
    for old, new in ("Anna", "Swap"), ("Bert", "Anna"), ("Swap", "Bert 2"):
        assert not library.rename(old, new).errors
    (tmp_path / "away").rename(away.parent)
    (tmp_path / "binned").rename(binned)
    library.tag([away.parent, binned])
    assert (own_paths(away), own_paths(binned)) == (["Anna", "Bert 2"], ["Bert 2"])
    assert not library.search("is:unsure or is:pending")


def test_a_rename_that_finds_a_drive_away_says_so(library, keyworded, tmp_path):
    keyworded("a.jpg", "Anna").parent.rename(tmp_path / "away")
    assert library.rename("Anna", "Anne").notes == ["Photos that are offline (1) follow when they are back."]


def test_a_photo_that_we_cannot_write_gets_the_new_word_in_its_sidecar(library, open_library, keyworded):
    path = keyworded("a.jpg", "Rexx")
    library, before = open_library('write = "sidecar"'), path.read_bytes()
    report = library.rename("Rexx", "Max")
    assert (report.errors, "keep the old word inside" in report.notes[0]) == ([], True)
    assert (path.read_bytes(), own_paths(f"{path}.xmp")) == (before, ["Max"])
    assert ("Rexx" in synced(library, path).words, found(library, "is:pending")) == (False, set())


def test_a_word_kept_in_a_sidecar_stays_out_of_the_photo(library, cat):
    edit_keywords(sidecar := f"{cat}.xmp", f"-{TREE}=Clients|Anna", "-XMP-dc:Subject=Anna")
    library.tag(cat)
    library.rename("Clients|Anna", "Customers|Anne")
    assert own_paths(sidecar) == ["Customers|Anne"]
    assert not spells(cat, "Anne")
    assert not spells(cat, "Customers")


@pytest.mark.parametrize("is_offline", [False, True])
@pytest.mark.parametrize("how", ["merge", "add"])
@pytest.mark.parametrize("private", ["Anna", "Clients|Anna"])
def test_a_revert_takes_a_sidecars_word_out_of_the_photo_again(
    library, keyworded, tmp_path, private, how, is_offline
):
    path = keyworded("a.jpg", "Visitor")
    edit_keywords(sidecar := f"{path}.xmp", f"-{TREE}={private}", "-XMP-dc:Subject=Anna")
    library.tag(path)
    entry = (library.rename("Visitor", private) if how == "merge" else library.add(private, path)).entry
    assert "Anna" in keywords_in(path)
    if is_offline:
        path.parent.rename(tmp_path / "away")
    assert not library.revert(entry).errors
    if is_offline:
        (tmp_path / "away").rename(path.parent)
        library.tag(path.parent)
    assert (own_paths(path), spells(path, "Anna"), spells(path, "Clients")) == (["Visitor"], False, False)
    assert private in own_paths(sidecar)
    assert (found(library, "Anna"), found(library, "is:pending or is:unsure")) == ({path}, set())


def test_an_undone_photo_is_renamed_and_gets_nothing_of_ours(library, keyworded):
    library.undo(path := keyworded("a.jpg", "Pets|Rexx"))
    library.rename("Rexx", "Max")
    assert (keywords_in(path, TREE), spells(path, "fuzzytagger")) == (["Pets|Max"], False)


def test_a_learned_word_is_given_under_its_new_name_and_its_rejections_hold(library, cats, tmp_path):
    library.teach("Chelsea", cats[:3])
    library.remove("Chelsea", refused := photo(tmp_path / "photos" / "refused.jpg", "cat", 20))
    entry = library.rename("Chelsea", "Pets|Tigger").entry
    library.tag(new := photo(tmp_path / "photos" / "new.jpg", "cat", 7))
    assert "Auto tags|Pets|Tigger" in keywords_in(new, TREE)
    assert found(library, "Pets|Tigger") == found(library, "Tigger") == {*cats, new}
    assert (found(library, "rejected:Tigger"), found(library, "keyword:Chelsea")) == ({refused}, set())
    assert not any(spells(path, "Chelsea") for path in (*cats, new))
    library.withdraw("Tigger", refused)
    library.retrain(new_words=False)
    assert found(library, "Tigger") == {*cats, new, refused}
    library.revert(entry)
    assert (found(library, "Chelsea"), found(library, "keyword:Tigger")) == ({*cats, new, refused}, set())


def test_a_word_that_was_added_with_a_slip_is_learned_under_its_right_name(library, cats):
    library.add("Chlesea", cats[:3])
    library.rename("Chlesea", "Chelsea")
    library.retrain()
    assert found(library, "Chelsea") == set(cats)


@pytest.mark.parametrize(
    ("old", "new", "paths"),
    [
        ("cat", "Moggy", ["animal", "animal|Moggy"]),
        ("cat", "Cat", ["animal", "animal|Cat"]),
        ("animal", "Beasts", ["Beasts", "Beasts|cat"]),
        ("cat", "Pets|Cats", ["Pets|Cats", "animal"]),
        ("Auto tags|animal|cat", "dog", ["animal", "animal|dog"]),
        ("cat", "animal", ["animal"]),
    ],
)
def test_one_of_our_words_is_respelled_moved_or_merged(library, cat, tmp_path, old, new, paths):
    before = fields(cat)
    assert library.rename(old, new).photos == 1
    library.tag(later := photo(tmp_path / "later.jpg", variant=1))
    for path in cat, later:
        assert sorted(keywords_in(path, TREE)) == [f"Auto tags|{each}" for each in paths]
        assert set(keywords_in(path)) == {each.split("|")[-1] for each in paths}
    assert found(library, new) == found(library, paths[-1]) == {cat, later}
    explained = library.explain(cat, locate=False).words
    assert all(word.given and "changed its mind" not in word.verdict for word in explained)
    library.revert()
    assert fields(cat) == before


def test_a_revert_brings_back_our_word_that_had_become_one_with_the_owners(library, keyworded):
    path = keyworded("a.jpg", "Tigger")
    before = fields(path)
    library.rename("cat", "Tigger")
    assert sorted(keywords_in(path)) == ["Tigger", "animal"]
    library.revert()
    assert fields(path) == before


@pytest.mark.parametrize("change", [("rename", "cat", "dog"), ("block", "cat")])
def test_a_revert_gives_words_near_the_threshold_back_as_they_were(cat, monkeypatch, change):
    """With these thresholds a photo keeps any word that it has, and gains none."""
    threshold = Threshold(given=2, kept=0)
    monkeypatch.setattr(Threshold, "at", lambda *_: threshold)
    before, (command, *words) = fields(cat), change
    with Library() as library:
        getattr(library, command)(*words)
        assert "cat" not in keywords_in(cat)
        library.revert()
    assert fields(cat) == before


def test_a_rejection_follows_a_merge_unless_the_photo_has_the_other_word(library, cats):
    library.remove("cat", cats[0])
    library.rename("cat", "dog")
    assert (library.photo(cats[0]).words, library.photo(cats[0]).rejected) == (["animal"], ("dog",))
    library.revert()
    library.rename("cat", "animal")
    assert (library.photo(cats[0]).words, library.photo(cats[0]).rejected) == (["animal"], ())
    library.revert()
    assert keywords_in(cats[0], "XMP-fuzzytagger:Rejected") == ["cat"]


def test_renaming_the_owners_path_leaves_our_word_alone(library, keyworded, cat):
    keyworded("a.jpg", "Trips|2019|Cat")
    library.rename("Trips|2019|Cat", "Stray")
    assert "cat" in keywords_in(cat)


def test_a_leading_bar_renames_only_the_owners_branch_at_the_top(library, keyworded, cat):
    path = keyworded("a.jpg", "Animal|Cat")
    assert library.rename("|Animal", "Pets").notes == []
    assert (own_paths(path), sorted(keywords_in(cat))) == (["Pets|Cat"], ["animal", "cat"])


def test_a_dry_run_names_the_photos_and_changes_nothing(library, keyworded, cat):
    path = keyworded("a.jpg", "Cat")
    before = path.read_bytes(), cat.read_bytes()
    result = tagger("rename", "cat", "Moggy", "--dry-run")
    assert set(result.stdout.split()) == {str(path), str(cat)}
    assert result.stderr.splitlines() == [
        "This includes our predictions of “cat”.",
        "Would rename “Cat” to “Moggy” on 2 photos.",
    ]
    assert ((path.read_bytes(), cat.read_bytes()), library.log()) == (before, [])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Nobody", "Anna", "is no keyword"),
        ("Pets", "Pets|Dogs", "below itself"),
        ("animal", "dog", "a kind of it"),
        ("animal", "dog|Beasts", "below itself"),
        ("Rexx", "Pets|Rexx", "already"),
        ("Rexx", " ", "it is empty"),
        ("Rexx", "Auto tags|Rexx", "kept for predicted"),
    ],
)
def test_a_rename_that_makes_no_sense_is_refused(library, keyworded, old, new, cause):
    keyworded("a.jpg", "Pets|Rexx")
    with pytest.raises(TaggerError, match=cause):
        library.rename(old, new)
    assert not library.log()


def test_a_revert_leaves_a_photo_on_which_the_word_was_changed_since(library, keyworded):
    changed, other = keyworded("a.jpg", "Rexx"), keyworded("b.jpg", "Rexx")
    entry = library.rename("Rexx", "Max").entry
    library.remove("Max", changed)
    assert [error.partition(":")[0] for error in library.revert(entry).errors] == [str(changed)]
    assert (own_paths(changed), own_paths(other)) == ([], ["Rexx"])


KILLED = """
import os, sys
from fuzzytagger import Library
fsync, left = os.fsync, int(sys.argv[1])
def fsync_or_die(descriptor):
    global left
    if not (left := left - 1):
        os.kill(os.getpid(), 9)
    fsync(descriptor)
os.fsync = fsync_or_die
Library().rename("cat", "Moggy")
"""


@pytest.mark.parametrize("steps", [1, 4, 8, 13, 16, 21])
def test_a_rename_that_is_killed_finishes_at_the_next_command_as_one_entry(library, keyworded, steps):
    paths = [keyworded("0.jpg", "Animals|Cat"), keyworded("predicted.jpg")]
    paths += [shutil.copyfile(paths[n % 2], paths[0].with_name(f"{n}.jpg")) for n in range(1, 6)]
    library.tag(paths)
    before = list(map(fields, paths))
    assert subprocess.run([sys.executable, "-c", KILLED, str(steps)]).returncode == -9
    result = tagger("search", "--count", "Moggy not is:unsure not is:pending")
    assert (result.stdout, "Finished entry 1" in result.stderr) == ("7\n", True)
    assert all("Moggy" in keywords_in(path) and not {"cat", "Cat"} & set(keywords_in(path)) for path in paths)
    assert [(entry.action, entry.photos) for entry in library.log()] == [("rename", 7)]
    assert tagger("revert").returncode == 0
    assert list(map(fields, paths)) == before
