import os
import shutil
from pathlib import Path

import pytest

from fuzzytagger.index.entry import Entry
from fuzzytagger.library.register import Register
from fuzzytagger.library.scan import scan
from fuzzytagger.library.scan.exclusion import Patterns
from fuzzytagger.library.scan.listing import Tree
from fuzzytagger.library.scan.scan import Scan
from fuzzytagger.library.sync.presence import Presence
from fuzzytagger.metadata.names import draft_name, stamp
from tests.support import open_index


@pytest.fixture
def root(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def index(home):
    return open_index(home / "index")


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(os.fsencode(name))


def seen(root, exclude=(), index=None):
    listings = Tree(root, Patterns(exclude), index).listings()
    paths = (Path(listing.folder, name) for listing in listings for name in listing.stamps)
    return {path.relative_to(root).as_posix() for path in paths}


def enter(index, root):
    with index.writing():
        for name in seen(root):
            index.put(Entry(str(root / name), stamp=stamp(root / name), fingerprint="0"))


def changes(index, root, exclude=()):
    """Whether each photo that a scan reports is there."""
    scan = Scan(index, Tree(root, Patterns(exclude), index))
    there = {os.path.relpath(found.path, root): True for found in scan.photos()}
    gone = Presence(index, Register(index.folder)).after_scan(scan).gone
    return there | {os.path.relpath(path, root): False for path in gone}


def survey(index, root, **options):
    scan = Scan(index, Tree(root, Patterns(), index), **options)
    return list(scan.photos(unchanged=True)), scan.tree.complaints


def test_caches_bins_and_temporary_files_are_skipped_but_not_names_that_only_look_alike(root):
    folders = ["@eaDir", "#recycle", ".thumbnails", "x Previews.lrdata", "P.photoslibrary", "$RECYCLE.BIN"]
    make(root, *(f"{folder}/deep/a.jpg" for folder in folders))
    make(root, "._a.jpg", ".a.jpg.Xy12Z", "~syncthing~a.jpg", "a.jpg.part", "a.digikamtempfile.jpg", "jpg")
    wanted = {"#1 trip/a.jpg", "@home/a.JPG", "~a.jpg", "folder.jpg/a.CR2"}
    make(root, *wanted)
    os.mkfifo(root / "pipe.jpg")
    assert seen(root) == wanted


def test_a_nearer_ignore_file_overrules_a_farther_one_and_the_settings(root):
    make(
        root,
        "a.png",
        "a.jpg",
        "exports/a.jpg",
        "scans/a.png",
        "scans/exports/b.jpg",
        "raw/a.jpg",
        "x/raw/a.jpg",
    )
    (root / ".taggerignore").write_text("# mine\n/raw\n")
    (root / "scans" / ".taggerignore").write_text("!*.png\n")
    assert seen(root, ["*.png", "exports/"]) == {"a.jpg", "scans/a.png", "x/raw/a.jpg"}


@pytest.mark.parametrize(
    "text",
    [
        "Zürich/old/",
        "\ufeffZürich/old/\r\n\r\n",
        "  zürich/OLD  ",
        "Zürich\\old\\",
        "./Zu\u0308rich/old",
        "#\rZürich/old",
    ],
)
def test_a_pattern_holds_however_it_is_typed(root, text):
    make(root, "Zürich/old/a.jpg", "Zürich/a.jpg")
    (root / ".taggerignore").write_bytes(text.encode())
    assert seen(root) == {"Zürich/a.jpg"}
    assert seen(root / "Zürich") == {"a.jpg"}
    assert seen(root / "Zürich" / "old") == set()


def test_the_settings_may_exclude_by_a_whole_path(root, monkeypatch):
    monkeypatch.setenv("HOME", str(root.parent))
    make(root, "a/1.jpg", "b/1.jpg", "c/1.jpg", "d/1.jpg")
    assert seen(root, [f"{root}/a", "~/photos/b/", "/c"]) == {"d/1.jpg"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("private".encode("utf-16"), "save the file as UTF-8"),
        ("private".encode("utf-16-le"), "save the file as UTF-8"),
        (b"[z-a]", "not a gitignore pattern"),
        (b"a\n" * 600_000, "larger than the limit"),
    ],
    ids=["UTF-16", "UTF-16 with no mark", "bad pattern", "huge"],
)
def test_an_ignore_file_that_cannot_be_understood_keeps_its_folder_out(root, index, data, cause):
    make(root, "a.jpg", "family/private/a.jpg")
    enter(index, root)
    (root / "family" / ".taggerignore").write_bytes(data)
    found, (complaint,) = survey(index, root)
    assert [each.path for each in found] == [str(root / "a.jpg")]
    assert cause in complaint


