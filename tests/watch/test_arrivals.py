import os
import shutil
import subprocess
import time

import psutil
from PIL import Image

from fuzzytagger.metadata.names import stamp
from tests.support import exiftool, keywords_in, photo, program, tagger


def found(word):
    return set(tagger("search", word).stdout.splitlines())


def test_a_cat_that_is_copied_in_is_found_with_exiftool_and_with_search(watch, photos, tmp_path):
    daemon = watch(photos, constants=None)
    subprocess.run(["cp", photo(tmp_path / "cat.jpg"), photos], check=True)
    daemon.says("cat.jpg: ")
    assert found("cat") == {str(photos / "cat.jpg")}
    assert "cat" in keywords_in(photos / "cat.jpg")
    process = psutil.Process(daemon.process.pid)
    assert all(member.nice() >= 10 for member in (process, *process.children()))


def test_photos_arrive_by_mv_rsync_and_whole_folders_and_copies_need_no_inference(watch, photos, tmp_path):
    card = tmp_path / "card"
    original = photo(card / "cat.jpg")
    shutil.copy(original, photos / "first.jpg")
    daemon = watch(photos)
    for name in ("moved.jpg", "album/deep/inner.jpg"):
        (card / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(original, card / name)
    subprocess.run([program("rsync"), "-a", f"{card}/", photos / "synced"], check=True)
    subprocess.run(["cp", "-r", card / "album", photos / "copied"], check=True)
    subprocess.run(["mv", card / "moved.jpg", card / "album", photos], check=True)
    everything = sorted(photos.rglob("*.jpg"))
    assert len(everything) == 7
    for path in everything:
        daemon.wrote(path)
    assert found("cat") == set(map(str, everything))
    assert daemon.decoded == {"first.jpg"}


def test_a_slow_copy_is_left_alone_until_it_is_complete_and_is_tagged_once(watch, photos, tmp_path):
    data = photo(tmp_path / "cat.jpg").read_bytes()
    daemon = watch(photos)
    held, reopened = photos / "held.jpg", photos / "reopened.jpg"
    with held.open("wb", buffering=0) as file:
        file.write(data)  # a whole picture, but its writer may yet add a video
        reopened.write_bytes(data[:9000])
        daemon.wrote(photo(photos / "bystander.jpg", "coffee"))
        time.sleep(1)
        assert not daemon.entry(held)
        assert (held.read_bytes(), reopened.read_bytes()) == (data, data[:9000])
    with reopened.open("ab") as file:
        file.write(data[9000:])
    stamps = [daemon.wrote(path).stamp for path in (held, reopened)]
    daemon.wrote(photo(photos / "later.jpg", "coffee"))
    daemon.rests()
    assert [stamp(held), stamp(reopened)] == stamps  # our own writes set off no others
    assert Image.open(reopened).tobytes() == Image.open(tmp_path / "cat.jpg").tobytes()
    assert daemon.log.count("held.jpg") == 1
    assert daemon.status()["failed"] == []


def test_a_file_that_is_still_open_when_the_daemon_starts_waits_for_its_close(watch, photos, tmp_path):
    with (photos / "open.jpg").open("wb", buffering=0) as file:
        file.write(photo(tmp_path / "cat.jpg").read_bytes())
        daemon = watch(photos)
        assert not daemon.entry(photos / "open.jpg")
    daemon.wrote(photos / "open.jpg")


def test_an_editors_save_by_rename_is_tagged_again_and_keeps_its_corrections(watch, photos):
    path = photo(photos / "cat.jpg")
    daemon = watch(photos)
    tagger("add", "Felix", path)
    tagger("remove", "cat", path)
    before = daemon.entry(path)
    photo(photos / "cat.jpg.tmp", variant=20, format="JPEG")  # cropped, and with no metadata
    path.rename(photos / "cat.jpg~")
    (photos / "cat.jpg.tmp").rename(path)
    (photos / "cat.jpg~").unlink()
    daemon.until(lambda: daemon.entry(path).fingerprint != before.fingerprint)
    assert found("is:unsure Felix") == found("rejected:cat") == {str(path)}
    assert "cat" not in keywords_in(path)


def test_keywords_edited_in_a_photo_or_its_sidecar_are_corrections(watch, photos):
    path, linked = photo(photos / "cat.jpg"), photo(photos / "linked.jpg", "coffee")
    os.link(linked, photos.parent / "elsewhere.jpg")  # so its keywords go into a sidecar
    daemon = watch(photos)
    exiftool("-overwrite_original", "-XMP-dc:Subject-=cat", path)
    exiftool("-overwrite_original", "-XMP-dc:Subject+=Rome", f"{linked}.xmp")
    daemon.until(lambda: found("rejected:cat") == {str(path)})
    daemon.until(lambda: found("Rome") == {str(linked)})


def test_moves_and_deletions_are_followed_and_corrections_outlive_the_bin(watch, photos, tmp_path):
    path = photo(photos / "2023" / "cat.jpg")
    first = watch(photos)
    tagger("add", "Felix", path)
    identity = first.entry(path).id

    def follows(daemon, new):
        assert daemon.has(new).id == identity
        assert found("Felix") == {str(new)}

    follows(first, path.rename(path.with_name("felix.jpg")))
    follows(first, path.parent.rename(photos / "pets") / "felix.jpg")
    first.stop()
    path = (photos / "pets" / "felix.jpg").rename(photos / "moved while stopped.jpg")
    second = watch(photos)
    follows(second, path)
    (photos / "pets").rmdir()
    path.rename(tmp_path / "bin.jpg")  # the last photo, so the folder is empty now
    second.has(path, "deleted")
    assert found("Felix") == set()
    (photos / "back").mkdir()
    follows(second, path := (tmp_path / "bin.jpg").rename(photos / "back" / "felix.jpg"))
    path.parent.rename(tmp_path / "moved out")
    second.has(path, "deleted")
    assert second.decoded == set()


def test_clutter_and_excluded_photos_are_skipped_until_the_pattern_goes(watch, photos, home, tmp_path):
    (home / "config.toml").write_text(f"folders = ['{photos}']\nexclude = ['exports/']")
    (photos / ".taggerignore").write_text("private/\n")
    daemon, data = watch(), photo(tmp_path / "cat.jpg").read_bytes()
    names = ["@eaDir/a.jpg", "x.lrdata/b/a.jpg", "._a.jpg", ".syncthing.a.jpg.tmp", "exports/a.jpg"]
    skipped = [photos / name for name in [*names, "private/a.jpg"]]
    for path in skipped:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    os.mkfifo(photos / "pipe.jpg")
    daemon.wrote(wanted := photo(photos / "wanted.jpg"))
    (photos / "link.jpg").symlink_to(wanted)
    daemon.wrote(later := photo(photos / "later.jpg"))
    daemon.rests()
    assert found("cat") == {str(wanted), str(later)}
    assert all(path.read_bytes() == data for path in skipped)
    (photos / ".taggerignore").unlink()
    daemon.wrote(photos / "private" / "a.jpg")


def test_two_libraries_on_one_folder_leave_each_other_in_peace(watch, photos, tmp_path):
    (other_home := tmp_path / "other").mkdir()
    (other_home / "config.toml").write_text("language = 'de'")
    old = photo(photos / "old.jpg")
    one = watch(photos)
    tagged = stamp(old)
    other = watch(photos, home=other_home)
    new = photo(photos / "new.jpg", "coffee")
    one.until(lambda: {daemon.has(new).stamp for daemon in (one, other)} == {stamp(new)})
    one.rests()
    other.rests()
    settled = stamp(new)
    time.sleep(2)
    assert (stamp(old), stamp(new)) == (tagged, settled)
    assert {daemon.entry(new).keywords.mode for daemon in (one, other)} == {"tagged", "foreign"}
    assert other.tagger("search", "Katze").splitlines() == [str(old)]


def test_a_folders_last_photo_that_is_deleted_with_its_sidecar_is_not_taken_for_offline(watch, photos, home):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text('write = "sidecar"')
    path = photo(photos / "trip" / "cat.jpg")
    daemon = watch(photos)
    daemon.wrote(path)
    path.unlink()
    path.with_name("cat.jpg.xmp").unlink()
    assert daemon.until(lambda: (entry := daemon.entry(path)).state != "present" and entry).state == "deleted"


def test_a_folder_that_could_not_be_read_is_watched_once_it_can(watch, photos):
    (photos / "locked").mkdir(0)
    no_privilege = [program("setpriv"), "--bounding-set=-all"] if os.geteuid() == 0 else []
    daemon = watch(photos, inside=no_privilege, constants={"watch.folder.SHORTEST": 0.2})
    daemon.says("locked: ")
    (photos / "locked").chmod(0o755)
    daemon.until(lambda: not daemon.status()["daemon"]["problems"])
    daemon.rests()
    daemon.wrote(photo(photos / "locked" / "cat.jpg"))


def test_the_log_tells_photos_that_moved_from_those_that_were_deleted(watch, photos):
    paths = [photo(photos / "trip" / f"{number}.jpg", variant=number) for number in range(3)]
    daemon = watch(photos)
    renamed = paths[0].parent.rename(photos / "Norway")
    daemon.says("3 photos moved")
    daemon.rests()
    assert "deleted" not in daemon.log
    (renamed / "0.jpg").rename(photos / "first.jpg")
    daemon.says("1 photo moved")
    (renamed / "1.jpg").unlink()
    daemon.says("1 photo deleted")
    assert daemon.log.count("deleted") == 1


def test_the_daemon_writes_nothing_back_into_a_photo_that_was_stripped(watch, photos):
    path = photo(photos / "cat.jpg")
    daemon = watch(photos)
    tagger("add", "Felix", path)
    exiftool("-overwrite_original", "-all=", path)
    stripped = path.read_bytes()
    daemon.until(lambda: found("is:unsure") == {str(path)})
    daemon.wrote(photo(photos / "later.jpg", "coffee"))
    time.sleep(1)  # its chance to catch up on writes
    daemon.rests()
    assert path.read_bytes() == stripped
    assert "Unsure    1 photo" in daemon.tagger("status")
    assert "unsure     Felix" in daemon.tagger("show", path)
