"""Every change can be seen and taken back."""

import json
import shutil

import pytest

from fuzzytagger import TaggerError
from fuzzytagger.index import journal
from fuzzytagger.index.index import Index
from fuzzytagger.library.hosts.catalogue import Image
from fuzzytagger.library.sync import sync
from tests.support import TREE, edit_keywords, keywords_in, photo, synced, tagger


def state(library, path):
    found = library.photo(path)
    fields = [sorted(keywords_in(path, field)) for field in ("XMP-dc:Subject", TREE)]
    return sorted(found.keywords), found.rejected, found.unsure, sorted(found.taught), found.pending, fields


def summary(library):
    return [(entry.author, entry.action, entry.word, entry.photos) for entry in library.log()]


@pytest.mark.parametrize("action", ["add", "remove", "withdraw"])
def test_a_revert_puts_back_what_stood_in_each_photo_of_a_mixed_selection(library, tmp_path, action):
    predicted, confirmed, rejected = (
        photo(tmp_path / f"cat{number}.jpg", "cat", number) for number in range(3)
    )
    absent, found = photo(tmp_path / "coffee.jpg", "coffee"), photo(tmp_path / "rocket.jpg", "rocket")
    edit_keywords(found, "-XMP-dc:Subject=Cats", f"-{TREE}=Pets|Cats")
    library.tag(tmp_path)
    library.add("cat", confirmed)
    library.remove("cat", rejected)
    selection = [predicted, confirmed, rejected, absent, found]
    before = [state(library, path) for path in selection]

    report = getattr(library, action)("cat", selection)
    after = [state(library, path) for path in selection]
    assert after != before
    reverted = library.revert(report.entry)
    assert not reverted.errors
    assert [state(library, path) for path in selection] == before
    assert library.tag(selection).written == 0
    library.revert(reverted.entry)
    assert [state(library, path) for path in selection] == after


def test_it_holds_corrections_from_every_source_across_restarts(open_library, library, coffee):
    library.add("Anna", coffee)
    edit_keywords(coffee, "-XMP-dc:Subject-=cup", "-XMP-dc:Subject+=Ben")
    synced(library, coffee)
    list(library.exchange([Image("1", coffee, frozenset({("Cleo",)}), frozenset())], tag=False))
    edit_keywords(coffee, "-XMP-dc:Subject-=Anna", "-XMPToolkit=another")
    synced(library, coffee)
    assert summary(open_library()) == [
        ("another program", "unsure", "Anna", 1),
        ("darktable", "add", "Cleo", 1),
        ("another program", "remove", "cup", 1),
        ("another program", "add", "Ben", 1),
        ("command", "add", "Anna", 1),
    ]


def test_one_revert_after_another_goes_back_in_time(open_library, library, coffee):
    states = [state(library, coffee)]
    for change in ("-XMP-dc:Subject+=Ben", "-XMP-dc:Subject-=cup"):
        edit_keywords(coffee, change)
        synced(library, coffee)
        states.append(state(library, coffee))
    library.remove("drink", coffee)
    for expected in reversed(states):
        assert not open_library().revert().errors
        assert state(library, coffee)[:3] == expected[:3]
    assert state(library, coffee) == states[0]
    with pytest.raises(TaggerError, match="nothing to take back"):
        library.revert()


def test_tagging_and_a_correction_that_changes_nothing_make_no_entry(library, cat):
    assert library.add("Tigger", cat).entry == 1
    assert library.add("Tigger", cat).entry is None
    library.tag(shutil.copy(cat, cat.with_name("copy.jpg")))
    assert len(library.log()) == 1


def test_a_revert_keeps_what_another_program_added_before_and_after(library, cat):
    edit_keywords(cat, "-XMP-dc:Subject+=Tom")  # the index has not seen it
    number = library.add("Tom", cat).entry
    edit_keywords(cat, "-XMP-dc:Subject+=Lisbon")
    assert not library.revert(number).errors
    assert {"Tom", "Lisbon"} <= set(keywords_in(cat))


@pytest.mark.parametrize("later", ["a removal", "a removal and an addition", "an edit that we have not seen"])
def test_a_revert_that_a_later_change_has_overtaken_says_so_and_does_the_rest(library, cat, coffee, later):
    number = library.add("Tom", [cat, coffee]).entry
    if later.startswith("a removal"):
        library.remove("Tom", cat)
    else:
        edit_keywords(cat, "-XMP-dc:Subject-=Tom")
    if later.endswith("addition"):
        library.add("Tom", cat)
    (error,) = library.revert(number).errors
    assert error.startswith(f"{cat}: a later change has overtaken")
    assert ("Tom" in keywords_in(cat), "Tom" in keywords_in(coffee)) == (later.endswith("addition"), False)


def test_an_entry_is_taken_back_only_once_and_an_unknown_one_is_refused(library, cat):
    number = library.remove("cat", cat).entry
    library.revert(number)
    with pytest.raises(TaggerError, match="already, by entry 2"):
        library.revert(number)
    for unknown in (0, -1, 99, 10**30):
        with pytest.raises(TaggerError, match="no entry"):
            library.revert(unknown)


def test_a_revert_follows_a_moved_photo_and_names_a_deleted_one(library, cat, coffee):
    library.add("Tom", [cat, coffee])
    moved = cat.rename(cat.with_name("moved.jpg"))
    coffee.unlink()
    library.tag(cat.parent)
    assert library.revert().errors == [f"{coffee}: it is no longer in the library"]
    assert "Tom" not in keywords_in(moved)


