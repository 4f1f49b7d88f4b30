"""The executor for this computer's cores."""

from __future__ import annotations

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from fuzzytagger.vision.worker import Worker

if TYPE_CHECKING:
    from fuzzytagger.vision.interface import FeatureSet
    from fuzzytagger.vision.regions import Regions

WORKER_BYTES = 500 << 20  # the model, and room to decode a large photo


class Pool:
    """Worker processes, each started when a photo finds the others busy. It can be used again after `close`.

    With 0 `workers` there is one for each core. `background` gives them low processor and disk priority.
    """

    def __init__(self, features: FeatureSet, workers: int, background: bool = False) -> None:
        self.features = features
        self.workers = workers or _affordable()
        self.background = background
        self.capacity = 2 * self.workers + 2
        self._lock = threading.Lock()
        self._shift: _Shift | None = None

    def submit(self, path: Path) -> Future[Regions]:
        if self._shift is None:
            self.features.prepare()  # outside the lock: `close` must not wait for a download
        with self._lock:
            if self._shift is None:
                self._shift = _Shift([Worker(self.features, self.background) for _ in range(self.workers)])
            return self._shift.submit(path.absolute())

    def close(self) -> None:
        """Photos that are still in flight fail with `TaggerError`."""
        with self._lock:
            shift, self._shift = self._shift, None
        if shift:
            shift.end()


class _Shift:
    """The workers from a first photo until `close`, and the threads that wait on them."""

    def __init__(self, workers: list[Worker]) -> None:
        self._workers = workers
        self._idle = list(workers)  # a stack, so that a running process is preferred to a new one
        self._threads = ThreadPoolExecutor(len(workers), "worker")

    def submit(self, path: Path) -> Future[Regions]:
        return self._threads.submit(self._describe, path)

    def end(self) -> None:
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown(wait=False)

    def _describe(self, path: Path) -> Regions:
        worker = self._idle.pop()
        try:
            return worker.describe(path)
        finally:
            self._idle.append(worker)


def _affordable() -> int:
    """One worker for each core that we may use, as far as the memory goes."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, psutil.virtual_memory().available // WORKER_BYTES))
