"""How other processes know of the daemon: a lock that it holds, and a file in which it says what it does."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from fuzzytagger import storage
from fuzzytagger.errors import TaggerError

FORMAT = 1


@dataclass(frozen=True)
class FolderState:
    path: str
    online: bool
    timed: str = ""  # why it is scanned on a timer


@dataclass(frozen=True)
class State:
    pid: int = 0
    activity: str = "starting"  # then scanning, tagging, rescoring, retraining, waiting or idle
    backlog: int = 0
    seconds_left: int | None = None
    folders: list[FolderState] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@contextmanager
def sole_daemon(folder: Path) -> Iterator[None]:
    """The system frees the lock when its process ends, however it does."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "daemon.lock")
    try:
        lock.acquire(timeout=1)  # `running` holds it for a moment
    except Timeout:
        process = f" (process {pid})" if (pid := _read(folder).pid) else ""
        raise TaggerError(
            f"A daemon is already running for this library{process}; `tagger status` says what it does. "
            "To watch more folders, stop it and name them all."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / "daemon.json").unlink()
        lock.release()


def running(folder: Path) -> State | None:
    """The daemon's state, if there is one."""
    if not (folder / "daemon.lock").exists():
        return None
    try:
        with FileLock(folder / "daemon.lock", timeout=0.05, poll_interval=0.01):
            return None
    except Timeout:
        return _read(folder)


def publish(folder: Path, state: State) -> None:
    storage.save_document(folder / "daemon.json", FORMAT, asdict(state))


def _read(folder: Path) -> State:
    with suppress(storage.DamagedDocument, TypeError):  # the daemon writes it again at its next change
        if document := storage.read_document(folder / "daemon.json", FORMAT, folders=list):
            folders = [FolderState(**each) for each in document.pop("folders")]
            return State(**document, folders=folders)
    return State()
