import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from fuzzytagger.errors import PhotoError, TaggerError
from fuzzytagger.vision import worker
from fuzzytagger.vision.pool import Pool
from fuzzytagger.vision.sketch import same_picture
from tests.support import ROOT, eventually, photo
from tests.vision.probe import (
    CRASH,
    SLEEP,
    SLOW,
    SPIN,
    Probe,
    Shrinking,
    Stillborn,
    Unloadable,
    grey,
    level_of,
    process_of,
)

posix = pytest.mark.skipif(os.name != "posix", reason="uses signals")


@pytest.fixture
def pool():
    with closing(Pool(Probe(), 2)) as pool:
        yield pool


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def script(folder, body):
    """A program with no `__main__` guard, in a process group of its own as at a terminal."""
    path = folder / "script.py"
    path.write_text(
        f"import sys, time\nsys.path.append({str(ROOT)!r})\nfrom pathlib import Path\n"
        "from fuzzytagger.vision.pool import Pool\nfrom tests.vision.probe import *\n"
        f"pool, here = Pool(Probe(), 1), Path({str(folder)!r})\n{body}"
    )
    return subprocess.Popen([sys.executable, "-u", path], stdout=subprocess.PIPE, text=True, process_group=0)


def test_each_photo_gets_its_own_answer_from_any_thread(pool, tmp_path):
    paths = [grey(tmp_path, level) for level in range(100, 130)]
    with ThreadPoolExecutor(3) as threads:
        futures = list(threads.map(pool.submit, paths))
    assert [level_of(future) for future in futures] == list(range(100, 130))


def test_each_photo_comes_with_its_sketch_whatever_the_features_do_to_the_image(tmp_path):
    paths = [
        photo(tmp_path / "cat.jpg"),
        photo(tmp_path / "cropped.png", variant=130),
        photo(tmp_path / "coffee.jpg", "coffee"),
    ]
    with closing(Pool(Shrinking(), 1)) as pool:
        cat, cropped, coffee = (pool.submit(path).result(90).sketch for path in paths)
    assert same_picture(cat, cropped)
    assert not same_picture(cat, coffee)


def test_a_second_worker_starts_only_when_the_first_is_busy(pool, tmp_path):
    path = grey(tmp_path, SLOW)
    assert len({process_of(pool.submit(path)) for _ in range(3)}) == 1
    assert len({process_of(future) for future in [pool.submit(path) for _ in range(4)]}) == 2


def test_a_broken_or_missing_photo_is_named(pool, tmp_path):
    (tmp_path / "text.jpg").write_text("no photo")
    for name, cause in [("text.jpg", "not a kind of photo"), ("gone.jpg", "no such file")]:
        with pytest.raises(PhotoError, match=cause) as raised:
            pool.submit(tmp_path / name).result()
        assert raised.value.path == tmp_path / name


def test_a_crash_costs_only_its_photo(pool, tmp_path):
    before, crash, after = (pool.submit(grey(tmp_path, level)) for level in (100, CRASH, 101))
    with pytest.raises(PhotoError, match="crashes"):
        crash.result()
    assert (level_of(before), level_of(after)) == (100, 101)


@pytest.mark.parametrize("hang", [SLEEP, SPIN])
def test_a_hang_costs_only_its_photo(pool, tmp_path, monkeypatch, hang):
    assert level_of(pool.submit(grey(tmp_path, 100))) == 100
    with monkeypatch.context() as impatient:
        impatient.setattr(worker, "PATIENCE", 0.6)
        with pytest.raises(PhotoError, match="not done"):
            pool.submit(grey(tmp_path, hang)).result()
    assert level_of(pool.submit(grey(tmp_path, 101))) == 101


def test_a_worker_killed_from_outside_loses_no_photo(pool, tmp_path):
    psutil.Process(process_of(pool.submit(grey(tmp_path, 100)))).kill()
    assert level_of(pool.submit(grey(tmp_path, 101))) == 101


@pytest.mark.parametrize(
    ("features", "cause"), [(Unloadable(), "model is missing"), (Stillborn(), "could not start")]
)
def test_a_worker_that_cannot_start_is_no_fault_of_the_photo(tmp_path, features, cause):
    with closing(Pool(features, 1)) as pool, pytest.raises(TaggerError, match=cause) as raised:
        pool.submit(grey(tmp_path, 100)).result()
    assert not isinstance(raised.value, PhotoError)


def test_closing_stops_busy_workers_and_blames_no_photo(pool, tmp_path):
    pid = process_of(pool.submit(grey(tmp_path, 100)))
    path = grey(tmp_path, SLEEP)
    futures = [pool.submit(path) for _ in range(4)]
    pool.close()
    assert {type(future.exception(90)) for future in futures} == {TaggerError}
    eventually(lambda: gone(pid))
    assert level_of(pool.submit(grey(tmp_path, 101))) == 101


@posix
def test_background_workers_give_way(tmp_path):
    with closing(Pool(Probe(), 1, background=True)) as pool:
        assert psutil.Process(process_of(pool.submit(grey(tmp_path, 100)))).nice() == 19


@posix
def test_a_script_needs_no_main_guard_and_its_workers_outlast_ctrl_c(tmp_path):
    body = """
try:
    print(process_of(pool.submit(grey(here, 100))))
    time.sleep(90)
except KeyboardInterrupt:
    print(process_of(pool.submit(grey(here, 100))))
"""
    with script(
        tmp_path, "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)" + body
    ) as parent:
        first = parent.stdout.readline()
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.stdout.read() == first
    assert parent.returncode == 0


@posix
@pytest.mark.parametrize("hang", [SLEEP, SPIN] if sys.platform == "linux" else [SLEEP])
def test_workers_die_with_their_parent(tmp_path, hang):
    body = f"pid = process_of(pool.submit(grey(here, 100)))\nbusy = pool.submit(grey(here, {hang}))\n"
    with script(tmp_path, body + "time.sleep(0.2)\nprint(pid)\nbusy.result()") as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    eventually(lambda: gone(pid))
