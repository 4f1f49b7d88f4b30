"""What a photo costs the computer that runs `tagger tag --cluster`, and so how many workers it can feed.

python -m benchmarks.cluster [PHOTOS]
"""

import os
import sys
import tempfile
from pathlib import Path

import psutil

from benchmarks.fullsize import distinct_jpegs
from benchmarks.support import table, tagger
from fuzzytagger.vision.siglip.features import Siglip
from tests.vision.loopback import dask_cluster


def used(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def main(count=150):
    Siglip().prepare()
    with tempfile.TemporaryDirectory() as scratch, dask_cluster(Path(scratch)) as (address, workers):
        paths = distinct_jpegs(Path(scratch) / "photos", count + 20)
        megabytes = sum(path.stat().st_size for path in paths) / len(paths) / 1e6
        workers = [psutil.Process(worker.pid) for worker in workers]
        scheduler = [
            p for p in psutil.Process().children() if "distributed.cli.dask_scheduler" in p.cmdline()
        ]

        def run(photos):
            def totals():
                children = [child for worker in workers for child in worker.children()]
                return sum(os.times()[2:4]), used(scheduler), used(workers + children)

            before = totals()
            tagger(Path(scratch) / "home", "tag", "--cluster", address, *photos)
            return [after - start for after, start in zip(totals(), before, strict=True)]

        run(paths[:10])
        few, many = run(paths[10:20]), run(paths[20:])

    # The difference between two runs leaves start-up out.
    coordinator, scheduler, worker = ((b - a) / (count - 10) * 1e3 for a, b in zip(few, many, strict=True))
    costs = {"`tagger tag`": coordinator, "the scheduler": scheduler, "a worker": worker}
    table(
        ["process", "CPU ms a photo", "worker threads that one core of it feeds"],
        [[name, f"{ms:.1f}", f"{worker / ms:.0f}"] for name, ms in costs.items()],
    )
    print(f"At {megabytes:.1f} MB a photo, a gigabit network feeds {worker / 1e3 * 118 / megabytes:.0f}.\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
