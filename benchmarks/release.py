"""This checkout beside an earlier commit, in one run: tagging, searching, rescoring and a restart.

python -m benchmarks.release [COMMIT [PHOTOS]]

The earlier code generates the libraries, and this checkout opens copies of them, so it also times an upgrade.
For rescoring, each has a library of its own making, since they store different things of a photo.
"""

import io
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.fullsize import distinct_jpegs
from benchmarks.generated import RARE
from benchmarks.support import DATA, TAGGER, seconds, table

CHECKOUT = Path(__file__).parent.parent
FIRST_RELEASE = "45ed966"
TAGGED = 150
GENERATE = """
import sys
from pathlib import Path
from benchmarks import daemon, generated
scratch, count = Path(sys.argv[1]), int(sys.argv[2])
generated.library(scratch / "searched", count, vectors=True)
daemon.unchanged_library(scratch / "watched", scratch / "files", count)
"""
FILL = """
import sys
from benchmarks.retraining import Library, fill
fill(Library(), int(sys.argv[1]))
"""


class Version:
    def __init__(self, code, scratch):
        self.code, self.scratch = code, scratch

    def environment(self, home):
        home = {"FUZZYTAGGER_HOME": str(self.scratch / home), "FUZZYTAGGER_DATA": str(DATA)}
        return os.environ | home | {"PYTHONPATH": str(self.code)}

    def run(self, home, *arguments):
        command = [TAGGER, *map(str, arguments)]
        return seconds(
            lambda: subprocess.run(command, env=self.environment(home), capture_output=True, check=True)
        )

    def tag(self, photos):
        folder = shutil.copytree(photos, self.scratch / "tagged" / "photos")
        os.sync()
        took = self.run("tagged", "tag", folder)
        shutil.rmtree(folder.parent)
        return took

    def python(self, home, script, *arguments):
        command = [sys.executable, "-c", script, *map(str, arguments)]
        return seconds(lambda: subprocess.run(command, cwd=self.code, env=self.environment(home), check=True))

    def rescore(self):
        """After a change to the vocabulary."""
        (self.scratch / "rescored" / "config.toml").write_text('write = "none"')
        with (self.scratch / "rescored" / "vocabulary.txt").open("a") as file:
            print(f"!word {file.tell()}", file=file)
        return self.python("rescored", "from fuzzytagger import Library; Library().rescore()")

    def restart(self, files):
        command = [TAGGER, "watch", files]
        with subprocess.Popen(command, env=self.environment("watched"), stderr=subprocess.PIPE) as daemon:
            took = seconds(lambda: next(line for line in daemon.stderr if b"Up to date" in line))
            daemon.terminate()
        return took


def checkout_of(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "fuzzytagger"], check=True)
    return folder


def row(name, job, versions, repeat):
    """The two take turns, so that a slow spell of the machine falls on both alike."""
    rounds = [[job(version) for version in versions] for _ in range(repeat)]
    before, now = map(statistics.median, zip(*rounds, strict=True))
    return [name, f"{before:.3f} s", f"{now:.3f} s", f"{now / before:.2f}×"]


def main(commit=FIRST_RELEASE, count="100000"):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        old = Version(checkout_of(commit, scratch / "code"), scratch / "before")
        new = Version(CHECKOUT, scratch / "now")
        old.scratch.mkdir()
        old.python("unused", GENERATE, old.scratch, count)
        for home in ("searched", "watched"):
            shutil.copytree(old.scratch / home, new.scratch / home)
        upgrade = new.run("searched", "search", RARE)
        new.restart(files := old.scratch / "files")
        for version in old, new:
            version.python("rescored", FILL, count)
        distinct_jpegs(photos := scratch / "photos", TAGGED)
        jobs = {
            f"`tag`, {TAGGED} full-size JPEGs": (lambda version: version.tag(photos), 5),
            "`search`, 1,000 matches": (lambda version: version.run("searched", "search", RARE), 41),
            "`search --json`": (lambda version: version.run("searched", "search", RARE, "--json"), 21),
            "`search 'animal not dog'`": (
                lambda version: version.run("searched", "search", "animal not dog"),
                21,
            ),
            "the daemon's restart": (lambda version: version.restart(files), 15),
            "rescoring": (Version.rescore, 1),
        }
        rows = [row(name, job, (old, new), repeat) for name, (job, repeat) in jobs.items()]
    table([f"{int(count):,} photos", commit, "this checkout", "ratio"], rows)
    print(f"The first command after the upgrade took {upgrade:.1f} s.\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
