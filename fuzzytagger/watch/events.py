"""File events, turned into hints. An event never says what to do, only where to look."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from fuzzytagger.library.watching import Watching
from fuzzytagger.watch.queue import Hint, Queue
from fuzzytagger.watch.settling import QUIET, REPORTS_CLOSES

# inotify reports a file that is moved in as created. One that is being written is reported as modified next.
_HINTS: dict[type[events.FileSystemEvent], Hint] = {
    events.FileCreatedEvent: Hint.COMPLETE if REPORTS_CLOSES else Hint.CHANGED,
    events.FileModifiedEvent: Hint.OPEN if REPORTS_CLOSES else Hint.CHANGED,
    events.FileAttribEvent: Hint.COMPLETE if REPORTS_CLOSES else Hint.CHANGED,
    events.FileClosedEvent: Hint.COMPLETE,
    events.FileMovedEvent: Hint.COMPLETE,
    events.FileDeletedEvent: Hint.GONE,
}
_OF_FOLDERS = [events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent, events.DirAttribEvent]


class Events(events.FileSystemEventHandler):
    """The events of one root, from now until `stop`. Raises OSError if the system can't watch it all.

    `rescan` is called with a folder to scan, and with whether it was seen to go.
    """

    def __init__(
        self, root: Path, watching: Watching, queue: Queue, rescan: Callable[[Path, bool], None]
    ) -> None:
        self._root, self._watching, self._queue, self._rescan = root, watching, queue, rescan
        self._limit = _WatchLimitListener(root)
        self._observer = Observer()
        try:
            wanted = [*_HINTS, *_OF_FOLDERS, events.EventsLostEvent]
            self._observer.schedule(self, str(root), recursive=True, event_filter=wanted)
            self._observer.start()
        except OSError:
            self.stop()
            raise
        logging.getLogger("watchdog").addHandler(self._limit)

    @property
    def complete(self) -> bool:
        """False once a new folder could not be watched."""
        return not self._limit.reached

    @property
    def alive(self) -> bool:
        return all(thread.is_alive() for thread in (self._observer, *self._observer.emitters))

    def stop(self) -> None:
        logging.getLogger("watchdog").removeHandler(self._limit)
        self._observer.stop()

    def dispatch(self, event: events.FileSystemEvent) -> None:
        try:
            self._hint(event)
        except Exception:  # it would end the observer, whereas the scan reports what is wrong
            self._rescan(self._root, False)

    def _hint(self, event: events.FileSystemEvent) -> None:
        source, target = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        if isinstance(event, events.EventsLostEvent):
            self._rescan(self._root, False)
        elif event.is_directory:
            if not event.is_synthetic:
                self._rescan(Path(source), isinstance(event, events.DirDeletedEvent | events.DirMovedEvent))
                if target:
                    self._rescan(Path(target), False)
        elif target:
            self._file(source, Hint.GONE)
            self._file(target, Hint.COMPLETE)
        else:
            self._file(source, _HINTS[type(event)])

    def _file(self, path: str, hint: Hint) -> None:
        if (photos := self._watching.affected_by(path)) is None:
            self._rescan(self._root, False)
        for photo in photos or ():
            self._queue.settle(photo, hint, QUIET[hint])


class _WatchLimitListener(logging.Handler):
    """When the watches run out after its start, watchdog only logs a warning, with the path and the error."""

    def __init__(self, root: Path) -> None:
        super().__init__(logging.WARNING)
        self.root, self.reached = root, False

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith("Unable") and isinstance(record.args, tuple):
            paths = (Path(os.fsdecode(value)) for value in record.args if isinstance(value, bytes))
            self.reached |= any(path.is_relative_to(self.root) for path in paths)
