"""The papers' models on all of Corel5k, features included, beside the published figures.

Each is to take under 3 minutes and 2 GB. The memory is that of the command and its workers together.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from contextlib import suppress

import psutil

from benchmarks.support import DATA, TAGGER, table

BUDGET = 180
PUBLISHED = {
    "cmrm": ("0.095", "0.195"),
    "fcmrm": ("", "0.2215"),
    "far": ("0.32", ""),
}  # F per word, per image


def evaluate(dataset, model):
    """The figures, seconds and peak bytes of one run whose cache starts empty."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as output:
        # Each platform finds its cache folder by one of these.
        places = dict.fromkeys(["FUZZYTAGGER_HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], home)
        command = [TAGGER, "evaluate", dataset, "--model", model, "--json"]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, env=os.environ | places, stdout=output)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(True)]))
            time.sleep(0.25)  # finding the children reads every process, which must not slow the run
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return json.load(output), time.perf_counter() - start, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default=str(DATA / "corel5k"))
    dataset, rows = parser.parse_args().dataset, []
    for model, (per_word, per_image) in PUBLISHED.items():
        figures, taken, peak = evaluate(dataset, model)
        scores = f"{figures['per_word']['f']:.3f}", per_word, f"{figures['per_image']['f']:.3f}", per_image
        rows.append([model, f"{taken:.0f}", f"{taken / BUDGET:.0%}", f"{peak / 1e6:,.0f}", *scores])
    table(
        ["model", "seconds", "of 3 minutes", "MB", "per-word F", "published", "per-image F", "published"],
        rows,
    )


if __name__ == "__main__":
    main()
