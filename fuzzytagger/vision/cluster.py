"""The executor for a Dask cluster. Photos travel as bytes, so its workers need no disk in common with us.

A film is described on this computer, since reading a few of its frames costs less than sending it.
"""

from __future__ import annotations

import contextlib
import logging
import threading
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fuzzytagger.errors import PhotoError, TaggerError, cause_of
from fuzzytagger.formats import HEAD_BYTES, format_of
from fuzzytagger.vision.pool import Pool
from fuzzytagger.vision.worker import Worker

if TYPE_CHECKING:
    from distributed import Client

    from fuzzytagger.vision.interface import FeatureSet
    from fuzzytagger.vision.regions import Regions

CONNECT_SECONDS = 10
DESERTED_SECONDS = 120  # with no worker, in which an adaptive cluster may start one
MAX_IN_FLIGHT = 256


class Cluster:
    """Connects at once. TLS, for a `tls://` address, comes from Dask's own configuration."""

    def __init__(self, features: FeatureSet, address: str) -> None:
        self.features = features
        self.address = address
        self._threads = ThreadPoolExecutor(MAX_IN_FLIGHT, "cluster")
        self._local = Pool(features, 0)
        self._client = _connect(address)
        self.capacity = min(2 * self._cores() + 2, MAX_IN_FLIGHT)

    def submit(self, path: Path) -> Future[Regions]:
        return self._threads.submit(self._describe, path)

    def close(self) -> None:
        """Leave the cluster, which goes on running. Photos in flight fail with `TaggerError`."""
        self._threads.shutdown(wait=False)
        self._local.close()
        self._client.close()

    def _describe(self, path: Path) -> Regions:
        try:
            data = _unless_film(path)
        except OSError as error:
            raise PhotoError(path, cause_of(error)) from error
        if data is None:
            return self._local.submit(path).result()
        try:
            answer = self._run(data)
        except TaggerError:
            raise
        except Exception as error:  # Dask's errors have no common class
            raise TaggerError(f"The cluster at {self.address} failed: {_one_line(error)}") from error
        if isinstance(answer, str):
            raise PhotoError(path, answer)
        return answer

    def _run(self, data: bytes) -> Regions | str:
        from distributed import KilledWorker

        while True:
            # The photo is part of the task, not scattered, so the scheduler can give it to another worker.
            task = self._client.submit(
                describe, self.features, self.features.version, data, key=f"photo-{uuid.uuid4().hex}"
            )
            # Decoders run in processes of their own, so it is never the photo that kills a worker.
            with contextlib.suppress(KilledWorker):
                return self._result(task)

    def _result(self, task: Any) -> Regions | str:
        while True:
            try:
                answer: Regions | str = task.result(DESERTED_SECONDS)
            except TimeoutError:
                if not self._cores():
                    raise TaggerError(f"The cluster at {self.address} has no workers.") from None
            else:
                return answer

    def _cores(self) -> int:
        return sum(self._client.nthreads().values())


def _unless_film(path: Path) -> bytes | None:
    with path.open("rb", buffering=0) as file:
        if (format := format_of(file.read(HEAD_BYTES))) and format.is_video:
            return None
        file.seek(0)
        return file.read()


def _connect(address: str) -> Client:
    try:
        from distributed import Client
    except ImportError:
        raise TaggerError(
            'A cluster needs Dask: install fuzzytagger with its extra, "fuzzytagger[cluster]".'
        ) from None
    if not address.strip():  # Dask would start a cluster of its own
        raise TaggerError("Give the address of a Dask scheduler, such as tcp://server:8786.")
    for name in ("distributed", "distributed.client"):  # they log tracebacks for what we report in a line
        logging.getLogger(name).setLevel(logging.CRITICAL)

    class Quiet(Client):
        def __del__(self) -> None:
            """Dask's own would wait to close a connection that was never made, and print a traceback."""

    connect: type[Client] = Quiet
    try:
        return connect(address, timeout=CONNECT_SECONDS, set_as_default=False, name="fuzzytagger")
    except Exception as error:
        raise TaggerError(f"Can't reach a Dask scheduler at {address}: {_one_line(error)}") from error


def _one_line(error: Exception) -> str:
    return cause_of(error).splitlines()[0]


# What follows runs on the cluster's workers.
class _ThreadState(threading.local):
    """The process that one of Dask's threads keeps, and the version of the features that it makes."""

    worker: Worker | None = None
    version = ""


_thread_state = _ThreadState()


def describe(features: FeatureSet, version: str, data: bytes) -> Regions | str:
    """A photo's regions, or what is wrong with it. Each of Dask's threads keeps a process of ours."""
    if features.version != version:
        raise TaggerError(
            f"A worker makes features {features.version}, and this computer {version}. "
            "Install the same version of fuzzytagger on all of them."
        )
    if _thread_state.worker is None or _thread_state.version != version:
        features.prepare()
        if _thread_state.worker is not None:
            _thread_state.worker.kill()
        _thread_state.worker, _thread_state.version = Worker(features), version
    try:
        return _thread_state.worker.describe(Path("photo"), data)
    except PhotoError as error:
        return error.cause
