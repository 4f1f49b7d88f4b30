from dataclasses import replace

import pytest

from fuzzytagger.errors import TaggerError
from fuzzytagger.web.history import History
from tests.support import exiftool, keywords_in


def state(library, path):
    entry = library.entry(path)
    marks = sorted(map(tuple, entry.owner)), sorted(entry.taught), sorted(entry.rejected)
    fields = [sorted(keywords_in(path, tag)) for tag in ("XMP-dc:Subject", "XMP-lr:HierarchicalSubject")]
    return marks, dict(entry.predicted), entry.pending, fields


@pytest.mark.parametrize("action", ["add", "remove", "withdraw"])
def test_undo_puts_back_what_stood_in_each_photo_of_a_mixed_selection(library, photos, action):
    predicted, confirmed, rejected = (photos / f"cat{number}.jpg" for number in range(3))
    absent, found = photos / "coffee0.jpg", photos / "rocket0.jpg"
    library.add("cat", confirmed)
    library.remove("cat", rejected)
    library.undo(found)
    library.forget(found)
    exiftool("-overwrite_original", "-XMP-dc:Subject=Cats", "-XMP-lr:HierarchicalSubject=Pets|Cats", found)
    library.tag(found)
    assert "cat" in library.entry(predicted).predicted
    assert not library.entry(found).taught
    selection, history = [predicted, confirmed, rejected, absent, found], History(library)
    before = [state(library, path) for path in selection]

    step, report = history.correct(action, "cat", selection)
    assert not report.errors
    assert library.entry(confirmed if action == "remove" else rejected).rejected == (
        ["cat"] if action == "remove" else ()
    )
    assert history.undo(step)[1] == []

    assert [state(library, path) for path in selection] == before
    assert library.tag(selection).written == 0


def test_undo_keeps_what_another_program_added_before_and_after(library, photos):
    path, history = photos / "cat0.jpg", History(library)
    exiftool("-overwrite_original", "-XMP-dc:Subject+=Tom", path)  # the index has not seen it
    step, _ = history.correct("add", "Tom", [path])
    exiftool("-overwrite_original", "-XMP-dc:Subject+=Lisbon", path)
    history.undo(step)
    assert {"Tom", "Lisbon"} <= set(keywords_in(path))


def test_undoing_the_rejection_of_a_parent_brings_back_its_children(library, photos):
    path, history = photos / "cat0.jpg", History(library)
    step, _ = history.correct("remove", "animal", [path])
    assert not {"animal", "cat"} & set(keywords_in(path))
    history.undo(step)
    assert {"animal", "cat"} <= set(keywords_in(path))
    with pytest.raises(TaggerError, match="no longer"):
        history.undo(step)


def test_a_correction_to_an_offline_photo_can_be_undone(library, photos):
    path, history = photos / "cat0.jpg", History(library)
    before = library.entry(path)
    path.unlink()
    with library.index.writing():
        library.index.put(replace(before, state="offline"))
    step, _ = history.correct("remove", "cat", [path])
    assert "cat" not in library.photo(path).words
    history.undo(step)
    assert library.entry(path) == replace(before, state="offline", pending=True)


@pytest.mark.parametrize(("action", "word"), [("add", "Tom"), ("remove", "cat")])
@pytest.mark.parametrize("fate", ["offline", "read-only"])
@pytest.mark.parametrize("way", ["undo", "withdraw"])
def test_taking_back_what_is_in_a_file_out_of_reach_is_refused(library, photos, action, word, fate, way):
    path, history = photos / "cat0.jpg", History(library)
    step, _ = history.correct(action, word, [path])
    corrected = state(library, path)
    if fate == "offline":
        away = photos.rename(photos.with_name("away"))
        library.tag(photos)
    else:
        path.chmod(0o444)
    errors = history.undo(step)[1] if way == "undo" else history.correct(way, word, [path])[1].errors
    assert errors == [f"{path}: the correction stays, as the file can't be written now"]
    assert (word in library.photo(path).words) == (action == "add")
    if fate == "offline":
        away.rename(photos)
    path.chmod(0o644)
    library.tag(photos)
    assert state(library, path) == corrected
