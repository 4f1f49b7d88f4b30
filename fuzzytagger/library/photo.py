"""A photo as the commands, the page and Python programs see it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from fuzzytagger.index.entry import Entry
    from fuzzytagger.model.vocabulary.vocabulary import Vocabulary


class PhotoKeyword(NamedTuple):
    word: str
    source: Literal["owner", "predicted"]
    score: float
    hierarchy: tuple[str, ...]  # from the top down to the word


@dataclass(frozen=True)
class Photo:
    path: Path
    keywords: tuple[PhotoKeyword, ...]  # the owner's first, then ours, best first
    rejected: tuple[str, ...]
    taken: str
    offline: bool
    pending: bool  # its keywords are in the index, but not yet in the file

    @classmethod
    def of(cls, entry: Entry, vocabulary: Vocabulary) -> Photo:
        keywords = [PhotoKeyword(path[-1], "owner", 1.0, tuple(path)) for path in entry.owner]
        for name, degree in entry.predicted.items():
            path = hierarchy(name, vocabulary)
            keywords.append(PhotoKeyword(path[-1], "predicted", degree, path))
        rejected = tuple(map(vocabulary.label, entry.rejected))
        return cls(
            Path(entry.path), tuple(keywords), rejected, entry.taken, entry.state == "offline", entry.pending
        )

    @property
    def words(self) -> list[str]:
        return [keyword.word for keyword in self.keywords]

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"path": str(self.path), "keywords": [k._asdict() for k in self.keywords]}


def hierarchy(name: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    return tuple(map(vocabulary.label, vocabulary.lineage(name)))
