"""Where a photo's regions come from: the store, a copy, another file of its shot, or its own pixels."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fuzzytagger.index.index import Index
from fuzzytagger.library import shots
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.library.sync.job import Job
from fuzzytagger.metadata.photo import PhotoFile
from fuzzytagger.vision.interface import Executor
from fuzzytagger.vision.regions import Regions


@dataclass(frozen=True)
class Looking:
    """With `decode` off, a photo is decoded only if that is needed to tell whether it is still the same."""

    index: Index
    predictor: Predictor
    executor: Callable[[], Executor]
    decode: bool

    def start(self, job: Job, photo: PhotoFile, others: Collection[Job]) -> None:
        """Give a job its regions, or the decoding that will bring them. `others` are the jobs under way."""
        job.regions = self._stored(job.key)
        entry = self.index.get(job.path) if job.regions is None else None
        has_other_pixels = bool(entry and entry.fingerprint not in ("", photo.fingerprint))
        # A second attempt looks for itself, since the other file may be what went wrong.
        decoding = [other for other in others if other.decoding and job.attempt == 1]
        if self.decode and self._borrow(
            job, photo, decoding, is_new=job.regions is None and not has_other_pixels
        ):
            return
        if job.regions is None and (self.decode or has_other_pixels):
            if twin := next(
                (other for other in decoding if other.key == job.key and not other.is_borrowed), None
            ):
                job.lender, job.decoding = twin.lender or twin, twin.decoding
            else:
                job.decoding = self.executor().submit(job.path)

    def followers(self, job: Job) -> list[Path]:
        """The files of its shot that have yet to take the regions which a job has just brought."""
        if not (job.photo and job.decoding and job.regions is not None) or job.is_borrowed:
            return []
        return [
            Path(entry.path)
            for entry in shots.companions(self.index, job.photo)
            if entry.state == "present"
            and _outranks(job.path, entry.path)
            and not _are_equal(self._stored(entry.key), job.regions)
        ]

    def _borrow(self, job: Job, photo: PhotoFile, decoding: list[Job], is_new: bool) -> bool:
        """A file follows those of its shot that outrank it. One that `is_new` takes any still's regions."""

        def may_lend(path: str | Path) -> bool:
            return _outranks(path, job.path) or (is_new and not shots.is_video(path))

        under_way = shots.companions_among(photo, [other.photo for other in decoding if other.photo])
        if lending := next((each for each in under_way if may_lend(each.path)), None):
            lender = next(other for other in decoding if other.photo is lending)
            job.lender, job.decoding, job.is_borrowed = lender, lender.decoding, True
            return True
        for entry in shots.companions(self.index, photo):
            if may_lend(entry.path) and (regions := self._stored(entry.key)) is not None:
                if not _are_equal(job.regions, regions):
                    job.regions = replace(regions, sketch=self.predictor.vectors.sketch(entry.key))
                    job.is_borrowed = True
                return True
        return False

    def _stored(self, key: str) -> Regions | None:
        """None unless they are sound, and as good as a new look would give."""
        found, regions = self.predictor.stored([key])
        return regions[0] if found and not (self.decode and self.predictor.is_outdated(regions)[0]) else None


def _outranks(path: str | Path, other: str | Path) -> bool:
    return shots.stem_and_rank(path) < shots.stem_and_rank(other)


def _are_equal(regions: Regions | None, others: Regions) -> bool:
    return regions is not None and np.array_equal(regions.vectors, others.vectors)
