from tests.metadata.comparison import copy_of_camera_files, differences, snapshot
from tests.support import words_by


def test_tagging_and_undoing_real_cameras_files_changes_nothing_but_keywords(library, tmp_path):
    folder = copy_of_camera_files(tmp_path / "photos")
    before = snapshot(folder)
    original = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    outcomes = []
    assert library.tag(folder, each=outcomes.append).errors == []
    assert differences(before, snapshot(folder)) == []
    jpegs = [outcome for outcome in outcomes if outcome.path.parent.name == "jpeg"]
    assert len(jpegs) == len([path for path in original if path.parent.name == "jpeg"])
    written = [outcome.path for outcome in jpegs if outcome.written]
    inside = [path for path in written if path.read_bytes() != original[path]]
    assert set(written) >= {outcome.path for outcome in jpegs if words_by("predicted", outcome.photo)}
    assert len(inside) >= 0.95 * len(written) > 0.6 * len(jpegs)  # many were cut down to a blank picture

    again = []
    library.tag(folder, each=again.append)
    assert not [outcome for outcome in again if outcome.decoded or outcome.written]
    assert not [outcome for outcome in library.sync(path for path in written) if outcome.changed]

    assert library.undo(folder).errors == []
    assert differences(before, snapshot(folder)) == []
    assert {path for path in folder.rglob("*") if path.is_file()} == set(original)
