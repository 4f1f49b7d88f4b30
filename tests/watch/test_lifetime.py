import json
import signal

import psutil
import pytest

from fuzzytagger import Library
from tests.support import eventually, keywords_in, photo, tagger


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_a_second_daemon_is_refused_and_status_tells_whether_one_runs(watch, photos, home):
    assert "not running" in tagger("status").stdout
    daemon = watch(photos)
    second = tagger("watch", photos)
    assert second.returncode == 2
    assert f"already running for this library (process {daemon.process.pid})" in second.stderr
    shown = tagger("status").stdout
    assert f"running (process {daemon.process.pid})" in shown
    assert f"{photos}: online" in shown
    assert str(home / "config.toml") in shown
    daemon.process.kill()
    daemon.process.wait()
    assert json.loads(tagger("status", "--json").stdout)["running"] is False


@pytest.mark.parametrize(
    ("settings", "folder", "message"),
    [
        ("", None, "Name a folder"),
        ("", "typo", "typo: there is no such folder"),
        ("", "file.jpg", "this is a file"),
        ("model = 'defualt'", ".", "defualt"),
        ("exclude = ['[z-a]']", ".", "not a gitignore pattern"),
    ],
)
def test_a_slip_at_the_start_gives_one_line(home, photos, settings, folder, message):
    (home / "config.toml").write_text(settings)
    (photos / "file.jpg").touch()
    result = tagger("watch", *([photos / folder] if folder else []))
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert message in line


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_it_stops_though_a_decoder_hangs_and_leaves_no_worker(watch, photos, stop):
    daemon = watch(photos)
    photo(photos / "hangs.jpg")
    daemon.until(lambda: daemon.decoded)
    workers = psutil.Process(daemon.process.pid).children()
    daemon.process.send_signal(stop)
    assert daemon.process.wait(20) == (-stop if stop == signal.SIGKILL else 0)
    eventually(lambda: all(map(is_gone, workers)))
    assert "Traceback" not in daemon.log
    assert not daemon.entry(photos / "hangs.jpg")  # it is not to blame, and is tried again


def test_a_photo_that_is_broken_or_crashes_or_hangs_a_decoder_costs_only_itself_once(watch, photos):
    for variant, name in enumerate(["crashes", "hangs", "sound"]):
        photo(photos / f"{name}.jpg", variant=variant)
    (photos / "empty.jpg").touch()
    daemon = watch(photos, constants={"vision.worker.PATIENCE": 6, "watch.progress.GRACE_SECONDS": 0})
    daemon.wrote(photos / "sound.jpg")
    daemon.says("crashes.jpg: it crashes its decoder")
    shown = tagger("status").stdout
    assert all(f"{name}.jpg: " in shown for name in ("crashes", "hangs", "empty"))
    daemon.stop()
    again = watch(photos)
    again.rests()
    assert again.decoded == set()
    assert ".jpg" not in again.log


def test_the_model_is_unloaded_when_idle_and_comes_back_for_the_next_photo(watch, photos):
    daemon = watch(photos, constants={"watch.daemon.UNLOAD_SECONDS": 0.5})
    daemon.wrote(photo(photos / "cat.jpg"))
    daemon.until(lambda: not psutil.Process(daemon.process.pid).children())
    daemon.wrote(photo(photos / "coffee.jpg", "coffee"))


def test_a_mistyped_vocabulary_pauses_it_and_a_mended_one_is_applied(watch, photos, home):
    old = photo(photos / "old.jpg")
    daemon = watch(photos)
    (home / "vocabulary.txt").write_text("cat =\n")
    new = photo(photos / "new.jpg")
    daemon.says("vocabulary.txt")
    (home / "vocabulary.txt").write_text("cat = moggy\n")
    daemon.wrote(new)
    daemon.until(lambda: "moggy" in keywords_in(old))
    assert "cat" not in keywords_in(old)
    assert daemon.log.count("vocabulary.txt") == 1
    assert daemon.decoded == {"old.jpg"}


def test_without_its_model_it_waits_and_says_why(watch, photos, home, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "no weights here"))
    (home / "config.toml").write_text("weights = 'not-here'")
    daemon = watch(photos)
    photo(photos / "cat.jpg")
    daemon.until(lambda: "not-here" in " ".join(daemon.status()["daemon"]["problems"]))
    assert daemon.status()["daemon"]["backlog"] == 1
    assert daemon.status()["failed"] == []


def test_it_outlasts_a_full_disk_under_the_photos_or_under_the_index(watch, photos, tmp_path, sandbox):
    def fill(folder):
        sandbox.run("sh", "-c", 'cat /dev/zero > "$0/ballast" 2> /dev/null; true', folder)

    def written(name):
        shown = daemon.tagger("show", "--json", photos / name)
        return shown and not json.loads(shown)["pending"]

    (home := tmp_path / "small home").mkdir()
    for folder in (photos, home):
        sandbox.run("mount", "-t", "tmpfs", "-o", "size=4m", "small", folder)
    retry = {
        "watch.upkeep.FIRST_RETRY": 0.5,
        "watch.backoff.LONGEST_WAIT": 0.5,
        "watch.progress.GRACE_SECONDS": 0,
    }
    daemon = watch(photos, home=home, inside=sandbox.inside, constants=retry)
    sandbox.run("cp", photo(tmp_path / "cat.jpg"), photos / "cat.part")
    fill(photos)
    sandbox.run("mv", photos / "cat.part", photos / "cat.jpg")
    daemon.says("no space left")
    sandbox.run("rm", photos / "ballast")
    daemon.until(lambda: written("cat.jpg"))

    fill(home)
    sandbox.run("cp", photo(tmp_path / "coffee.jpg", "coffee"), photos)
    daemon.says("keeps trying")
    sandbox.run("rm", home / "ballast")
    daemon.until(lambda: written("coffee.jpg"))


def test_it_retrains_once_corrections_have_gathered_and_follows_a_rollback(watch, photos):
    subjects = ["cat"] * 6 + ["coffee", "rocket", "grass", "bricks"]
    paths = [photo(photos / f"{n}" / "a.jpg", subject, variant=7 * n) for n, subject in enumerate(subjects)]
    daemon = watch(photos, constants={"watch.upkeep.RETRAIN_SECONDS": 0.5})
    tagger("add", "Felix", *paths[:5])
    daemon.says("Learned from your corrections")
    assert "Felix" not in keywords_in(paths[5])
    untrained = daemon.entry(paths[5]).model
    tagger("teach", "Felix")
    assert "Felix" in keywords_in(daemon.wrote(photo(photos / "new.jpg", variant=3)).path)
    Library().rollback()
    later = daemon.wrote(photo(photos / "later.jpg", variant=4))
    assert later.model == untrained
    daemon.rests()
    assert daemon.log.count("Learned") == 1
