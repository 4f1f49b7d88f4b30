"""The paths that wait for the daemon: first to settle, then for their turn."""

import heapq
import threading
import time
from collections import OrderedDict
from collections.abc import Iterable
from enum import Enum, auto


class Hint(Enum):
    """Why a path is to be looked at."""

    COMPLETE = auto()  # closed after writing, or moved into place
    CHANGED = auto()  # with no sign of whether more will follow
    OPEN = auto()  # written to, and the close is still to come
    GONE = auto()
    FOUND = auto()  # by a scan
    OWED = auto()  # the file is unchanged, but it or its entry is behind
    CORRECTED = auto()  # it lacks a correction, which is written even if the photo is held


class Line(Enum):
    ARRIVALS = auto()  # taken newest first, so that a photo never waits for an import before it
    BACKLOG = auto()  # taken in order, while there are no arrivals


class Queue:
    """Any thread may add. A path stands in one place at a time."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._settling: dict[str, tuple[float, Hint]] = {}
        self._alarms: list[tuple[float, str]] = []  # a heap, with one for each settling path at least
        self._arrivals: dict[str, Hint] = {}
        self._backlog: OrderedDict[str, Hint] = OrderedDict()

    def __len__(self) -> int:
        with self._changed:
            return len(self._settling) + len(self._arrivals) + len(self._backlog)

    def __contains__(self, path: object) -> bool:
        with self._changed:
            return path in self._settling or path in self._arrivals or path in self._backlog

    def settle(self, path: str, hint: Hint, seconds: float) -> None:
        """Make it an arrival once so long has passed without another hint."""
        due = time.monotonic() + seconds
        with self._changed:
            self._arrivals.pop(path, None)
            self._backlog.pop(path, None)
            if path not in self._settling or due < self._settling[path][0]:
                heapq.heappush(self._alarms, (due, path))
                self._changed.notify()
            self._settling[path] = due, hint

    def add(
        self, paths: Iterable[str], hint: Hint, line: Line = Line.ARRIVALS, *, first: bool = False
    ) -> None:
        """Those that wait already keep their places. `first` goes to the head of the backlog."""
        for path in paths:
            with self._changed:
                if path not in self:
                    (self._backlog if line is Line.BACKLOG else self._arrivals)[path] = hint
                    if line is Line.BACKLOG and first:
                        self._backlog.move_to_end(path, last=False)
                    self._changed.notify()

    def take(self, line: Line) -> tuple[str, Hint] | None:
        with self._changed:
            self._promote()
            if line is Line.ARRIVALS:
                return self._arrivals.popitem() if self._arrivals else None
            return self._backlog.popitem(last=False) if self._backlog and not self._arrivals else None

    def wait(self, seconds: float) -> bool:
        """Whether something can be taken. It may return early."""
        with self._changed:
            if not self._promote():
                alarm = self._alarms[0][0] - time.monotonic() if self._alarms else seconds
                self._changed.wait(min(seconds, alarm))
            return self._promote()

    def wake(self) -> None:
        with self._changed:
            self._changed.notify()

    @property
    def has_arrivals(self) -> bool:
        return bool(self._arrivals)

    def expects_more(self) -> bool:
        """A file that stays open, perhaps for days, does not count."""
        with self._changed:
            waiting = (hint is not Hint.OPEN for _, hint in self._settling.values())
            return bool(self._arrivals or self._backlog) or any(waiting)

    def _promote(self) -> bool:
        now = time.monotonic()
        while self._alarms and self._alarms[0][0] <= now:
            _, path = heapq.heappop(self._alarms)
            if path in self._settling:
                if (due := self._settling[path][0]) <= now:
                    self._arrivals[path] = self._settling.pop(path)[1]
                else:
                    heapq.heappush(self._alarms, (due, path))
        return bool(self._arrivals or self._backlog)
