import os

import pytest
from PIL import Image

from fuzzytagger.library.sync import sync, update, writing
from tests.support import edit_keywords, keywords_in, photo, words_by


def outcomes(library, path, **options):
    seen = []
    library.tag(path, each=seen.append, **options)
    return seen


def contents(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "-shm" not in path.name
    }


def test_keywords_reach_the_file_flat_and_under_our_root(library, cat):
    assert set(keywords_in(cat)) == set(library.photo(cat).words)
    assert "Auto tags|animal|cat" in keywords_in(cat, "XMP-lr:HierarchicalSubject")
    assert "cat" in keywords_in(cat, "XPKeywords")[0].split(";")


def test_a_second_run_decodes_and_writes_nothing(library, cat):
    before = cat.stat().st_ctime_ns
    for target in cat.parent, cat:
        (outcome,) = outcomes(library, target)
        assert (outcome.decoded, outcome.written, outcome.changed) == (False, False, False)
    assert cat.stat().st_ctime_ns == before


def test_a_blank_frame_gets_no_keyword_and_is_not_written(library, tmp_path):
    path = tmp_path / "blank.jpg"
    Image.new("RGB", (640, 480), "black").save(path)
    assert library.tag(path).written == 0
    assert [found.path for found in library.search("is:untagged")] == [path]


def test_a_dry_run_writes_nothing_anywhere(library, cat, home, tmp_path):
    new = photo(cat.with_name("coffee.jpg"), "coffee")
    before = contents(tmp_path), contents(home)
    found = {outcome.path: outcome.photo for outcome in outcomes(library, cat.parent, dry_run=True)}
    assert "coffee" in found[new].words
    assert (contents(tmp_path), contents(home)) == before


def test_a_dry_run_makes_no_index(library, home, tmp_path):
    assert library.tag(photo(tmp_path / "a.jpg"), dry_run=True).photos == 1
    assert not list(home.iterdir())


