"""What grows with the library: tagging one more photo, a correction, a search, disk and memory.

`python -m benchmarks.scale 10000 100000 1000000` takes about 15 GB of disk for the million.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from PIL import Image
from skimage import data

from benchmarks import generated
from benchmarks.support import TAGGER, seconds, table, tagger
from fuzzytagger import Library

PHOTOS = 60


def new_photos(folder, first):
    folder.mkdir()
    image = Image.fromarray(data.astronaut())
    for number in range(PHOTOS):
        image.crop((number, first, *image.size)).save(folder / f"{number}.jpg")
    return folder


def peak_megabytes(home, *arguments):
    """Of the command's own process, which holds the index. The workers don't see it."""
    environment = os.environ | {"FUZZYTAGGER_HOME": str(home)}
    process, peak = psutil.Popen([TAGGER, *arguments], env=environment, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        try:
            process.wait(0.02)
        except psutil.TimeoutExpired:
            continue
        break
    return peak / 1e6


def measure(count, scratch):
    home = scratch / "home"
    library = generated.library(home, count, vectors=True)
    disk = sum(path.stat().st_size for path in home.rglob("*") if path.is_file()) / count
    library.tag(new_photos(scratch / "warm", 0))
    folder = new_photos(scratch / "timed", 1)
    tagging = seconds(lambda: library.tag(folder)) / PHOTOS
    words = iter(range(100))
    correcting = seconds(lambda: library.add(f"word {next(words)}", folder / "0.jpg"), 9)
    library.close()
    example = library.search(generated.RARE)[0].path
    row = [
        f"{tagging * 1000:.0f} ms",
        f"{correcting * 1000:.0f} ms",
        f"{peak_megabytes(home, 'tag', new_photos(scratch / 'memory', 2)):.0f} MB",
        f"{seconds(lambda: tagger(home, 'search', generated.RARE), 9) * 1000:.0f} ms",
        f"{seconds(lambda: tagger(home, 'search', '--similar', example), 3):.2f} s",
        f"{disk / 1000:.1f} kB",
    ]
    library.index.cache.delete()
    return [f"{count:,}", *row, f"{seconds(lambda: Library(home).index):.1f} s"]


def main(*counts):
    rows = []
    for count in counts or (10_000, 100_000):
        with TemporaryDirectory() as scratch:
            rows.append(measure(count, Path(scratch)))
    header = [
        "photos",
        "tag one more",
        "`Library.add`",
        "`tag` memory",
        "`search`",
        "`--similar`",
        "disk a photo",
    ]
    table([*header, "rebuild the cache"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
