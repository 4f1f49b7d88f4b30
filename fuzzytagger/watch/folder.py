"""One watched folder: its events, its scans, and its going offline and coming back."""

import errno
import logging
import threading
import time
from enum import Enum, auto
from pathlib import Path

from fuzzytagger.errors import cause_of
from fuzzytagger.library.watching import ScanResult, Watching
from fuzzytagger.watch.backoff import Backoff
from fuzzytagger.watch.events import Events
from fuzzytagger.watch.mounts import MountState
from fuzzytagger.watch.queue import Hint, Line, Queue

log = logging.getLogger(__name__)

TICK = 2.0  # seconds between looks at the mount table, which touch no disk
SHORTEST, LONGEST = 5.0, 1800.0  # between timed scans; the longest lets a disk spin down
WITH_EVENTS = 86400.0  # some changes send none, such as a write through a hard link from elsewhere
IDLE_RATIO = 20  # the wait between timed scans is at least this many times as long as one takes

_TOO_MANY_FOLDERS = "it has more folders than the system will watch (see fs.inotify.max_user_watches)"


class Activity(Enum):
    STARTING = auto()  # until the first scan of the whole folder has ended
    SCANNING = auto()
    WAITING = auto()


def next_interval(last: float, took: float, changed: bool) -> float:
    return max(SHORTEST if changed else min(2 * last, LONGEST), IDLE_RATIO * took)


class ScanTimer:
    """When the whole folder is next scanned."""

    def __init__(self) -> None:
        self._due, self._interval = 0.0, 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def bring_forward(self, seconds: float = 0.0) -> None:
        self._due = min(self._due, time.monotonic() + seconds)

    def restart(self, took: float, changed: bool, has_events: bool) -> None:
        self._interval = next_interval(self._interval, took, changed or not self._interval)
        self._due = time.monotonic() + (WITH_EVENTS if has_events else self._interval)


class Folder:
    """Each has a thread of its own, so that a share that hangs keeps no other folder from being scanned."""

    def __init__(self, root: Path, watching: Watching, queue: Queue) -> None:
        self.root = root
        self.online = True
        self.timed = ""  # why it is scanned on a timer
        self.backoff = Backoff()
        self.complaints: list[str] = []  # about subfolders that scans have to leave out
        self._watching, self._queue = watching, queue
        self._activity, self._timer = Activity.STARTING, ScanTimer()
        self._events: Events | None = None
        self._mounts: MountState | None = None
        self._lock = threading.Lock()
        self._requests: dict[Path, bool] = {}

    def rescan(self, folder: Path, seen_to_go: bool = False) -> None:
        """Have a part scanned soon. `seen_to_go` means that it was seen to be deleted or moved."""
        if folder.is_relative_to(self.root):
            with self._lock:
                self._requests[folder] = seen_to_go or self._requests.get(folder, False)

    @property
    def busy(self) -> bool:
        with self._lock:
            return self._activity is not Activity.WAITING or bool(self._requests)

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._tick()
                self.backoff.clear()
                wait = TICK
            except Exception as error:
                self._watching.reconnect()
                self._timer.bring_forward()
                wait = self.backoff.note(error)
            self._activity = Activity.WAITING
            self._queue.wake()
            stop.wait(wait)

    def _tick(self) -> None:
        at_start, mounts = self._activity is Activity.STARTING, MountState.of(self.root)
        if mounts != self._mounts or (mounts and self._events and not self._events.alive):
            self._activity, self._mounts = Activity.SCANNING, mounts
            self._timer.bring_forward()
            self._watch(mounts)
        elif self._events and not self._events.complete and not self.timed:
            self._scan_on_a_timer(_TOO_MANY_FOLDERS)
            self._timer.bring_forward()
        with self._lock:
            requests, self._requests = self._requests, {}
            whole = self.root in requests or self._timer.is_due
            if requests or whole:
                self._activity = Activity.SCANNING
        for folder, seen_to_go in requests.items():
            is_covered = whole or not requests.keys().isdisjoint(folder.parents)
            is_there = folder.exists()
            has_gone = seen_to_go and not is_there
            if not (is_there or seen_to_go):  # its drive may be away, and back before the next look
                self._timer.bring_forward(TICK)
            if folder != self.root and (has_gone or not is_covered):
                self._take(self._watching.scan_part(self.root, folder, seen_to_go=has_gone))
        if whole:
            self._scan_whole(at_start)

    def _watch(self, mounts: MountState | None) -> None:
        """Before the scan, so that nothing falls between the two."""
        if self._events:
            self._events.stop()
        self._events, reason = None, ""
        if not mounts:
            return
        try:
            self._events = Events(self.root, self._watching, self._queue, self.rescan)
        except OSError as error:
            reason = (
                _TOO_MANY_FOLDERS
                if error.errno == errno.ENOSPC
                else f"it can't be watched: {cause_of(error)}"
            )
        if not reason and mounts.shared:
            reason = "a network share doesn't report others' changes"
        self._scan_on_a_timer(reason)

    def _scan_on_a_timer(self, reason: str) -> None:
        if reason and reason != self.timed:
            log.warning("%s is scanned on a timer, since %s", self.root, reason)
        self.timed = reason

    def _scan_whole(self, at_start: bool) -> None:
        start = time.monotonic()
        result = self._watching.scan_root(self.root, self._queue, at_start=at_start)
        self._timer.restart(time.monotonic() - start, result.changed, not (self.timed or result.complaints))
        self._take(result)
        if set(self.complaints) - set(result.complaints):
            self._mounts = None  # watch afresh: watchdog silently passes over a folder that it can't read
        self.complaints = result.complaints

    def _take(self, result: ScanResult) -> None:
        """Arrivals are taken last in, first out, so a moved photo is found before its old path goes."""
        self._queue.add(result.due.gone, Hint.GONE)
        self._queue.add(result.due.backlog, Hint.FOUND, Line.BACKLOG)
        self._queue.add(reversed(result.due.arrivals), Hint.FOUND)
        new = [complaint for complaint in result.complaints if complaint not in self.complaints]
        for complaint in new:
            log.warning("%s", complaint)
        self.complaints = [*self.complaints, *new]
        # A drive may be back already, between two looks at the mount table. A complaint starts timed scans.
        if result.went_offline or new:
            self._timer.bring_forward(TICK)
        if result.online != self.online:
            log.info(
                "%s is back" if result.online else "%s is offline; its photos stay in the index", self.root
            )
        elif result.online and result.went_offline:
            log.info("%s: %s of its photos are offline", self.root, f"{result.went_offline:,}")
        self.online = result.online
