"""The one step behind tagging, watching and correcting: bring a path's file and entry into agreement."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.errors import PhotoError, cause_of
from fuzzytagger.index.entry import Entry, vector_key
from fuzzytagger.library.following import follow
from fuzzytagger.library.merge import merge
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.report import Outcome
from fuzzytagger.library.writing import write_out
from fuzzytagger.metadata.names import stamp
from fuzzytagger.metadata.photo import PhotoFile, read
from fuzzytagger.metadata.write import Overtaken

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library
    from fuzzytagger.library.predictor import Degrees, Predictor
    from fuzzytagger.vision.interface import Executor
    from fuzzytagger.vision.regions import Regions

Amend = Callable[[Entry], Entry]

BATCH = 16  # decoded photos that share one replacement of an index page...
BATCH_SECONDS = 0.4  # ...unless that would keep the first of them waiting longer than this
MOST_JOBS = 128
ATTEMPTS = 3  # at a file that another program keeps saving


@dataclass(eq=False)
class Job:
    path: Path
    attempt: int = 1
    stamp: str = ""
    photo: PhotoFile | None = None  # None if it is gone or can't be read
    regions: Future[Regions] | None = None  # None if they are stored, or not needed
    error: str = ""

    @property
    def key(self) -> str:
        assert self.photo
        return vector_key(self.photo.fingerprint, self.photo.orientation)

    @property
    def ready(self) -> bool:
        return self.regions is None or self.regions.done()


@dataclass
class Sync:
    """Files are read and decoded ahead, outside the index's lock, and settled in batches inside it."""

    library: Library
    executor: Executor
    write: bool = True
    dry_run: bool = False
    amend: Amend | None = None  # what the owner asked for, applied after the merge
    offline: bool = False  # a missing photo that is offline is amended, and not taken for deleted
    decode: bool = True  # an undo needs no regions

    def run(self, paths: Iterable[Path]) -> Iterator[Outcome]:
        """Outcomes come as photos finish. `paths` is read just ahead of the work, and may be a queue."""
        source, jobs = iter(paths), dict[Path, Job]()
        while True:
            predictor = self.library.predictor()
            self._gather(source, jobs, predictor)
            if not jobs:
                return
            batch = [jobs.pop(path) for path, job in list(jobs.items()) if job.ready]
            for job, outcome in zip(batch, self._settle(batch, predictor), strict=True):
                if outcome:
                    yield outcome
                elif job.attempt < ATTEMPTS:
                    jobs[job.path] = self._begin(Job(job.path, job.attempt + 1), jobs, predictor)
                else:
                    yield Outcome(job.path, error="another program keeps changing it; try again later")

    def _gather(self, source: Iterator[Path], jobs: dict[Path, Job], predictor: Predictor) -> None:
        """Keep the workers fed until a batch is ready, or the paths have run out and a photo is ready."""
        deadline = time.monotonic() + BATCH_SECONDS
        ahead = self.executor.capacity + BATCH // 4  # enough to last while a batch is settled
        while (left := deadline - time.monotonic()) > 0 or not jobs:
            running = {job.regions for job in jobs.values() if job.regions and not job.ready}
            decoded = sum(job.regions is not None for job in jobs.values()) - len(running)
            if decoded >= max(BATCH, ahead) or len(jobs) >= MOST_JOBS + ahead:
                return
            if len(running) < ahead and (path := next(source, None)) is not None:
                if path not in jobs:
                    jobs[path] = self._begin(Job(path), jobs, predictor)
            elif running:
                wait(running, left, FIRST_COMPLETED)
            else:
                return

    def _begin(self, job: Job, others: dict[Path, Job], predictor: Predictor) -> Job:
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
        if self.decode and job.key not in predictor.vectors:
            twins = (other.regions for other in others.values() if other.regions and other.key == job.key)
            job.regions = next(twins, None) or self.executor.submit(job.path)
        return job

    def _settle(self, batch: list[Job], predictor: Predictor) -> list[Outcome | None]:
        """An outcome for each job, or None where the file has changed under it."""
        if not batch:
            return []
        regions = self._regions(batch, predictor)
        rows = {key: row for row, key in enumerate(regions)}
        degrees = predictor.degrees(list(regions.values()))
        index, library_id = self.library.index, self.library.register.id
        outcomes: list[Outcome | None] = []
        with nullcontext() if self.dry_run else index.writing():
            fresh = [job for job in batch if self._is_as_read(job)]
            if not self.dry_run:
                decoded = {job.key: regions[job.key] for job in fresh if job.regions and job.photo}
                predictor.vectors.add((key, new.vectors, new.layout) for key, new in decoded.items())
            for job in batch:
                if job not in fresh:
                    outcomes.append(None)
                elif job.photo:
                    row = rows.get(job.key)
                    scored = None if row is None else degrees[row : row + 1]
                    outcomes.append(self._update(job, predictor, scored, library_id))
                else:
                    outcomes.append(self._unreadable(job) if job.error else self._missing(job))
        if not self.dry_run:
            for outcome in outcomes:
                if outcome and outcome.photo and outcome.changed:
                    self.library.plugins.announce(outcome.photo)
        return outcomes

    def _regions(self, batch: list[Job], predictor: Predictor) -> dict[str, Regions]:
        regions = {}
        for job in batch:
            try:
                if job.regions:
                    regions[job.key] = job.regions.result()
                elif job.photo and job.key in predictor.vectors:
                    regions[job.key] = predictor.stored([job.key])[0]
            except PhotoError as error:
                job.photo, job.regions, job.error = None, None, error.cause
        return regions

    def _is_as_read(self, job: Job) -> bool:
        try:
            return stamp(job.path) == job.stamp or bool(job.error and not job.stamp)
        except OSError:
            return not job.stamp

    def _update(
        self, job: Job, predictor: Predictor, degrees: Degrees | None, library_id: str
    ) -> Outcome | None:
        library, photo = self.library, job.photo
        assert photo
        old, displaced = follow(library.index, predictor, photo, job.key)
        writers = {record.library for record in photo.records.values()}
        entry = replace(
            merge(old, photo, predictor.vocabulary),
            state="present",
            stamp=photo.stamp,
            fingerprint=photo.fingerprint,
            orientation=photo.orientation,
            taken=photo.taken or old.taken or _modified(photo),
            error="",
            suggested=library.plugins.suggest(photo.path),
            foreign=library_id not in writers if writers else old.foreign,
        )
        if self.amend:
            entry = self.amend(entry)
        if degrees is not None:
            (entry,) = predictor.predict([entry], degrees)
        if (
            entry.pending
            and self.write
            and not self.dry_run
            and (library.settings.write != "none" or _undoing(entry, photo))
        ):
            try:
                entry = write_out(entry, photo, predictor.vocabulary, library_id, library.settings)
            except (Overtaken, FileNotFoundError):
                return None
        if displaced:
            self._put(displaced)
        self._put(entry)
        return Outcome(
            job.path,
            Photo.of(entry, predictor.vocabulary),
            decoded=job.regions is not None,
            changed=_keywords(entry) != _keywords(old) or not old.fingerprint,
            written=entry.stamp != photo.stamp,
            error=entry.error,
            repeated=bool(entry.error) and entry.error == old.error,
        )

    def _unreadable(self, job: Job) -> Outcome:
        """What was known of the photo stays, in case it is whole again later."""
        old = self.library.index.get(job.path) or Entry(str(job.path))
        self._put(replace(old, state="present", stamp=job.stamp, error=job.error))
        repeated = old.state == "present" and old.error == job.error and old.stamp == job.stamp
        return Outcome(job.path, error=job.error, repeated=repeated)

    def _missing(self, job: Job) -> Outcome:
        """Its entry stays, out of sight, so that corrections outlive a move or a stay in the bin."""
        entry = self.library.index.get(job.path)
        if entry and entry.state == "offline" and self.offline and self.amend:
            entry = self.amend(entry)
            self._put(entry)
            return Outcome(job.path, Photo.of(entry, self.library.vocabulary), changed=True)
        if entry and entry.state != "deleted":
            self._put(replace(entry, state="deleted"))
        return Outcome(job.path)

    def _put(self, entry: Entry) -> None:
        if not self.dry_run:
            self.library.index.put(entry)


def _keywords(entry: Entry) -> tuple[set[str], ...]:
    return set(entry.owner_words), set(entry.predicted), set(entry.rejected)


def _undoing(entry: Entry, photo: PhotoFile) -> bool:
    """An undo takes our words out of the files even where the settings say to write none."""
    return entry.undone and bool(entry.written or photo.records)


def _modified(photo: PhotoFile) -> str:
    """The date of a photo that has none. Only the first one seen is kept, as every write moves it on."""
    nanoseconds = int(photo.stamp.split(".")[1], 16)  # from the stamp, since the file may be gone by now
    return datetime.fromtimestamp(max(nanoseconds, 0) // 10**9).isoformat(timespec="seconds")