@pytest.mark.parametrize(("action", "word"), [("add", "Tom"), ("remove", "cat")])
@pytest.mark.parametrize("fate", ["offline", "read-only"])
def test_a_revert_reaches_a_file_that_was_out_of_reach_once_it_can(
    library, cat, tmp_path, action, word, fate
):
    before = state(library, cat)
    getattr(library, action)(word, cat)
    if fate == "offline":
        cat.parent.rename(tmp_path / "away")
    else:
        cat.chmod(0o444)
    assert bool(library.revert().errors) == (fate == "read-only")
    if fate == "offline":
        (tmp_path / "away").rename(cat.parent)
    cat.chmod(0o644)
    library.tag(cat.parent)
    assert state(library, cat) == before


def test_an_undo_can_be_taken_back(library, cat):
    before = state(library, cat)
    library.undo(cat.parent)
    assert summary(library) == [("command", "undo", "", 1)]
    library.revert()
    assert state(library, cat) == before


def test_a_retraining_can_be_taken_back_until_another_overtakes_it(library, cats, tmp_path):
    library.add("Tigger", cats[:3])
    library.retrain()
    library.retrain()
    assert summary(library)[:2] == [("command", "retrain", "", 2), ("command", "add", "Tigger", 3)]
    taken_back = library.revert().entry
    assert "Tigger" not in keywords_in(cats[4])
    again = library.revert(taken_back).entry
    assert "Tigger" in keywords_in(cats[4])
    library.remove("coffee", cats[0].with_name("coffee.jpg"))
    library.retrain()
    with pytest.raises(TaggerError, match="later retraining has overtaken"):
        library.revert(again)


def test_the_oldest_entries_go_at_the_limits(library, cat, coffee, monkeypatch):
    monkeypatch.setattr(journal, "MAX_PHOTO_CHANGES", 3)
    for word in "abcd":
        library.add(word, [cat, coffee])
    assert [entry.word for entry in library.log()] == ["d", "c"]
    monkeypatch.setattr(journal, "MAX_ENTRIES", 1)
    library.add("e", cat)
    assert [entry.word for entry in library.log()] == ["e"]


def test_a_forgotten_photos_change_is_never_taken_back_on_another_photo(library, cat):
    number = library.add("Tom", cat).entry
    library.forget(cat)
    library.add("Tom", other := photo(cat.with_name("other.jpg"), "coffee"))
    library.revert(number)
    assert "Tom" in keywords_in(other)


def test_a_damaged_journal_is_set_aside_by_reindex(open_library, cat, home):
    (home / "index" / "journal.sqlite").write_bytes(b"damaged" * 1000)
    assert "tagger reindex" in tagger("log").stderr
    open_library().reindex()
    assert open_library().add("Tom", cat).entry == 1


def test_the_commands_list_entries_and_take_one_back(cat):
    assert "empty" in tagger("log").stderr
    tagger("add", "Tom", cat)
    tagger("remove", "cat", cat)
    assert tagger("revert", 1).stderr == f"Took back entry 1 (added “Tom” to {cat}).\n"
    newest, _, oldest = tagger("log").stdout.splitlines()
    assert newest.endswith(f"took back entry 1 on {cat}")
    assert oldest.endswith(f"added “Tom” to {cat} (taken back by entry 3)")
    assert json.loads(tagger("log", "--json", "--limit", 1).stdout)["reverts"] == 1
    assert tagger("log", 2).stdout == f"{cat}\n"
    assert tagger("revert", 1).returncode == 2


def test_reverting_a_word_that_is_also_a_branch_takes_it_out(library, tmp_path):
    edit_keywords(path := photo(tmp_path / "a.jpg"), f"-{TREE}=Pets|Tom")
    library.tag(path)
    before = state(library, path)
    library.add("Pets", path)
    library.revert()
    assert state(library, path) == before


def test_moving_a_word_in_the_tree_overtakes_its_addition(library, cat):
    number = library.add("Anna", cat).entry
    edit_keywords(cat, f"-{TREE}-=Anna", f"-{TREE}+=People|Anna")
    (error,) = library.revert(number).errors
    assert "overtaken" in error


def test_a_chain_of_reverts_says_rightly_whether_the_first_entry_stands(library, cat):
    number = library.add("Anna", cat).entry
    for _ in range(4):
        number = library.revert(number).entry
        assert (library.log()[-1].reverted_by is None) == ("Anna" in keywords_in(cat))


def test_a_long_run_adds_nothing_to_an_entry_that_was_taken_back(library, cat, coffee, monkeypatch):
    for path in (cat, coffee):
        edit_keywords(path, "-XMP-dc:Subject+=Anna")
    monkeypatch.setattr(sync, "BATCH_SECONDS", 0)
    outcomes = library.sync([cat, coffee])
    next(outcomes)
    library.revert()
    list(outcomes)
    assert [(entry.action, entry.photos) for entry in library.log()] == [
        ("add", 1),
        ("revert", 1),
        ("add", 1),
    ]


def test_a_kill_between_the_journal_and_the_index_enters_a_correction_once(
    open_library, library, cat, monkeypatch
):
    def killed(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Index, "_save", killed)
        with pytest.raises(KeyboardInterrupt):
            library.remove("cat", cat)
    assert synced(open_library(), cat).rejected == ("cat",)
    assert len(library.log()) == 1
    assert not library.revert().errors
    assert "cat" in keywords_in(cat)


def test_a_rejection_that_another_library_takes_back_goes_here_too(open_library, library, cat, tmp_path):
    other = open_library(at=tmp_path / "other")
    library.remove("cat", cat)
    assert synced(other, cat).rejected == ("cat",)
    library.revert()
    assert synced(other, cat).rejected == ()
