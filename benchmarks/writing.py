"""Writing keywords, beside `exiftool -stay_open` and a plain copy. Each syncs every file and its folder."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.support import DATA, table
from fuzzytagger.keywords.contents import Record
from fuzzytagger.keywords.edit import Edit
from fuzzytagger.metadata.photo import read
from fuzzytagger.metadata.write import write
from fuzzytagger.storage import sync_folder

PATHS = (("animal",), ("animal", "dog"), ("beach",), ("sea",), ("sunset",))
WORDS = tuple(path[-1] for path in PATHS)


def sync(path):
    with path.open("r+b") as file:
        os.fsync(file.fileno())
    sync_folder(path.parent)


def ours(photo):
    keep = tuple(keyword for field in photo.fields for keyword in field.keywords)
    edit = Edit(PATHS, (), frozenset(), keep, Record("benchmark", WORDS, (), ()))
    write(photo, edit, mode="file", sidecar="photo.ext.xmp")


def copy(path):
    shutil.copyfile(path, draft := path.with_suffix(".copy"))
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


class Exiftool:
    """One process for all files, which writes the same three fields as we do."""

    def __init__(self):
        command = ["exiftool", "-stay_open", "True", "-@", "-"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, text=True, **pipes)
        self.arguments = [
            *("-m", "-overwrite_original", f"-XPKeywords={';'.join(WORDS)}"),
            *(f"-XMP-dc:Subject+={word}" for word in WORDS),
            *(f"-XMP-lr:HierarchicalSubject+=Auto tags|{'|'.join(path)}" for path in PATHS),
        ]

    def __call__(self, path):
        print(*self.arguments, path, "-execute", sep="\n", file=self.process.stdin, flush=True)
        report = "".join(iter(self.process.stdout.readline, "{ready}\n"))
        sync(path)
        return "1 image files updated" in report

    def can_write(self, source):
        with tempfile.TemporaryDirectory() as folder:
            return self(shutil.copyfile(source, Path(folder, "photo.jpg")))

    def close(self):
        self.process.communicate("-stay_open\nFalse\n")


def processor_time():
    children = (child.cpu_times() for child in psutil.Process().children())
    return time.process_time() + sum(times.user + times.system for times in children)


def measure(job, sources, folder):
    """Wall and processor milliseconds for each file. Our write alone starts from a photo that was read."""
    paths = [folder / f"{index}.jpg" for index in range(len(sources))]
    for source, path in zip(sources, paths, strict=True):
        shutil.copyfile(source, path)
        sync(path)
    inputs = list(map(read, paths)) if job is ours else paths
    processor, wall = processor_time(), time.perf_counter()
    for each in inputs:
        job(each)
    wall, processor = time.perf_counter() - wall, processor_time() - processor
    for path in list(folder.iterdir()):
        path.unlink()
    return 1000 * wall / len(paths), 1000 * processor / len(paths)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="the median counts")
    rounds = parser.parse_args().rounds
    exiftool = Exiftool()
    jpegs = list(filter(exiftool.can_write, sorted((DATA / "camera-files" / "jpeg").iterdir())))
    largest = max(jpegs, key=lambda path: path.stat().st_size)
    sets = {
        f"{len(jpegs)} camera JPEGs": jpegs,
        f"a {largest.stat().st_size / 1e6:.1f} MB JPEG": [largest] * 30,
    }
    jobs = {
        "our write": ours,
        "our read and write": lambda path: ours(read(path)),
        "exiftool -stay_open": exiftool,
        "copy and sync": copy,
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for job in jobs.values():
            measure(job, jpegs[:3], Path(folder))  # imports
        for label, sources in sets.items():
            runs = [[measure(job, sources, Path(folder)) for job in jobs.values()] for _ in range(rounds)]
            medians = [sorted(each)[rounds // 2] for each in zip(*runs, strict=True)]
            for name, (wall, processor) in zip(jobs, medians, strict=True):
                rows.append([label, name, f"{wall:.1f}", f"{processor:.1f}", f"{wall / medians[0][0]:.2f}×"])
    exiftool.close()
    table(["files", "method", "ms a file", "CPU ms a file", "time against our write"], rows)


if __name__ == "__main__":
    main()