def test_links_to_folders_and_to_photos_that_are_indexed_anyway_are_skipped(root, index, tmp_path):
    make(root, "a.jpg", "album/notes.txt")
    make(tmp_path, "indexed/b.jpg", "outside/c.jpg")
    enter(index, tmp_path / "indexed")
    for target in (
        root / "a.jpg",
        tmp_path / "indexed/b.jpg",
        tmp_path / "outside/c.jpg",
        tmp_path / "no.jpg",
    ):
        (root / "album" / target.name).symlink_to(target)
    (root / "folder").symlink_to(tmp_path / "outside")
    (root / "loop.jpg").symlink_to(root / "loop.jpg")
    assert seen(root, index=index) == {"a.jpg", "album/c.jpg"}


def test_only_changes_are_reported_whatever_the_names_and_sidecars(root, index):
    odd = os.fsdecode(b"caf\xe9\n.jpg")
    make(root, odd, "a.CR2", "a.jpg", "a.xmp", "b.jpg", "b.jpg.XMP", "c.jpg", "d.jpg")
    enter(index, root)
    assert changes(index, root) == {}
    assert all(found.unchanged for found in survey(index, root)[0])
    (root / "a.xmp").write_text("edited")
    (root / "b.jpg.XMP").unlink()
    (root / "c.jpg").unlink()
    make(root, "e.jpg")
    assert changes(index, root, ["d.jpg"]) == {"a.CR2": True, "b.jpg": True, "c.jpg": False, "e.jpg": True}


def test_an_emptied_folder_is_offline_but_a_deleted_one_and_a_moved_photo_are_gone(root, index):
    make(root, "usb/2020/a.jpg", "usb/.hidden", "deleted/b.jpg", "inbox/c.jpg")
    enter(index, root)
    shutil.rmtree(root / "usb" / "2020")
    shutil.rmtree(root / "deleted")
    (root / "inbox" / "c.jpg").rename(root / "c.jpg")
    assert changes(index, root) == {"deleted/b.jpg": False, "inbox/c.jpg": False, "c.jpg": True}
    assert [entry.path for entry in index.cache.select("state = 'offline'")] == [str(root / "usb/2020/a.jpg")]


def test_photos_that_come_back_unchanged_are_present_again_without_being_read(root, index, tmp_path):
    make(root, "a.jpg", "b.jpg")
    enter(index, root)
    root.rename(tmp_path / "away")
    assert changes(index, root) == {}
    assert index.find.counts().offline == 2
    (tmp_path / "away" / "b.jpg").write_text("edited elsewhere")
    (tmp_path / "away").rename(root)
    assert changes(index, root) == {"b.jpg": True}
    assert index.get(root / "a.jpg").state == "present"


def test_old_drafts_are_removed_except_in_a_dry_run(root, index, monkeypatch):
    make(root, draft := draft_name(), ".other.tmp")
    os.utime(root / draft, (0, 0))  # as a live draft of an old photo has it
    survey(index, root)
    monkeypatch.setattr(scan, "DRAFT_SECONDS", -1)
    survey(index, root, dry_run=True)
    assert (root / draft).exists()
    survey(index, root)
    assert os.listdir(root) == [".other.tmp"]


def test_another_programs_folder_is_skipped_also_when_a_shells_star_names_it(root):
    make(root, "Photos Library.photoslibrary/originals/a.jpg", "@eaDir/a.jpg", ".hidden/a.jpg")
    for tree in (Tree(root / "Photos Library.photoslibrary", Patterns()), Tree(root / "@eaDir", Patterns())):
        assert list(tree.listings()) == []
        assert tree.complaints == [f"{tree.root}: skipped, as it belongs to another program"]
        assert not tree.includes(tree.root / "a.jpg")
    assert seen(root / ".hidden") == {"a.jpg"}


@pytest.mark.parametrize("pattern", ["exports\\*", "exports\\*.jpg", "**\\exports\\**", '"exports"'])
def test_a_pattern_holds_as_windows_spells_it(root, pattern):
    make(root, "exports/a.jpg", "b.jpg")
    assert seen(root, [pattern]) == {"b.jpg"}
