"""Whole search commands on a generated library, beside the cost of starting Python at all."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import generated
from benchmarks.support import seconds, table, tagger

PLAIN = ["grandad", "IMG_0041200", "zebras in Paris", "Sydney June 2010", "zebra nikon 2012", "Paris"]


def milliseconds(jobs, repeat):
    """The jobs take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [[seconds(job) for job in jobs.values()] for _ in range(repeat)]
    return {
        name: 1000 * sorted(times)[repeat // 2]
        for name, times in zip(jobs, zip(*rounds, strict=True), strict=True)
    }


def main(count=100_000):
    with TemporaryDirectory() as home:
        example = Path(generated.library(home, count).search(generated.RARE)[0].path)
        run = partial(partial, tagger, home)
        quick = {
            "import typer": partial(subprocess.run, [sys.executable, "-c", "import typer"], check=True),
            "--version": run("--version"),
            "search, 1,000 matches": run("search", generated.RARE),
            "search --json, 1,000 matches": run("search", generated.RARE, "--json"),
            "search 'animal not dog date:2010..2015'": run("search", "animal not dog date:2010..2015"),
            **{f"search {query}": run("search", *query.split()) for query in PLAIN},
            "show": run("show", example),
        }
        slow = {
            "keywords": run("keywords"),
            "status": run("status"),
        }
        times = milliseconds(quick, 21) | milliseconds(slow, 3)
    bare, version = times["import typer"], times["--version"]
    rows = [(name, f"{ms:.0f}", f"{ms / bare:.2f}", f"{ms - version:+.0f}") for name, ms in times.items()]
    table([f"{count:,} photos", "ms", "× `import typer`", "ms over `--version`"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
