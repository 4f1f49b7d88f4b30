"""How a library is doing, for `tagger status`."""

from dataclasses import dataclass
from pathlib import Path

from fuzzytagger.index.index import Index
from fuzzytagger.library.advice import Advice
from fuzzytagger.library.scan.passed_over import PassedOver


@dataclass(frozen=True)
class Failure:
    path: str
    error: str


@dataclass(frozen=True)
class Summary:
    photos: int
    offline: int
    pending: int  # photos whose keywords are in the index and not yet in the file
    foreign: int  # photos whose keywords another library looks after
    unsure: int  # photos with a word that waits for the owner to restore or drop it
    failed: list[Failure]
    advice: Advice
    passed_over: dict[str, int]  # the files among the photos that we don't read, by kind

    @classmethod
    def of(cls, index: Index, advice: Advice, roots: list[Path], *, writes: bool) -> "Summary":
        counts = index.find.counts()
        failed = [Failure(entry.path, entry.error) for entry in index.find.failures()]
        return cls(
            counts.photos,
            counts.offline,
            counts.pending if writes else 0,
            counts.foreign,
            counts.unsure,
            failed,
            advice,
            PassedOver(index).total(roots),
        )
