"""The daemon: how soon a new photo can be found, what idling costs, and how long a restart takes."""

import argparse
import io
import os
import statistics
import subprocess
import tempfile
import time
from itertools import count
from pathlib import Path

from PIL import Image

from benchmarks.support import DATA, seconds, table, tagger
from benchmarks.watching import Daemon
from fuzzytagger import Library
from fuzzytagger.facts import Facts
from fuzzytagger.index.entry import Entry
from fuzzytagger.metadata.names import stamp

HEAD = 200  # full-size photos at the head of the backlog, more than are reached; the rest are small
SERIAL = count()


def encoded(path, size=None):
    image, data = Image.open(path).convert("RGB"), io.BytesIO()
    image.thumbnail(size or image.size)
    image.save(data, "JPEG", quality=90)
    return data.getvalue()


def distinct(jpeg):
    """With pixels of its own, by other values for the two finest frequencies in its quantisation table."""
    end, serial = jpeg.index(b"\xff\xdb") + 5 + 64, next(SERIAL)
    return jpeg[: end - 2] + bytes([1 + serial // 250, 1 + serial % 250]) + jpeg[end:]


def delays(library, folder, photos):
    """From each file's close, or every other one's rename, until a search finds it."""
    for number, photo in enumerate(photos):
        path = folder / f"new-{next(SERIAL)}.jpg"
        (first := path.with_suffix(".part") if number % 2 else path).write_bytes(distinct(photo))
        first.rename(path)
        start = time.perf_counter()
        while not (entry := library.index.get(path)):
            time.sleep(0.01)
        assert path in [found.path for found in library.search(next(iter(entry.predicted), ""))]
        yield time.perf_counter() - start
        time.sleep(0.3)


def latency(scratch, backlog):
    sources = sorted((DATA / "fullsize" / "images").iterdir())[:10]
    photos, small = [encoded(path) for path in sources], encoded(sources[0], (160, 160))
    home, folder, rows = scratch / "latency", scratch / "arrivals", []
    (folder / "backlog").mkdir(parents=True)
    (alone := scratch / "alone.jpg").write_bytes(distinct(photos[0]))
    once = seconds(lambda: tagger(home, "tag", alone))
    for waiting in (0, backlog):
        for number in range(waiting):
            photo = photos[number % len(photos)] if number < HEAD else small
            (folder / "backlog" / f"{number:05}.jpg").write_bytes(distinct(photo))
        with Daemon(home, folder) as daemon:
            daemon.says("/backlog/" if waiting else "Up to date")
            list(delays(library := Library(home), folder, photos[:1]))  # loads the model
            times = list(delays(library, folder, photos))
            assert daemon.status()["daemon"]["backlog"] >= waiting - HEAD
            stop = seconds(daemon.stop)
        middle = statistics.median(times)
        figures = [f"{figure:.2f} s" for figure in (middle, max(times), once)]
        rows.append([f"{waiting:,}", *figures, f"{middle / once:.2f}×", f"{stop:.2f} s"])
    found = ["searchable after (median of 10)", "slowest", "`tagger tag` of one photo", "ratio"]
    table(["backlog", *found, "SIGTERM takes"], rows)


def unchanged_library(home, root, photos):
    """Generated records of files that are never opened, 500 a folder."""
    library = Library(home)
    version = library.predictor().version
    for start in range(0, photos, 500):
        (folder := root / f"{start // 500:04}").mkdir(parents=True)
        with library.index.writing():
            for number in range(start, min(start + 500, photos)):
                (path := folder / f"IMG_{number:07}.jpg").touch()
                entry = Entry(
                    str(path),
                    stamp=stamp(path),
                    facts=Facts(),
                    fingerprint=os.urandom(16).hex(),
                    model=version,
                )
                library.index.put(entry)


def restart_and_idle(scratch, photos, idle):
    home, root = scratch / "restart", scratch / "library"
    unchanged_library(home, root, photos)
    finds, restarts = [], []
    for _ in range(7):
        stat_each = ["find", root, "-type", "f", "-printf", "%s %T@ %C@ %p\n"]
        finds.append(seconds(lambda: subprocess.run(stat_each, stdout=subprocess.DEVNULL, check=True)))  # noqa: B023
        start = time.perf_counter()
        with Daemon(home, root) as daemon:
            daemon.says("Up to date")
            restarts.append(time.perf_counter() - start)
    find, restart = statistics.median(finds), statistics.median(restarts)
    row = [f"{photos:,}", f"{restart:.2f} s", f"{find:.2f} s", f"{restart / find:.1f}×"]
    table(["unchanged photos", "from launch to up to date", "`find` with a stat of each", "ratio"], [row])

    with Daemon(home, root) as daemon:
        daemon.says("Up to date")
        time.sleep(6)  # it looks at the model once after catching up
        before = sum(sum(process.cpu_times()[:4]) for process in daemon.family())
        time.sleep(idle)
        used = sum(sum(process.cpu_times()[:4]) for process in daemon.family()) - before
        memory = sum(process.memory_info().rss for process in daemon.family())
        assert daemon.status()["photos"] == photos
    row = [f"{photos:,}", f"{used / idle:.2%}", f"{memory / 1e6:.0f} MB"]
    table(["idle over photos", f"of a core, in {idle} s", "resident memory"], [row])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--backlog", type=int, default=10_000)
    parser.add_argument("--idle", type=int, default=20, help="seconds")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        latency(Path(scratch).resolve(), options.backlog)
        restart_and_idle(Path(scratch).resolve(), options.photos, options.idle)


if __name__ == "__main__":
    main()
