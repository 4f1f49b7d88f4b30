"""What an operation did to each photo, and to all of them."""

from dataclasses import dataclass, field
from pathlib import Path

from fuzzytagger.library.photo import Photo


@dataclass(frozen=True)
class Outcome:
    path: Path
    photo: Photo | None = None  # None if the file is gone or can't be read
    decoded: bool = False
    changed: bool = False  # it is new, or has other keywords than before
    written: bool = False  # the photo or a sidecar was
    error: str = ""  # why it could not be read or written
    repeated: bool = False  # that error was reported before


@dataclass
class Report:
    """Counts, so that it stays small for a library of any size."""

    photos: int = 0
    changed: int = 0
    written: int = 0
    gone: int = 0
    failed_before: int = 0
    errors: list[str] = field(default_factory=list)  # each names a file and the cause

    def count(self, outcome: Outcome) -> None:
        self.photos += outcome.photo is not None
        self.changed += outcome.changed
        self.written += outcome.written
        self.gone += outcome.photo is None and not outcome.error
        self.failed_before += outcome.repeated
        if outcome.error and not outcome.repeated:
            self.errors.append(f"{outcome.path}: {outcome.error}")
