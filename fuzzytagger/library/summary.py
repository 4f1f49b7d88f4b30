"""How a library is doing, for `tagger status`."""

from dataclasses import dataclass

from fuzzytagger.index.index import Index
from fuzzytagger.library.advice import Advice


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

    @classmethod
    def of(cls, index: Index, advice: Advice, *, writes: bool) -> "Summary":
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
        )
