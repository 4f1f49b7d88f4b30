"""What the daemon does when no photo waits: follow a new model, catch up on writes, and retrain."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from fuzzytagger.index import cache
from fuzzytagger.watch import background as chore
from fuzzytagger.watch.queue import Hint, Queue
from fuzzytagger.words import identity

if TYPE_CHECKING:
    from subprocess import Popen

    from fuzzytagger.index.entry import Entry
    from fuzzytagger.library.library import Library
    from fuzzytagger.watch.folder import Folder
    from fuzzytagger.watch.hold import Hold

CALM_SECONDS = 3.0  # without a change to the index; until then another command may be doing the same job
RETRAIN_SECONDS = 60.0  # the owner has stopped correcting
FIRST_RETRY, LONGEST_RETRY = 15.0, 6 * 3600.0  # for what failed, such as a write to a full disk

UNWRITTEN = "mark != '' AND mark IN ('pending', 'unwritable')"  # the first term selects SQLite's index


class Row(NamedTuple):
    path: str
    id: int
    stamp: str
    model: str
    mark: str
    labelled: bool


class Upkeep:
    def __init__(self, library: Library, folders: Sequence[Folder], queue: Queue, hold: Hold) -> None:
        self.chore: chore.Name | None = None
        self._library, self._folders, self._queue, self._hold = library, folders, queue, hold
        self._child: Popen[bytes] | None = None
        self._seen: object = None
        self._since = 0.0
        self._looked = self._counted = self._told = False
        self._version: tuple[object, str] = None, ""
        self._rescored = self._redone = ""  # the versions for which each of the two is done
        self._online: list[bool] = []
        self._retry_at, self._retry_wait = 0.0, FIRST_RETRY

    def sources(self) -> list[tuple[str, int, int]]:
        """The state of the files that the model and the vocabulary come from."""
        places, found = self._library.places, []
        for path in (places.vocabulary, *places.languages.glob("*.txt"), *places.models.glob("*/*/*.json")):
            with suppress(OSError):
                found.append((str(path), (status := path.stat()).st_mtime_ns, status.st_size))
        return found

    def tick(self) -> None:
        """Cheap while nothing changes."""
        if self._child:
            if self._child.poll() is None:
                return
            self._after_chore(failed=self._child.returncode != 0)
        now, state = time.monotonic(), self._state()
        if state != self._seen:
            self._seen, self._since, self._looked, self._counted = state, now, False, False
        if now - self._since < CALM_SECONDS:
            return
        if not self._looked or now >= self._retry_at:
            self._look(retry=now >= self._retry_at)
            self._looked = True
        elif not self._counted and now - self._since >= RETRAIN_SECONDS:
            self._counted = True
            if self._library.index.ids("labelled LIMIT 1"):
                self._start("retrain")

    def write_failed(self) -> None:
        """A new failure is tried again soon, however long the old ones have been failing."""
        self._retry_wait = FIRST_RETRY
        self._retry_at = time.monotonic() + FIRST_RETRY

    def stop(self) -> None:
        if child := self._child:
            self._child = self.chore = None
            child.kill()
            child.communicate()

    def _after_chore(self, failed: bool) -> None:
        """One that failed is not started again at once: a rescoring waits, a retraining needs a change."""
        self.stop()
        self._told = not failed and self._state() != self._seen  # it has said what it held back
        self._looked = failed
        if failed:
            self._rescored = self._redone = ""
            self._seen, self._retry_at = self._state(), time.monotonic() + self._retry_wait

    def _state(self) -> object:
        generation = self._library.index.cache.sql.execute("SELECT token FROM generation").fetchone()
        return self.sources(), generation, [folder.online for folder in self._folders]

    def _look(self, retry: bool) -> None:
        library, sources = self._library, self.sources()
        if self._version[0] != sources:
            self._version = sources, library.predictor().version
            self._rescored = self._redone = ""
        if (online := [folder.online for folder in self._folders]) != self._online:
            self._online, self._redone = online, ""
        if retry:
            self._retry_at = time.monotonic() + self._retry_wait
            self._retry_wait = min(2 * self._retry_wait, LONGEST_RETRY)
        version, due = self._version[1], []
        outdated = f"{cache.FINDABLE} AND model != ?"
        if self._redone != version and library.index.ids(f"{outdated} LIMIT 1", version):
            if self._rescored != version:
                self._rescored = version
                self._start("rescore")
                return
            # What rescoring leaves was described by other features, and has to be decoded again.
            self._redone, due = version, list(self._watched(f"{outdated} AND mark != 'failed'", version))
        elif self._redone != version:
            self._rescored = self._redone = version
        if library.settings.write != "none":
            due += self._unwritten(retry)
            self._hold.consider({photo.path: photo.stamp for photo in due}, told=self._told)
        self._told = False
        for photo in due:
            if photo.stamp not in self._hold or photo.model != version:
                self._queue.add([photo.path], Hint.OWED, backlog=photo.stamp in self._hold)
        if not len(self._queue):
            self._release()

    def _unwritten(self, retry: bool) -> list[Row]:
        """The photos whose files are behind. Those that lack a correction are queued here, held or not."""
        photos = [
            photo
            for photo in self._watched(UNWRITTEN)
            if photo.mark == "pending" or (retry and os.access(os.path.dirname(photo.path), os.W_OK))
        ]
        for photo in photos:
            if photo.labelled and any(map(_lacks_a_correction, self._library.index.by_ids([photo.id]))):
                self._queue.add([photo.path], Hint.CORRECTED)
        return [photo for photo in photos if photo.path not in self._queue]

    def _release(self) -> None:
        if all(folder.online for folder in self._folders):
            query = f"SELECT stamp FROM photos WHERE {UNWRITTEN}"
            self._hold.keep_only(stamp for (stamp,) in self._library.index.cache.sql.execute(query))

    def _watched(self, condition: str, *values: object) -> Iterator[Row]:
        columns = "folder, name, id, stamp, model, mark, labelled"
        roots = tuple(cache.folder_bytes(folder.root) for folder in self._folders if folder.online)
        query = f"SELECT {columns} FROM photos WHERE state = 'present' AND {condition}"
        for folder, name, *row in self._library.index.cache.sql.execute(query, values):
            if folder.startswith(roots):
                yield Row(os.fsdecode(folder + name), *row)

    def _start(self, name: chore.Name) -> None:
        self._child, self.chore = chore.start(name), name


def _lacks_a_correction(entry: Entry) -> bool:
    recorded = {word for key, words in entry.seen.items() if key.endswith("/record") for word in words}
    written = set(map(identity, entry.written))
    return any(
        identity(word) in written or identity(word) not in recorded
        for word in (*entry.taught, *entry.rejected)
    )
