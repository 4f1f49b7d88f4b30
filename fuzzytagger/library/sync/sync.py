"""Running the sync step over many photos: reading and decoding ahead, and updating the index in batches."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from fuzzytagger.errors import PhotoError, cause_of
from fuzzytagger.geography import gazetteer
from fuzzytagger.index.index import Index
from fuzzytagger.index.journal import Author, Journal
from fuzzytagger.library.gate import Access, Gate
from fuzzytagger.library.models import Models
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.library.register import Register
from fuzzytagger.library.report import Outcome
from fuzzytagger.library.summaries import summarise
from fuzzytagger.library.sync.job import Job
from fuzzytagger.library.sync.looking import Looking
from fuzzytagger.library.sync.presence import Presence
from fuzzytagger.library.sync.recorder import Recorder
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.update import Updater
from fuzzytagger.metadata.names import stamp
from fuzzytagger.metadata.photo import read
from fuzzytagger.settings import Settings
from fuzzytagger.vision.interface import Executor

BATCH = 16  # decoded photos that share one replacement of an index page...
BATCH_SECONDS = 0.4  # ...unless that would keep the first of them waiting longer than this
MAX_JOBS = 128
ATTEMPTS = 3  # at a file that another program keeps saving


@dataclass(frozen=True)
class Sync:
    """It is idempotent: whatever happened before, it brings a photo's files and its entry into agreement."""

    index: Index
    journal: Journal
    register: Register
    presence: Presence
    gate: Gate
    models: Models
    settings: Settings
    executor: Callable[[], Executor]

    def run(self, paths: Iterable[Path], request: Request) -> Iterator[Outcome]:
        """Outcomes come as photos finish. `paths` is read just ahead of the work, and may be a queue."""
        followers: dict[Path, None] = {}
        yield from self._run(paths, request, followers)
        if not followers or request.dry_run:
            return
        # Nobody named these, so they get only the new predictions, and the caller does not hear of them.
        access = Access.READ_ONLY if request.access is Access.READ_ONLY else Access.UNATTENDED
        deque(self._run(list(followers), Request(access, roots=request.roots), {}), maxlen=0)

    def _run(self, paths: Iterable[Path], request: Request, followers: dict[Path, None]) -> Iterator[Outcome]:
        """`followers` gathers the files whose shots have been looked at again without them."""
        source, jobs = iter(paths), dict[Path, Job]()
        outside_edits = Recorder(self.journal, Author.OTHER_PROGRAM)
        while True:
            predictor = self.models.predictor()
            self._gather(source, jobs, predictor, request)
            if not jobs:
                return
            batch = [jobs.pop(path) for path, job in list(jobs.items()) if job.ready]
            outcomes = self._settle(batch, predictor, request, outside_edits)
            for job, outcome in zip(batch, outcomes, strict=True):
                if outcome:
                    followers.pop(job.path, None)
                    followers |= dict.fromkeys(self._looking(predictor, request).followers(job))
                    yield outcome
                elif job.attempt < ATTEMPTS:
                    jobs[job.path] = self._begin(Job(job.path, job.attempt + 1), jobs, predictor, request)
                else:
                    yield Outcome(job.path, error="another program keeps changing it; try again later")

    def _gather(
        self, source: Iterator[Path], jobs: dict[Path, Job], predictor: Predictor, request: Request
    ) -> None:
        """Keep the workers fed until a batch is ready, or the paths have run out and a photo is ready."""
        deadline = time.monotonic() + BATCH_SECONDS
        ahead = self.executor().capacity + BATCH // 4  # enough to last while a batch is settled
        while (left := deadline - time.monotonic()) > 0 or not jobs:
            running = {job.decoding for job in jobs.values() if job.decoding and not job.ready}
            decoded = sum(job.decoding is not None for job in jobs.values()) - len(running)
            if decoded >= max(BATCH, ahead) or len(jobs) >= MAX_JOBS + ahead:
                return
            if len(running) < ahead and (path := next(source, None)) is not None:
                if path not in jobs:
                    jobs[path] = self._begin(Job(path), jobs, predictor, request)
            elif running:
                wait(running, left, FIRST_COMPLETED)
            else:
                return

    def _begin(self, job: Job, others: dict[Path, Job], predictor: Predictor, request: Request) -> Job:
        """Read the photo's metadata, and have it decoded unless sound vectors are stored for its pixels."""
        try:
            job.stamp = stamp(job.path)
            job.photo = read(job.path)
        except (FileNotFoundError, NotADirectoryError):
            job.stamp = ""
            return job
        except (PhotoError, OSError) as error:
            job.error = cause_of(error)
            if isinstance(error, OSError) or isinstance(error.__cause__, OSError):
                job.stamp = ""  # the disk's fault and not the file's, so the next scan tries again
            return job
        job.stamp = job.photo.stamp
        self._looking(predictor, request).start(job, job.photo, others.values())
        return job

    def _looking(self, predictor: Predictor, request: Request) -> Looking:
        return Looking(self.index, predictor, self.executor, request.decode)

    def _settle(
        self, batch: list[Job], predictor: Predictor, request: Request, outside_edits: Recorder
    ) -> list[Outcome | None]:
        """An outcome for each job, or None where the file has changed under it."""
        if not batch:
            return []
        for job in batch:
            _collect_regions(job)
            self._look_up(job)
        described = {job: job.regions for job in batch if job.regions is not None}
        degrees = dict(zip(described, predictor.degrees(list(described.values()))[:, None], strict=True))
        parts = self.index, self.presence, self.gate, predictor, self.settings
        updater = Updater(*parts, self.register.id, request, outside_edits)
        with nullcontext() if request.dry_run else self.index.writing():
            # A rename that has just looked for the photos with its word would miss these.
            is_current = self.models.vocabulary.decisions == predictor.vocabulary.decisions
            fresh = [job for job in batch if is_current and _is_as_read(job)]
            if not request.dry_run:
                new = {job.key: described[job] for job in fresh if job.decoding or job.is_borrowed}
                summarise(predictor.model.features, predictor.vectors, predictor.vectors.add(new.items()))
            outcomes = [updater.update(job, degrees.get(job)) if job in fresh else None for job in batch]
            for recorder in filter(None, (outside_edits, request.recorder)):
                recorder.save()
        for outcome in () if request.dry_run else outcomes:
            if outcome and outcome.photo and outcome.changed:
                self.models.plugins.announce(outcome.photo)
        return outcomes

    def _look_up(self, job: Job) -> None:
        """Ask the gazetteer and the plugins. Either may be slow, so the index is not locked yet."""
        if job.photo and job.photo.facts.position:
            job.areas = gazetteer.locate(*job.photo.facts.position)
        if job.photo and self.models.plugins.version:
            entry = self.index.get(job.path)
            known = entry.suggestions if entry and entry.stamp == job.stamp else {}
            job.suggestions = self.models.plugins.suggest(job.path, known)


def _collect_regions(job: Job) -> None:
    try:
        if job.decoding:
            job.regions = job.decoding.result()
    except PhotoError as error:
        job.photo, job.decoding, job.error = None, None, error.cause


def _is_as_read(job: Job) -> bool:
    """A worker opens a file by its name, so after a change it may have decoded another photo."""
    if job.lender and not _is_as_read(job.lender):
        return False
    if job.is_borrowed and job.error:  # the fault is the other file's
        return False
    try:
        return stamp(job.path) == job.stamp or bool(job.error and not job.stamp)
    except OSError:
        return not job.stamp
