"""One photo on its way through the sync step."""

from __future__ import annotations

from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from fuzzytagger.geography.area import Area
from fuzzytagger.index.entry import Suggestions, vector_key
from fuzzytagger.metadata.photo import PhotoFile
from fuzzytagger.vision.regions import Regions


@dataclass(eq=False)
class Job:
    path: Path
    attempt: int = 1
    stamp: str = ""
    photo: PhotoFile | None = None  # None if it is gone or can't be read
    decoding: Future[Regions] | None = None  # None if its regions are stored, or not needed
    lender: Job | None = None  # a copy, or another file of its shot, which is decoded for both
    regions: Regions | None = None
    is_borrowed: bool = False  # its regions are those of another file of its shot, and yet to be stored
    areas: tuple[Area, ...] = ()  # of its position
    suggestions: Suggestions = field(default_factory=dict)
    error: str = ""

    @property
    def key(self) -> str:
        assert self.photo
        return vector_key(self.photo.fingerprint, self.photo.orientation)

    @property
    def ready(self) -> bool:
        return self.decoding is None or self.decoding.done()