def test_a_broken_photo_is_reported_once_and_tried_again_when_it_changes(library, cat):
    whole = photo(cat.with_name("cut.jpg"), "coffee").read_bytes()
    cat.with_name("cut.jpg").write_bytes(whole[: len(whole) // 2])
    cat.with_name("clip.wmv").write_bytes(b"video")
    good = photo(cat.with_name("rocket.jpg"), "rocket")
    (error,) = library.tag(cat.parent).errors
    assert error.startswith(str(cat.with_name("cut.jpg")))
    assert keywords_in(good)
    again = library.tag(cat.parent)
    assert (again.errors, again.failed_before) == ([], 1)
    cat.with_name("cut.jpg").write_bytes(whole)
    assert library.tag(cat.parent).written == 1


def test_a_misnamed_photo_is_handled_by_its_content(library, tmp_path):
    path = photo(tmp_path / "a.png").rename(tmp_path / "a.jpg")
    assert library.tag(path).written == 1
    assert Image.open(path).format == "PNG"
    assert "cat" in keywords_in(path)


def test_a_read_only_photo_is_left_alone_and_its_corrections_wait_in_the_index(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    original = path.read_bytes()
    path.chmod(0o444)
    assert len(library.tag(tmp_path).errors) == 1
    assert not library.tag(tmp_path).errors
    library.add("Tigger", path)
    assert library.search("tigger cat")[0].pending
    assert contents(tmp_path) == {path: original}
    path.chmod(0o644)
    library.tag(tmp_path)
    assert {"Tigger", "cat"} <= set(keywords_in(path))


def test_a_photo_with_no_date_keeps_that_of_its_file(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    os.utime(path, (1_000_000_000, 1_000_000_000))
    library.tag(path)
    assert path.stat().st_mtime == 1_000_000_002
    assert library.search("date:2001-09")


def test_a_photo_that_is_moved_away_during_our_work_does_not_stop_the_run(library, tmp_path, monkeypatch):
    path, merge = photo(tmp_path / "a.jpg"), update.first_sight

    def moving(*arguments):
        path.rename(tmp_path / "b.jpg")
        return merge(*arguments)

    monkeypatch.setattr(update, "first_sight", moving)
    report = library.tag(path)
    assert (report.gone, report.errors) == (1, [])


def test_a_photo_replaced_before_its_decoding_does_not_get_the_others_words(library, tmp_path, monkeypatch):
    path, read = photo(tmp_path / "a.jpg"), sync.read

    def replacing(_):
        monkeypatch.setattr(sync, "read", read)
        found = read(path)
        photo(path, "coffee")
        return found

    monkeypatch.setattr(sync, "read", replacing)
    library.tag([path])
    library.tag(again := photo(tmp_path / "b.jpg"))
    assert "coffee" in library.photo(path).words
    assert "cat" in library.photo(again).words


def test_an_edit_that_keeps_size_and_time_is_noticed(library, cat):
    library.add("Tigger", cat)
    status = cat.stat()
    cat.write_bytes(cat.read_bytes().replace(b"<rdf:li>Tigger<", b"<rdf:li>Tiggar<", 1))
    os.utime(cat, ns=(status.st_atime_ns, status.st_mtime_ns))
    library.tag(cat.parent)
    assert "Tiggar" in library.photo(cat).words


def test_another_programs_save_during_our_work_wins(library, tmp_path, monkeypatch):
    path, write = photo(tmp_path / "a.jpg"), writing.write

    def overtaken(*arguments, **options):
        monkeypatch.setattr(writing, "write", write)
        edit_keywords(path, "-XMP-dc:Subject=saved meanwhile")
        return write(*arguments, **options)

    monkeypatch.setattr(writing, "write", overtaken)
    assert not library.tag(path).errors
    assert {"saved meanwhile", "cat"} <= set(keywords_in(path))


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        ('write = "none"', {"a.jpg"}),
        ('write = "sidecar"', {"a.jpg", "a.jpg.xmp"}),
        ('write = "sidecar"\nsidecar = "photo.xmp"', {"a.jpg", "a.xmp"}),
    ],
)
def test_the_settings_can_keep_photos_unwritten(open_library, tmp_path, settings, files):
    library, path = open_library(settings), photo(tmp_path / "a.jpg")
    original = path.read_bytes()
    library.tag(tmp_path)
    library.add("Tigger", path)
    assert library.search("cat tigger")
    assert {file.name for file in tmp_path.iterdir()} == files
    library.undo(tmp_path)
    assert path.read_bytes() == original


def test_nothing_is_written_through_a_link_to_outside_the_folder(library, tmp_path):
    outside = photo(tmp_path / "outside" / "a.jpg")
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "link.jpg").symlink_to(outside)
    (tmp_path / "photos" / "folder").symlink_to(outside.parent)
    before = contents(outside.parent)
    library.tag(tmp_path / "photos")
    library.tag(tmp_path / "photos" / "link.jpg")
    assert contents(outside.parent) == before
    assert (tmp_path / "photos" / "link.jpg").is_symlink()


def test_undo_gives_back_the_very_file_and_the_daemons_step_leaves_it_alone(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    original = path.read_bytes()
    library.tag(path)
    library.undo(tmp_path)
    list(library.sync([path]))
    library.rescore()
    assert path.read_bytes() == original
    assert not library.search("cat")
    library.tag(tmp_path)
    assert "cat" in keywords_in(path)


@pytest.mark.parametrize("settings", ["", 'write = "none"', 'write = "sidecar"'])
def test_undo_keeps_the_owners_words_whatever_library_does_it(open_library, library, cat, tmp_path, settings):
    library.add("Tigger", cat)
    library.add("cat", cat)
    open_library(settings, at=tmp_path / "other").undo(cat.parent)
    assert set(keywords_in(cat)) == {"Tigger", "cat"}
    assert b"fuzzytagger" not in cat.read_bytes()


def test_an_excluded_photo_is_left_alone_even_when_it_is_named(library, tmp_path, caplog):
    path = photo(tmp_path / "scans" / "a.jpg")
    (tmp_path / ".taggerignore").write_text("scans/")
    caplog.set_level("INFO")
    assert library.tag(path).photos == 0
    assert "excluded" in caplog.text
    assert not keywords_in(path)


def test_undo_reaches_a_photo_that_was_excluded_after_it_was_tagged(library, cat):
    cat.with_name(".taggerignore").write_text("cat.*")
    assert library.undo(cat.parent).written == 1
    assert not keywords_in(cat)


def test_another_librarys_photo_is_left_alone_until_it_is_tagged(open_library, library, cat, tmp_path):
    other, before = open_library('language = "de"', at=tmp_path / "other"), cat.read_bytes()
    list(other.sync([cat]))
    assert cat.read_bytes() == before
    assert other.search("Katze")
    assert words_by("owner", other.photo(cat)) == set()
    other.tag(cat.parent)
    list(library.sync([cat]))
    assert "Katze" in keywords_in(cat)
    assert "cat" not in keywords_in(cat)
    assert not library.photo(cat).rejected
    assert library.search("cat")


@pytest.mark.parametrize("replaced", [True, False], ids=["replaced", "deleted"])
def test_a_copy_takes_nothing_from_a_twin_that_changes_before_it_is_decoded(
    library, tmp_path, monkeypatch, replaced
):
    copies = {photo(tmp_path / "photos" / name) for name in ("a.jpg", "b.jpg")}
    submit = library.pool.submit

    def change_and_submit(path):
        if len(copies) == 2:
            copies.remove(path)
            path.unlink()
            if replaced:
                photo(path, "coffee")
        return submit(path)

    monkeypatch.setattr(library.pool, "submit", change_and_submit)
    assert not any(outcome.error for outcome in outcomes(library, tmp_path / "photos"))
    assert "cat" in library.photo(copies.pop()).words
