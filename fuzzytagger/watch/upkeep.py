"""What the daemon does when no photo waits: follow a new model, catch up on writes, and retrain."""

import time
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from fuzzytagger.library.library import Library
from fuzzytagger.library.watching import Watching
from fuzzytagger.watch.background import BackgroundJob, Task
from fuzzytagger.watch.folder import Folder
from fuzzytagger.watch.queue import Hint, Line, Queue

CALM_SECONDS = 3.0  # without a change to the index; until then another command may be doing the same job
RETRAIN_SECONDS = 60.0  # the owner has stopped correcting
FIRST_RETRY, LONGEST_RETRY = 15.0, 6 * 3600.0  # for what failed, such as a write to a full disk


class Step(Enum):
    """What comes next, if the library stays as it is. Any change to it starts again from the first."""

    CATCH_UP = auto()  # after CALM_SECONDS
    RETRAIN = auto()  # after RETRAIN_SECONDS
    REST = auto()


class ModelStep(Enum):
    """What comes next for the photos whose keywords an earlier model chose."""

    RESCORE = auto()
    DECODE = auto()  # what rescoring has left was described by other features
    DONE = auto()


class LibraryState(NamedTuple):
    model_sources: object
    generation: str  # of the index
    online: list[bool]  # for each folder


class RetryTimer:
    def __init__(self) -> None:
        self._due, self._wait = 0.0, FIRST_RETRY

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def postpone(self) -> None:
        """Each wait is twice as long as the last."""
        self._due, self._wait = time.monotonic() + self._wait, min(2 * self._wait, LONGEST_RETRY)

    def restart(self) -> None:
        self._wait = FIRST_RETRY
        self.postpone()


class Upkeep:
    def __init__(self, library: Library, watching: Watching, folders: Sequence[Folder], queue: Queue) -> None:
        self.job: BackgroundJob | None = None
        self.retry = RetryTimer()
        self._library, self._watching, self._folders, self._queue = library, watching, folders, queue
        self._step, self._model_step = Step.CATCH_UP, ModelStep.RESCORE
        self._seen = LibraryState(None, "", [])
        self._changed_at = 0.0
        self._model: str | None = None  # its version; None until it is needed

    def tick(self) -> None:
        """It is cheap while nothing changes."""
        if self.job and self.job.is_running:
            return
        failed = self.job is not None and not self.end_job()
        self._notice_changes()
        if failed:  # a rescoring waits for the timer, and a retraining for the next change
            self._step, self._model_step = Step.REST, ModelStep.RESCORE
            self.retry.postpone()
        calm = time.monotonic() - self._changed_at
        if calm < CALM_SECONDS:
            return
        if self._step is Step.CATCH_UP or self.retry.is_due:
            self._catch_up()
        elif self._step is Step.RETRAIN and calm >= RETRAIN_SECONDS:
            self._step = Step.REST
            if self._watching.has_labels():
                self.job = BackgroundJob(Task.RETRAIN)

    def end_job(self) -> bool:
        """End the job in the background. Returns whether it had succeeded."""
        job, self.job = self.job, None
        return job is not None and job.end()

    def _notice_changes(self) -> None:
        sources, online = self._library.model_sources(), [folder.online for folder in self._folders]
        if sources != self._seen.model_sources:
            self._model, self._model_step = None, ModelStep.RESCORE
        elif online != self._seen.online and self._model_step is ModelStep.DONE:
            self._model_step = ModelStep.DECODE
        if (seen := LibraryState(sources, self._watching.generation(), online)) != self._seen:
            self._seen, self._changed_at, self._step = seen, time.monotonic(), Step.CATCH_UP

    def _catch_up(self) -> None:
        watching = self._watching
        self._model = model = self._model or self._library.model_version()
        if self._model_step is ModelStep.RESCORE and watching.has_outdated(model):
            self._model_step, self.job = ModelStep.DECODE, BackgroundJob(Task.RESCORE)
            return
        if retry := self.retry.is_due:
            self.retry.postpone()
        online = [folder.root for folder in self._folders if folder.online]
        due = watching.owed(
            online, outdated_for=model if self._model_step is ModelStep.DECODE else None, retry=retry
        )
        self._queue.add(due.corrected, Hint.CORRECTED)
        self._queue.add(due.arrivals, Hint.OWED)
        self._queue.add(due.backlog, Hint.OWED, Line.BACKLOG)
        if not len(self._queue) and len(online) == len(self._folders):
            watching.release_written()
        self._model_step = ModelStep.DONE
        if self._step is Step.CATCH_UP:
            self._step = Step.RETRAIN
