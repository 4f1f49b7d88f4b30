"""The daemon: a thread for each folder, one that tags, and the caller's, which reports and stops them."""

from __future__ import annotations

import logging
import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from fuzzytagger.errors import TaggerError
from fuzzytagger.watch.backoff import MENDABLE, Trouble, describe
from fuzzytagger.watch.feed import Feed
from fuzzytagger.watch.folder import Folder
from fuzzytagger.watch.hold import Hold
from fuzzytagger.watch.progress import Diary
from fuzzytagger.watch.queue import Queue
from fuzzytagger.watch.state import FolderState, State, publish
from fuzzytagger.watch.upkeep import Upkeep

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library

log = logging.getLogger(__name__)

TICK = 1.0
UNLOAD_SECONDS = 120.0  # without a photo; loading again takes about a second
STOP_SECONDS = 1.0  # for the photos in hand. Whatever is cut short is found again at the next start


class Daemon:
    def __init__(self, library: Library, roots: Sequence[Path]) -> None:
        self._library, self._stop, self._queue = library, threading.Event(), Queue()
        hold = Hold(library.places.data)
        self._folders = [Folder(root, library, self._queue, hold) for root in roots]
        self._feed = Feed(library, self._folders, self._queue, hold, self._stop)
        self._upkeep = Upkeep(library, self._folders, self._queue, hold)
        self._diary, self._trouble = Diary(library.index), Trouble()
        self._caught_up, self._worked = False, time.monotonic()

    def run(self) -> None:
        """Until KeyboardInterrupt. A thread that is stuck in a download or a dead share is left behind."""
        _give_way()
        worker = threading.Thread(target=self._work, daemon=True)
        try:
            log.info("Watching %s", ", ".join(str(folder.root) for folder in self._folders))
            for folder in self._folders:
                threading.Thread(target=folder.run, args=(self._stop,), daemon=True).start()
            worker.start()
            self._report(worker)
        except KeyboardInterrupt:
            self._stop.set()
            self._queue.wake()
            self._upkeep.stop()
            self._library.close()
            if worker.is_alive():
                worker.join(STOP_SECONDS)
            log.info("Stopped.")

    def _report(self, worker: threading.Thread) -> None:
        """Only a change is written, so that an idle daemon lets the disk sleep."""
        published = None
        while worker.is_alive():
            if (state := self._state()) != published:
                with suppress(OSError):  # a full disk, which the log tells of
                    publish(self._library.places.data, state)
                    published = state
            time.sleep(TICK if state.activity == "idle" else TICK / 2)
        raise TaggerError("The daemon's tagging has broken down, so it stops.")

    def _state(self) -> State:
        backlog = len(self._queue) + len(self._feed.in_flight)
        seconds = self._diary.seconds_for(backlog) if backlog else None
        problems = [self._trouble.message]
        for folder in self._folders:
            problems += [folder.trouble.message, *folder.complaints]
        activities = {
            "waiting": self._trouble.message,
            "tagging": backlog,
            "scanning": any(folder.busy for folder in self._folders),
            "retraining": self._upkeep.chore == "retrain",
            "rescoring": self._upkeep.chore == "rescore",
        }
        return State(
            os.getpid(),
            next((activity for activity, going in activities.items() if going), "idle"),
            backlog,
            None if seconds is None else round(seconds),
            [FolderState(str(folder.root), folder.online, folder.timed) for folder in self._folders],
            list(dict.fromkeys(filter(None, problems))),
        )

    def _work(self) -> None:
        while not self._stop.is_set():
            try:
                if self._queue.wait(TICK):
                    self._tag()
                else:
                    self._rest()
                self._trouble.clear()
            except Exception as error:
                if not self._stop.is_set():
                    self._recover(error)
        self._diary.report_failures(all=True)

    def _tag(self) -> None:
        """Arrivals, or else the backlog until there is one. Hints that come to nothing load no model."""
        feed = self._feed
        feed.backlog = not self._queue.has_arrivals
        if not feed.prime():
            return
        for outcome in self._library.sync(feed, write=not feed.backlog):
            feed.done(outcome)
            self._trouble.clear()
            self._diary.note(outcome, len(self._queue))
            self._diary.report_failures()
            if outcome.photo and outcome.error and not outcome.repeated:
                self._upkeep.write_failed()
            self._worked = time.monotonic()

    def _rest(self) -> None:
        self._diary.report_failures()
        if time.monotonic() - self._worked > UNLOAD_SECONDS:
            self._library.close()
        if any(folder.busy for folder in self._folders) or self._queue.expects_more():
            return
        self._diary.close_burst()
        if not self._caught_up:
            self._caught_up = True
            log.info("Up to date. New photos are tagged as they arrive.")
        self._upkeep.tick()

    def _recover(self, error: Exception) -> None:
        """Wait for the cause to pass, unless it is a fault of ours that one photo brings out."""
        suspect = not isinstance(error, MENDABLE) and bool(self._feed.in_flight)
        if culprit := self._feed.give_back(suspect=suspect):
            log.error("%s: skipped because of a fault in fuzzytagger: %s", culprit, describe(error))
        if suspect:
            return
        self._library.close()
        self._library.index.cache.close()  # `tagger reindex` replaces a damaged one
        sources, deadline = self._upkeep.sources(), time.monotonic() + self._trouble.note(error)
        while time.monotonic() < deadline and self._upkeep.sources() == sources:
            if self._stop.wait(TICK):
                return


def _give_way() -> None:
    """Less so than the workers, since the owner's own commands may wait for a lock that we hold."""
    process = psutil.Process()
    with suppress(psutil.Error, OSError):  # some sandboxes forbid it
        if sys.platform == "win32":
            process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
            process.ionice(psutil.IOPRIO_LOW)
        else:
            process.nice(max(10, process.nice()))
        if sys.platform == "linux":
            process.ionice(psutil.IOPRIO_CLASS_BE, 7)
