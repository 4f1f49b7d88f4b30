"""Passing paths from the queue to the sync step, each once it is settled and really needs it."""

from __future__ import annotations

import os
import stat
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from fuzzytagger.library.scan.listing import Tree
from fuzzytagger.library.scan.offline import is_away
from fuzzytagger.library.scan.scan import is_missing, known_at
from fuzzytagger.metadata.names import stamp
from fuzzytagger.watch.queue import Hint, Queue
from fuzzytagger.watch.settling import QUIET, unsettled

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library
    from fuzzytagger.library.report import Outcome
    from fuzzytagger.watch.folder import Folder
    from fuzzytagger.watch.hold import Hold

UNDECODED = 24  # photos in flight while none needs decoding; a new arrival waits for those ahead of it


class Feed:
    """An iterator that runs dry whenever enough is in flight, and gives more as outcomes come in."""

    def __init__(
        self, library: Library, folders: Sequence[Folder], queue: Queue, hold: Hold, stop: threading.Event
    ) -> None:
        self.backlog = False  # which of the queue's lines it draws on
        self.in_flight: dict[str, Hint] = {}
        self._library, self._queue, self._hold, self._stop = library, queue, hold, stop
        self._folders = sorted(folders, key=lambda folder: -len(folder.root.parts))
        self._first: Path | None = None
        self._decoding = True
        self._suspects: set[str] = set()
        self._again: dict[str, Hint] = {}  # hints that came for paths in flight

    def __iter__(self) -> Self:
        return self

    def prime(self) -> bool:
        """Whether there is anything to give."""
        self._first = next(self, None)
        return self._first is not None

    def __next__(self) -> Path:
        if first := self._first:
            self._first = None
            return first
        if self.in_flight:
            room = max(self._library.pool.capacity, 0 if self._decoding else UNDECODED)
            if self._suspects or len(self.in_flight) >= room:
                raise StopIteration
        while not self._stop.is_set() and (taken := self._queue.take(backlog=self.backlog)):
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
        path, self._decoding = str(outcome.path), outcome.decoded
        hint = self.in_flight.pop(path)
        self._suspects.discard(path)
        if again := self._again.pop(path, None):
            self._queue.add([path], again, backlog=self.backlog)
        if outcome.photo or outcome.error or hint is Hint.GONE:
            return
        # It vanished while it was in flight. If its drive did, that was no deletion.
        index, folder = self._library.index, self._folder_of(outcome.path)
        folder.rescan(outcome.path.parent)
        if is_away(index, outcome.path.parent, folder.root):
            with index.writing():
                if (entry := index.get(path)) and entry.state == "deleted":
                    index.put(replace(entry, state="offline"))

    def give_back(self, *, suspect: bool) -> str | None:
        """Return what was in flight to the queue. Suspects go one at a time, and the culprit is dropped."""
        paths, self.in_flight, self._again, self._first = self.in_flight, {}, {}, None
        if suspect and len(paths) == 1:
            self._suspects -= paths.keys()
            return next(iter(paths))
        if suspect:
            self._suspects |= paths.keys()
        for path, hint in paths.items():
            self._queue.add([path], hint, backlog=self.backlog, first=True)
        return None

    def _is_due(self, path: str, hint: Hint) -> bool:
        index, file = self._library.index, Path(path)
        folder, known = self._folder_of(file), known_at(index, path)
        if is_missing(path):
            if is_away(index, file.parent, folder.root, witnessed=hint is Hint.GONE):
                folder.rescan(file.parent)
                return False
            self.in_flight[path] = Hint.GONE
            return known is not None
        if hint is Hint.GONE:
            self.in_flight[path] = hint = Hint.CHANGED
        try:
            current, is_file = stamp(file), stat.S_ISREG(os.stat(path).st_mode)
        except OSError:
            current, is_file = "", True  # the sync step says what is wrong with it
        unchanged = known and known.state == "present" and known.stamp == current != ""
        if not is_file or (unchanged and hint not in (Hint.OWED, Hint.CORRECTED)):
            return False  # as after a write of our own
        tree = Tree(folder.root, self._library.settings.exclude, index)
        if not tree.includes(file) or (os.path.islink(path) and tree.is_alias(path)):
            return False
        if not self.backlog and hint is not Hint.CORRECTED and current in self._hold:
            self._queue.add([path], hint, backlog=True, first=True)
            return False
        if not unchanged and (again := unsettled(file, hint)):
            self._queue.settle(path, again, QUIET[Hint.CHANGED])
            return False
        return True

    def _folder_of(self, path: Path) -> Folder:
        return next(folder for folder in self._folders if path.is_relative_to(folder.root))
