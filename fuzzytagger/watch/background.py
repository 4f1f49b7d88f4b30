"""Retraining and rescoring in a process of their own, so that they hold up no photo and keep no memory."""

import logging
import os
import sys
import threading
from enum import StrEnum

from fuzzytagger.library.library import Library
from fuzzytagger.processes import parent_streams, spawn
from fuzzytagger.watch.backoff import MENDABLE, describe

MODULE = "fuzzytagger.watch.background"
log = logging.getLogger(MODULE)

MIN_CORRECTIONS = 5  # counting them is slow, so that too is done in the child
WAITS = "Your corrections would take a word from many photos, so they wait for you; see `tagger status`"


class Task(StrEnum):
    RETRAIN = "retrain"
    RESCORE = "rescore"


class BackgroundJob:
    """Its process finds the library as the daemon did, and logs to the same place."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._process = spawn(MODULE, task)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def end(self) -> bool:
        """Stop it if it still runs. Returns whether it had succeeded."""
        self._process.kill()
        self._process.communicate()
        return self._process.returncode == 0


def _end_with_the_daemon() -> None:
    """Its end closes the pipe. A model and each page are replaced atomically, so any moment will do."""
    from_daemon, _ = parent_streams()
    os.read(from_daemon.fileno(), 1)
    os._exit(1)


def _run(task: Task) -> int:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("fuzzytagger").setLevel(logging.INFO)
    threading.Thread(target=_end_with_the_daemon, daemon=True).start()
    try:
        with Library(author="daemon") as library:
            if task is Task.RESCORE:
                changed, done = library.rescore().changed, "Applied the new model or vocabulary"
            elif library.corrections_since_training() >= MIN_CORRECTIONS:
                lesson = library.retrain()
                changed, done = (
                    lesson.changed,
                    WAITS if lesson.advice.waiting else "Learned from your corrections",
                )
            else:
                return 0
    except MENDABLE as error:
        log.error("Could not %s: %s", task, describe(error))
        return 1
    log.info("%s%s", done, f"; {changed:,} of the photos gained or lost keywords" if changed else "")
    return 0


if __name__ == "__main__":
    sys.exit(_run(Task(sys.argv[1])))
