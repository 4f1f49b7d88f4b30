"""One watched folder: its events, its scans, and its going offline and coming back."""

from __future__ import annotations

import errno
import logging
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.errors import cause_of
from fuzzytagger.library.learn import rescore
from fuzzytagger.library.scan.offline import is_online
from fuzzytagger.library.scan.scan import Scan, Sighting, content_of
from fuzzytagger.watch.backoff import Trouble
from fuzzytagger.watch.events import Events
from fuzzytagger.watch.mounts import Footing
from fuzzytagger.watch.queue import Hint, Queue

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library
    from fuzzytagger.watch.hold import Hold

log = logging.getLogger(__name__)

TICK = 2.0  # seconds between looks at the mount table, which touch no disk
SHORTEST, LONGEST = 5.0, 1800.0  # between timed scans; the longest lets a disk spin down
WITH_EVENTS = 86400.0  # some changes send none, such as a write through a hard link from elsewhere
DUTY = 20  # at least this many times as long between timed scans as one takes

_SHORTAGE = "it has more folders than the system will watch (see fs.inotify.max_user_watches)"


def next_interval(last: float, took: float, changed: bool) -> float:
    return max(SHORTEST if changed else min(2 * last, LONGEST), DUTY * took)


class Folder:
    """Each has a thread of its own, so that a share that hangs keeps no other folder from being scanned."""

    def __init__(self, root: Path, library: Library, queue: Queue, hold: Hold) -> None:
        self.root = root
        self.online = True
        self.timed = ""  # why it is scanned on a timer
        self.trouble = Trouble()
        self.complaints: list[str] = []  # about subfolders that scans have to leave out
        self.scanning = True
        self._library, self._queue, self._hold = library, queue, hold
        self._events: Events | None = None
        self._footing: Footing | None = None
        self._lock = threading.Lock()
        self._requests: dict[Path, bool] = {}
        self._scans, self._due, self._interval = 0, 0.0, SHORTEST

    def rescan(self, folder: Path, witnessed: bool = False) -> None:
        """Have a part scanned soon. `witnessed` means that it was seen to be deleted or moved."""
        if folder.is_relative_to(self.root):
            with self._lock:
                self._requests[folder] = witnessed or self._requests.get(folder, False)

    @property
    def busy(self) -> bool:
        return self.scanning or bool(self._requests)

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._tick()
                self.trouble.clear()
                wait = TICK
            except Exception as error:
                self._library.index.cache.close()  # `tagger reindex` replaces a damaged one
                self._due, wait = 0.0, self.trouble.note(error)
            self.scanning = False
            self._queue.wake()
            stop.wait(wait)

    def _tick(self) -> None:
        footing = Footing.of(self.root)
        if footing != self._footing or (footing and self._events and not self._events.alive):
            self.scanning, self._footing, self._due = True, footing, 0.0
            self._watch(footing)
        elif self._events and not self._events.complete and not self.timed:
            self._scan_on_a_timer(_SHORTAGE)
            self._due = 0.0
        with self._lock:
            self.scanning |= bool(self._requests)
            requests, self._requests = self._requests, {}
        whole = self.root in requests or time.monotonic() >= self._due
        for folder, witnessed in requests.items():
            covered = whole or not requests.keys().isdisjoint(folder.parents)
            if folder != self.root and ((witnessed := witnessed and not folder.exists()) or not covered):
                self._scan_part(folder, witnessed)
        if whole:
            self.scanning = True
            self._scan_whole()

    def _watch(self, footing: Footing | None) -> None:
        """Before the scan, so that nothing falls between the two."""
        if self._events:
            self._events.stop()
        self._events, reason = None, ""
        if not footing:
            return
        try:
            self._events = Events(self.root, self._library.index, self._queue, self.rescan)
        except OSError as error:
            reason = _SHORTAGE if error.errno == errno.ENOSPC else f"it can't be watched: {cause_of(error)}"
        self._scan_on_a_timer(reason or "a network share doesn't report others' changes" * footing.shared)

    def _scan_on_a_timer(self, reason: str) -> None:
        if reason and reason != self.timed:
            log.warning("%s is scanned on a timer, since %s", self.root, reason)
        self.timed = reason

    def _scan_part(self, folder: Path, witnessed: bool) -> None:
        """What is new in a folder that was just made or moved here has just arrived."""
        scan = self._new_scan()
        for sighting in scan.sightings(folder, witnessed=witnessed):
            self._queue.add([sighting.path], Hint.FOUND if sighting.stamp else Hint.GONE)
        self._after(scan)

    def _scan_whole(self) -> None:
        start, scan = time.monotonic(), self._new_scan()
        sightings = [sighting for sighting in scan.sightings() if sighting.path not in self._queue]
        # A file that the disk won't give is found by every scan, and must not keep the disk awake.
        changed = any(not sighting.known or sighting.known.stamp for sighting in sightings)
        self._interval = next_interval(self._interval, time.monotonic() - start, changed or not self._scans)
        self._queue.add([sighting.path for sighting in sightings if not sighting.stamp], Hint.GONE)
        self._share_out([sighting for sighting in sightings if sighting.stamp])
        self._due = time.monotonic() + (self._interval if self.timed or scan.tree.complaints else WITH_EVENTS)
        self._scans += 1
        self._after(scan)
        if set(self.complaints) - set(scan.tree.complaints):
            self._footing = None  # watch afresh: watchdog silently passes over a folder that it can't read
        self.complaints = scan.tree.complaints

    def _share_out(self, found: list[Sighting]) -> None:
        """A few photos are arrivals. Of many, only those are that the rule on large rewrites lets pass."""
        stamps = {sighting.path: sighting.stamp for sighting in found}
        if many := len(stamps) > rescore.WRITE_LIMIT:
            query = "SELECT stamp FROM photos WHERE mark NOT IN ('pending', 'unwritable')"
            done = {content_of(stamp) for (stamp,) in self._library.index.cache.sql.execute(query)}
            # These were only moved and need no write, so they don't count.
            familiar = [path for path, stamp in stamps.items() if content_of(stamp) in done]
            self._queue.add(familiar, Hint.FOUND, backlog=True)
            for path in familiar:
                del stamps[path]
        if stamps and self._library.settings.write != "none":
            self._hold.consider(stamps, at_start=not self._scans)
        if many:
            self._queue.add(
                [p for p, stamp in stamps.items() if stamp in self._hold], Hint.FOUND, backlog=True
            )
        self._queue.add(reversed(stamps), Hint.FOUND)

    def _new_scan(self) -> Scan:
        return Scan(self._library.index, self.root, self._library.settings.exclude)

    def _after(self, scan: Scan) -> None:
        new = [complaint for complaint in scan.tree.complaints if complaint not in self.complaints]
        for complaint in new:
            log.warning("%s", complaint)
        self.complaints = [*self.complaints, *new]
        # A drive may be back already, between two looks at the mount table. A complaint starts timed scans.
        if scan.went_offline or new:
            self._due = min(self._due, time.monotonic() + TICK)
        online = is_online(self._library.index, self.root)
        if online != self.online:
            log.info("%s is back" if online else "%s is offline; its photos stay in the index", self.root)
        elif online and scan.went_offline:
            log.info("%s: %s of its photos are offline", self.root, f"{scan.went_offline:,}")
        self.online = online
