"""The daemon: a thread for each folder, one that tags, and the caller's, which reports and stops them."""

import logging
import os
import sys
import threading
import time
from contextlib import suppress
from enum import Enum, auto

import psutil

from fuzzytagger.errors import TaggerError
from fuzzytagger.library.library import Library
from fuzzytagger.library.watching import Watching
from fuzzytagger.watch.background import Task
from fuzzytagger.watch.backoff import MENDABLE, Backoff, describe
from fuzzytagger.watch.feed import Feed
from fuzzytagger.watch.folder import Folder
from fuzzytagger.watch.progress import ProgressLog
from fuzzytagger.watch.queue import Queue
from fuzzytagger.watch.state import FolderState, State, publish
from fuzzytagger.watch.upkeep import Upkeep

log = logging.getLogger(__name__)

TICK = 1.0
UNLOAD_SECONDS = 120.0  # without a photo; loading again takes about a second
STOP_SECONDS = 1.0  # for the photos in hand. Whatever is cut short is found again at the next start


class Stage(Enum):
    CATCHING_UP = auto()  # with what changed while no daemon ran
    WATCHING = auto()


class Daemon:
    def __init__(self, library: Library, watching: Watching) -> None:
        self._library, self._watching = library, watching
        self._stop, self._queue = threading.Event(), Queue()
        self._folders = [Folder(root, watching, self._queue) for root in watching.roots]
        self._feed = Feed(library, watching, self._folders, self._queue, self._stop)
        self._upkeep = Upkeep(library, watching, self._folders, self._queue)
        self._progress, self._backoff = ProgressLog(watching), Backoff()
        self._stage, self._last_worked = Stage.CATCHING_UP, time.monotonic()

    def run(self) -> None:
        """Until KeyboardInterrupt. A thread that is stuck in a download or a dead share is left behind."""
        _lower_priority()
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
            self._upkeep.end_job()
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
        seconds = self._progress.seconds_for(backlog) if backlog else None
        problems = [self._backoff.message]
        for folder in self._folders:
            problems += [folder.backoff.message, *folder.complaints]
        task = job.task if (job := self._upkeep.job) else None
        activities = {
            "waiting": self._backoff.message,
            "tagging": backlog,
            "scanning": any(folder.busy for folder in self._folders),
            "retraining": task is Task.RETRAIN,
            "rescoring": task is Task.RESCORE,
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
                self._backoff.clear()
            except Exception as error:
                if not self._stop.is_set():
                    self._recover(error)
        self._progress.report_failures(at_once=True)

    def _tag(self) -> None:
        """Arrivals, or else the backlog until there is one. Hints that come to nothing load no model."""
        feed = self._feed
        if not feed.start():
            return
        for outcome in self._watching.sync(feed, feed.seen_to_go):
            feed.done(outcome)
            self._backoff.clear()
            self._progress.note(outcome, len(self._queue))
            self._progress.report_failures()
            if outcome.photo and outcome.error and not outcome.repeated:
                self._upkeep.retry.restart()  # soon, however long older failures have been waiting
            self._last_worked = time.monotonic()

    def _rest(self) -> None:
        self._progress.report_failures()
        if time.monotonic() - self._last_worked > UNLOAD_SECONDS:
            self._library.close()
        if any(folder.busy for folder in self._folders) or self._queue.expects_more():
            return
        self._progress.close_burst()
        if self._stage is Stage.CATCHING_UP:
            self._stage = Stage.WATCHING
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
        self._watching.reconnect()
        sources, deadline = self._library.model_sources(), time.monotonic() + self._backoff.note(error)
        while time.monotonic() < deadline and self._library.model_sources() == sources:
            if self._stop.wait(TICK):
                return


def _lower_priority() -> None:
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
