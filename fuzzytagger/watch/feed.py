"""Passing paths from the queue to the sync step, each once it is settled and really needs it."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from fuzzytagger.library.library import Library
from fuzzytagger.library.report import Outcome
from fuzzytagger.library.watching import FileState, Watching
from fuzzytagger.watch.folder import Folder
from fuzzytagger.watch.queue import Hint, Line, Queue
from fuzzytagger.watch.settling import QUIET, unsettled

UNDECODED = 24  # photos in flight while none needs decoding; a new arrival waits for those ahead of it


class Feed:
    """An iterator that runs dry whenever enough is in flight, and gives more as outcomes come in."""

    def __init__(
        self,
        library: Library,
        watching: Watching,
        folders: Sequence[Folder],
        queue: Queue,
        stop: threading.Event,
    ) -> None:
        self.in_flight: dict[str, Hint] = {}
        self.seen_to_go: set[Path] = set()  # those of them that were seen to be deleted or moved
        self._library, self._watching, self._queue, self._stop = library, watching, queue, stop
        self._folders = sorted(folders, key=lambda folder: -len(folder.root.parts))
        self._line = Line.ARRIVALS
        self._first: Path | None = None
        self._min_room = 0  # how many may be in flight whatever the workers' capacity
        self._suspects: set[str] = set()  # one of them brought out a fault of ours, so they go one at a time
        self._again: dict[str, Hint] = {}  # hints that came for paths in flight

    def __iter__(self) -> Self:
        return self

    def start(self) -> bool:
        """Draw on the arrivals, or else on the backlog. Returns whether there is anything to give."""
        self._line = Line.ARRIVALS if self._queue.has_arrivals else Line.BACKLOG
        self._first = next(self, None)
        return self._first is not None

    def __next__(self) -> Path:
        if first := self._first:
            self._first = None
            return first
        if self.in_flight and (
            self._suspects or len(self.in_flight) >= max(self._library.capacity, self._min_room)
        ):
            raise StopIteration
        while not self._stop.is_set() and (taken := self._queue.take(self._line)):
            path, hint = taken
            if path in self.in_flight:
                self._again[path] = hint
                continue
            self.in_flight[path] = hint
            if self._is_due(path, hint):
                return Path(path)
            del self.in_flight[path]
            self._suspects.discard(path)
        raise StopIteration

    def done(self, outcome: Outcome) -> None:
        path, self._min_room = str(outcome.path), 0 if outcome.decoded else UNDECODED
        del self.in_flight[path]
        self._suspects.discard(path)
        if again := self._again.pop(path, None):
            self._queue.add([path], again, self._line)
        vanished = not (outcome.photo or outcome.error or outcome.path in self.seen_to_go)
        self.seen_to_go.discard(outcome.path)
        if vanished or (outcome.photo and outcome.photo.offline):  # the rest of its folder may have gone too
            self._rescan_beside(outcome.path)

    def give_back(self, *, suspect: bool) -> str | None:
        """Return what was in flight to the queue. A lone suspect is dropped, and is the result."""
        paths, self.in_flight, self._again, self._first = self.in_flight, {}, {}, None
        self.seen_to_go.clear()
        if suspect and len(paths) == 1:
            self._suspects -= paths.keys()
            return next(iter(paths))
        if suspect:
            self._suspects |= paths.keys()
        for path, hint in paths.items():
            self._queue.add([path], hint, self._line, first=True)
        return None

    def _rescan_beside(self, path: Path) -> None:
        next(folder for folder in self._folders if path.is_relative_to(folder.root)).rescan(path.parent)

    def _is_due(self, path: str, hint: Hint) -> bool:
        state = self._watching.state_of(path)
        if state is FileState.MISSING:
            if hint is Hint.GONE:
                self.seen_to_go.add(Path(path))
            return True
        if state is FileState.IRRELEVANT and hint is not Hint.GONE and not os.path.lexists(path):
            # A drive that is away for a moment sends no event when it is back.
            self._rescan_beside(Path(path))
        if state is FileState.IRRELEVANT or (
            state is FileState.UNCHANGED and hint not in (Hint.OWED, Hint.CORRECTED)
        ):
            return False  # as after a write of our own
        hint = Hint.CHANGED if hint is Hint.GONE else hint
        if self._line is Line.ARRIVALS and hint is not Hint.CORRECTED and self._watching.is_held(path):
            self._queue.add([path], hint, Line.BACKLOG, first=True)
            return False
        if state is FileState.CHANGED and (again := unsettled(self._watching, Path(path), hint)):
            self._queue.settle(path, again, QUIET[Hint.CHANGED])
            return False
        return True
