"""What an operation did to each photo, and to all of them."""

from collections import Counter
from collections.abc import Callable, Iterable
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
    moved_from: Path | None = None


Each = Callable[[Outcome], None]


@dataclass
class Report:
    """Counts, so that it stays small for a library of any size."""

    photos: int = 0
    changed: int = 0
    written: int = 0
    gone: int = 0
    failed_before: int = 0
    unfinished: int = 0  # of the photos, those whose files could not be brought up to the index
    errors: list[str] = field(default_factory=list)  # each names a file and the cause
    notes: list[str] = field(default_factory=list)  # what the owner should know, though nothing failed
    passed_over: Counter[str] = field(default_factory=Counter)  # the files that are no photos, by kind
    entry: int | None = None  # the number of its entry in the journal, if it changed anything
    word: str = ""  # the keyword that it was about, with its path in the tree
    new_word: str = ""  # what a rename made of that
    words: int = 0  # in the list that was imported or exported


class Tally:
    """Counts outcomes in a report, and passes each on to the caller."""

    def __init__(self, each: Each | None = None) -> None:
        self.report, self._each = Report(), each

    def add(self, outcome: Outcome) -> None:
        report = self.report
        report.photos += outcome.photo is not None
        report.unfinished += outcome.photo is not None and bool(outcome.error)
        report.changed += outcome.changed
        report.written += outcome.written
        report.gone += outcome.photo is None and not outcome.error
        report.failed_before += outcome.repeated
        if outcome.error and not outcome.repeated:
            report.errors.append(f"{outcome.path}: {outcome.error}")
        if self._each:
            self._each(outcome)

    def add_all(self, outcomes: Iterable[Outcome]) -> Report:
        for outcome in outcomes:
            self.add(outcome)
        return self.report
