"""A real Dask cluster on this computer: a scheduler and its workers, each a process."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

from tests.support import ROOT, eventually


@contextmanager
def dask_cluster(folder, workers=2):
    """Yields the scheduler's address and the workers' processes."""
    from distributed import Client

    started = []

    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        environment = {**os.environ, "PYTHONPATH": str(ROOT)}
        started.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL))

    note = folder / "scheduler.json"
    try:
        start("scheduler", "--port", "0", "--scheduler-file", note)
        eventually(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
        address = json.loads(note.read_text())["address"]
        for _ in range(workers):
            start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", folder)
        with Client(address, set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, 90)
        yield address, started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()
