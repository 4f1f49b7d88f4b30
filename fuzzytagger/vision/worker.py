"""A process that describes photos, so that a decoder's crash or hang takes nothing else with it.

Both ends are here: `Worker` is the parent's, and `serve` the child's. They exchange pickles.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from fuzzytagger.errors import PhotoError, TaggerError, cause_of
from fuzzytagger.processes import parent_streams, spawn

if TYPE_CHECKING:
    from fuzzytagger.vision.interface import FeatureSet
    from fuzzytagger.vision.regions import Regions

PATIENCE = 60.0  # seconds for one photo, at the least
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1")


class Died(Exception):
    """The process ended without an answer."""


class Worker:
    """For one thread at a time, though any may `kill` it. The process starts at the first photo."""

    def __init__(self, features: FeatureSet, background: bool = False) -> None:
        self._setup = (features, background)
        self._process: subprocess.Popen[bytes] | None = None
        self._killed = False
        self._lock = threading.Lock()

    def describe(self, path: Path, data: bytes | None = None) -> Regions:
        """The regions of the photo at `path`, or of its `data` if that is given."""
        # A worker can also be killed from outside, so a photo takes the blame only at its second crash.
        for _ in range(2):
            if self._process is None:
                self._start()
            try:
                answer: Regions | str = self._ask(path if data is None else data)
            except Died:
                continue
            except TimeoutError:
                answer = f"its decoder was still not done after {PATIENCE:.0f} seconds"
            if isinstance(answer, str):
                raise PhotoError(path, answer)
            return answer
        raise PhotoError(path, "it crashes its decoder, or needs more memory than there is")

    def kill(self) -> None:
        """For good: a `describe` that is under way fails with `TaggerError`."""
        with self._lock:
            self._killed = True
        self._stop()

    def _start(self) -> None:
        with self._lock:
            if self._killed:
                raise TaggerError("The workers were stopped.")
            try:
                # Decoders chatter on standard error. What matters comes back as an answer.
                self._process = spawn(__name__, variables=ONE_THREAD, quiet=True)
            except OSError as error:
                raise TaggerError(f"A worker could not start: {cause_of(error)}") from error
        try:
            self._ask(self._setup)
        except (Died, TimeoutError, pickle.PicklingError, AttributeError, TypeError) as error:
            self._stop()
            raise TaggerError(f"A worker could not start: {cause_of(error)}") from error

    def _ask(self, question: object) -> Any:
        process, message = self._process, pickle.dumps(question)
        if process is None or process.stdin is None or process.stdout is None:
            raise Died("it was stopped")
        answered, hung = threading.Event(), threading.Event()
        threading.Thread(target=_watch, args=(process, answered, hung), daemon=True).start()
        try:
            process.stdin.write(message)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._stop()
            if hung.is_set():
                raise TimeoutError("it hung") from None
            raise Died(f"it ended with status {process.wait()}") from None
        finally:
            answered.set()
        if isinstance(answer, TaggerError):
            self._stop()
            raise answer
        return answer

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.kill()
            # A read from a dead network share can't be interrupted, not even by a kill.
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                process.wait(0.5)
                with process:
                    pass  # closes the pipes


def _watch(process: subprocess.Popen[bytes], answered: threading.Event, hung: threading.Event) -> None:
    """Kill a process that spins or stands still. One that is only starved of processor time may go on."""
    if answered.wait(PATIENCE / 2):
        return
    import psutil

    with contextlib.suppress(psutil.Error):
        watched = psutil.Process(process.pid)
        first = last = sum(watched.cpu_times()[:2])
        while not answered.wait(PATIENCE / 2):
            used = sum(watched.cpu_times()[:2])
            if used == last or used - first > PATIENCE / 3:
                hung.set()
                process.kill()
                return
            last = used


def serve() -> None:
    questions, answers = parent_streams()

    def answer(value: object) -> None:
        answers.write(pickle.dumps(value))
        answers.flush()

    try:
        features, background = pickle.load(questions)
        if background:
            _give_way()
        inbox = _listen(questions)
        from PIL import Image

        from fuzzytagger.vision.describing import describe_file

        # Whatever fails on a blank frame, such as loading a model, is no photo's fault.
        features.describe(Image.new("RGB", (features.size, features.size)))
    except TaggerError as error:
        return answer(error)
    except Exception as error:
        return answer(TaggerError(f"A worker could not start: {cause_of(error)}"))
    _give_memory_back()
    answer(None)
    while True:
        source = inbox.get()
        try:
            answer(describe_file(source, features))
        except Exception as error:
            answer(cause_of(error))


def _listen(questions: IO[bytes]) -> queue.SimpleQueue[Path | bytes]:
    """The parent's questions. When the parent is gone, this process ends, whatever it is doing."""
    inbox: queue.SimpleQueue[Path | bytes] = queue.SimpleQueue()

    def read() -> None:
        try:
            while True:
                inbox.put(pickle.load(questions))
        finally:
            os._exit(0)

    threading.Thread(target=read, daemon=True).start()
    if sys.platform == "linux":  # also works when a decoder hangs and lets no other thread run
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
    return inbox


def _give_memory_back() -> None:
    """Loading a model frees 50 MB, which glibc would keep."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _give_way() -> None:
    import psutil

    process = psutil.Process()
    with contextlib.suppress(psutil.Error, OSError):  # some sandboxes forbid it
        if sys.platform == "win32":
            process.nice(psutil.IDLE_PRIORITY_CLASS)
            process.ionice(psutil.IOPRIO_VERYLOW)
        else:
            process.nice(19)
        if sys.platform == "linux":
            process.ionice(psutil.IOPRIO_CLASS_IDLE)


if __name__ == "__main__":
    serve()
