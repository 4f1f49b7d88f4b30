from fuzzytagger import Library
from fuzzytagger.library.gate import WRITE_LIMIT
from tests.support import keywords_in, photo, tagger

SMALL_LIMIT = {"library.gate.WRITE_LIMIT": 5}


def sizes(folder):
    return {path.name: path.stat().st_size for path in folder.iterdir()}


def test_a_large_backlog_is_only_indexed_even_across_a_kill_and_new_photos_go_first(watch, photos, tmp_path):
    (old := photos / "old").mkdir()
    data = photo(tmp_path / "cat.jpg", quality=5).read_bytes()
    for number in range(WRITE_LIMIT + 50):
        (old / f"{number:04}.jpg").write_bytes(data)
    for number in range(200):  # these need inference, so they last
        photo(old / f"slow-{number:03}.jpg", "coffee", variant=number, quality=5)
    before = sizes(old)
    daemon = watch(photos, until="into the index alone")
    assert f"{len(before):,} photos (" in daemon.log
    daemon.until(lambda: any(name.startswith("slow") for name in daemon.decoded))  # in whatever order
    daemon.wrote(photo(photos / "new.jpg", "rocket"))
    assert not all(daemon.entry(path) for path in old.glob("slow-*"))
    assert daemon.until(lambda: "left" in daemon.tagger("status"))
    assert daemon.status()["daemon"]["backlog"] > 0
    daemon.process.kill()
    daemon.process.wait()

    for number in range(200):
        if not daemon.entry(slow := old / f"slow-{number:03}.jpg") and number < 197:
            slow.unlink()
            del before[slow.name]
    photo(photos / "while stopped.jpg")
    daemon = watch(photos)
    daemon.wrote(photos / "while stopped.jpg")
    daemon.has(old / "slow-199.jpg")
    daemon.rests()
    assert sizes(old) == before
    assert daemon.status()["pending"] == len(before)


def test_held_photos_stay_held_when_moved_but_take_corrections_and_tag_writes_them(watch, photos, tmp_path):
    for number in range(8):
        photo(photos / "old" / f"{number}.jpg")
    before = sizes(photos / "old")
    daemon = watch(photos, constants=SMALL_LIMIT)
    moved = (photos / "old").rename(photos / "moved")
    for name in before:
        daemon.has(moved / name)
    daemon.rests()
    assert sizes(moved) == before

    photos.rename(tmp_path / "away")
    daemon.has(moved / "3.jpg", "offline")
    tagger("add", "Felix", moved / "3.jpg")
    (tmp_path / "away").rename(photos)
    daemon.wrote(moved / "3.jpg")
    assert "Felix" in keywords_in(moved / "3.jpg")
    daemon.rests()
    assert daemon.status()["pending"] == 7
    assert daemon.log.count("into the index alone") == 1

    assert tagger("tag", photos).returncode == 0
    assert daemon.status()["pending"] == 0
    assert "cat" in keywords_in(moved / "7.jpg")


def test_a_restart_decodes_and_writes_nothing_and_leaves_an_undone_photo_alone(watch, photos):
    paths = [photo(photos / "cat.jpg"), photo(photos / "undone.jpg", "coffee")]
    with Library() as library:
        library.tag(photos)
        library.undo(paths[1])
    before = [path.stat().st_ctime_ns for path in paths]
    daemon = watch(photos)
    daemon.rests()
    assert [path.stat().st_ctime_ns for path in paths] == before
    assert daemon.decoded == set()
    daemon.has(moved := paths[1].rename(photos / "moved.jpg"))
    assert keywords_in(moved) == []
