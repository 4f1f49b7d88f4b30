import shutil
import signal
from pathlib import Path

import pytest

from fuzzytagger.watch.folder import LONGEST, SHORTEST, next_interval
from fuzzytagger.watch.mounts import is_share
from tests.support import keywords_in, photo, tagger


def test_a_drive_that_is_away_is_offline_and_takes_its_corrections_when_it_is_back(watch, photos, tmp_path):
    path, away = photo(photos / "cat.jpg"), tmp_path / "away"
    (tmp_path / "link").symlink_to(photos)
    daemon = watch(tmp_path / "link")
    photos.rename(away)
    daemon.has(path, "offline")
    daemon.until(lambda: f"{photos}: offline" in tagger("status").stdout)
    assert tagger("add", "Felix", path).returncode == 0
    daemon.stop()

    photos.mkdir()  # an empty mount point
    daemon = watch(photos)
    assert daemon.entry(path).state == "offline"
    assert '"offline": true' in tagger("search", "Felix", "--json").stdout
    photo(away / "meanwhile.jpg")
    away.rename(photos)
    daemon.wrote(path)
    daemon.wrote(photos / "meanwhile.jpg")
    daemon.wrote(photo(photos / "afterwards.jpg"))
    assert "Felix" in keywords_in(path)
    assert daemon.decoded == set()
    assert (daemon.log.count("is offline"), daemon.log.count("is back")) == (1, 1)


def test_a_drive_inside_a_folder_is_offline_even_once_its_mount_point_is_gone(
    watch, photos, tmp_path, sandbox
):
    drive, point = tmp_path / "drive", photos / "usb"
    drive.mkdir()
    point.mkdir()
    sandbox.run("mount", "-t", "tmpfs", "usb", drive)
    sandbox.run("cp", photo(photos / "local.jpg"), drive / "cat.jpg")
    daemon = watch(photos, inside=sandbox.inside)
    sandbox.run("mount", "--bind", drive, point)
    daemon.wrote(point / "cat.jpg")
    sandbox.run("umount", point)
    sandbox.run("rmdir", point)
    daemon.has(point / "cat.jpg", "offline")
    daemon.stop()
    daemon = watch(photos, inside=sandbox.inside)
    assert daemon.entry(point / "cat.jpg").state == "offline"
    point.mkdir()
    sandbox.run("mount", "--bind", drive, point)
    daemon.has(point / "cat.jpg")


@pytest.mark.parametrize("from_the_start", [True, False])
def test_with_too_many_folders_to_watch_it_says_so_once_and_scans(watch, photos, sandbox, from_the_start):
    def fill():
        for number in range(10):
            (photos / str(number)).mkdir(exist_ok=True)

    sandbox.run("sh", "-c", "echo 3 > /proc/sys/user/max_inotify_watches")
    if from_the_start:
        fill()
    timer = {"watch.folder.SHORTEST": 0.3, "watch.folder.LONGEST": 1}
    daemon = watch(photos, inside=sandbox.inside, constants=timer)
    fill()
    daemon.until(lambda: "scanned on a timer" in daemon.tagger("status"))
    daemon.rests()
    daemon.wrote(photo(photos / "9" / "cat.jpg"))
    assert daemon.log.count("scanned on a timer") == 1


def test_on_a_share_changes_that_send_no_event_are_found_by_a_timed_scan(watch, photos, tmp_path, sandbox):
    """An overlay stands in for the share: what is written to its upper folder sends it no event."""
    server = tmp_path / "server"
    server.mkdir()
    sandbox.run("mount", "-t", "tmpfs", "server", server)
    sandbox.run("mkdir", *(server / name for name in ("lower", "upper", "work")))
    layers = f"lowerdir={server}/lower,upperdir={server}/upper,workdir={server}/work"
    sandbox.run("mount", "-t", "overlay", "share", "-o", layers, photos)
    timer = {"watch.folder.SHORTEST": 0.3, "watch.folder.LONGEST": 1, "watch.mounts.SHARES": "overlay"}
    daemon = watch(photos, inside=sandbox.inside, constants=timer)
    sandbox.run("cp", photo(tmp_path / "cat.jpg"), server / "upper")
    assert "cat" in [word.name for word in daemon.has(photos / "cat.jpg").keywords.predicted]
    assert daemon.log.count("network share") == 1


def test_a_photo_whose_events_were_lost_is_found(watch, photos, tmp_path):
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    daemon = watch(photos)
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        for number in range(room + 100):
            (photos / f"{number % 2}.txt").touch()
        shutil.copy(photo(tmp_path / "cat.jpg"), photos)
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    daemon.wrote(photos / "cat.jpg")


def test_timed_scans_back_off_while_nothing_changes():
    intervals = [SHORTEST]
    for _ in range(12):
        intervals.append(next_interval(intervals[-1], took=0.1, changed=False))
    assert intervals == sorted(intervals)
    assert intervals[-1] == LONGEST
    assert next_interval(LONGEST, took=0.1, changed=True) == SHORTEST
    assert next_interval(SHORTEST, took=60, changed=True) > 600


@pytest.mark.parametrize(
    ("kind", "options", "shared"),
    [
        *((kind, "rw", True) for kind in ("nfs4", "cifs", "smbfs", "fuse.sshfs", "9p")),
        *((kind, "rw", False) for kind in ("ext4", "apfs", "fuseblk", "exfat")),
        ("NTFS", "rw,remote", True),
        ("NTFS", "rw,fixed", False),
    ],
)
def test_shares_are_told_from_local_drives(kind, options, shared):
    assert is_share(kind, options) == shared
