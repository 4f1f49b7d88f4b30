"""A photo as the commands, the page and Python programs see it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from fuzzytagger.facts import NO_FACTS, Facts
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.lexicon import Lexicon
from fuzzytagger.keywords.word import Source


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
    unsure: tuple[str, ...] = ()  # the owner's words that left the file, perhaps by accident
    people: tuple[str, ...] = ()
    facts: Facts = NO_FACTS

    # What the review page needs besides.
    id: int = field(default=0, compare=False)
    picture: str = field(default="", compare=False)  # changes with its pixels
    taught: tuple[str, ...] = field(default=(), compare=False)  # the owner's words that did not come with it
    error: str = field(default="", compare=False)  # why it could not be written

    @classmethod
    def of(cls, entry: Entry, lexicon: Lexicon, pending: bool | None = None) -> Photo:
        """`pending` must be given for an entry that was read without its replicas."""
        words = entry.keywords
        keywords = [PhotoKeyword(word.text, "owner", 1.0, word.path) for word in words.owner]
        for word in words.predicted:
            path = lexicon.path(word.name)
            keywords.append(PhotoKeyword(path[-1], "predicted", word.degree, path))
        rejected = sorted(
            {word.name or word.text for word in words.rejected if word.source is not Source.DIGEST}
        )
        return cls(
            Path(entry.path),
            tuple(keywords),
            tuple(map(lexicon.label, rejected)),
            entry.taken,
            entry.state == "offline",
            entry.pending if pending is None else pending,
            tuple(dict.fromkeys(word.text for word in words.unsure)),
            tuple(entry.people),
            entry.facts or NO_FACTS,
            entry.id,
            entry.key,
            tuple(word.text for word in words.owner if word.taught),
            entry.error,
        )

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(keyword.word for keyword in self.keywords))

    def as_json(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "keywords": [keyword._asdict() for keyword in self.keywords],
            "rejected": self.rejected,
            "taken": self.taken,
            "offline": self.offline,
            "pending": self.pending,
            "unsure": self.unsure,
            "title": self.facts.title,
            "caption": self.facts.caption,
            "people": self.people,
            "place": self.facts.place,
            "position": self.facts.position,
            "camera": self.facts.camera,
            "lens": self.facts.lens,
            "rating": self.facts.rating,
        }
