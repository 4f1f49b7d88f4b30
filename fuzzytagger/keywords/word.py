"""The record of one word on one photo."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from fuzzytagger.keywords.lexicon import Lexicon, name_of
from fuzzytagger.keywords.paths import Keyword, key_of, leaf_of


class Status(StrEnum):
    OWNER = "owner"  # the owner gave it, so it is an example to learn from
    PREDICTED = "predicted"  # we gave it
    REJECTED = "rejected"  # the owner took it away, and it never returns
    UNSURE = "unsure"  # it was the owner's, and left the file in a way that may not have been meant
    FORMER = "former"  # we once gave it, so a program that brings it back has only saved an older state


class Source(StrEnum):
    """How we came to know a word's status."""

    MODEL = "model"
    FILE = "file"  # it was in the photo when we first saw that
    PROGRAM = "program"  # it was edited in another program
    COMMAND = "command"  # the owner told us, by a command or on the page
    CONFIRMATION = "confirmation"  # the owner told us to keep a word that had been theirs before
    RECORD = "record"  # a rejection, from our record in the file or from the original of a copy
    DIGEST = "digest"  # the same, but the word itself is unknown, and `path` holds its digest


class Word(NamedTuple):
    path: Keyword  # a prediction's is in the owner's language, without our root
    status: Status
    source: Source
    name: str = ""  # a prediction's name in the model, or a rejection's spelling in our record
    degree: float = 0.0  # of a prediction
    private: bool = False  # it may be written to sidecars, but never into the photo
    was_erased: bool = False  # it was the owner's, and they took it away; a rejected prediction never was

    @property
    def key(self) -> str:
        return key_of(self.path)

    @property
    def leaf(self) -> str:
        return leaf_of(key_of(self.path))

    @property
    def text(self) -> str:
        return self.path[-1]

    @property
    def taught(self) -> bool:
        """Whether the owner added or confirmed it after we first saw the photo."""
        return self.status is Status.OWNER and self.source is not Source.FILE

    @property
    def commanded(self) -> bool:
        """Whether the owner told us, so that it is for us to change the file."""
        return self.source in (Source.COMMAND, Source.CONFIRMATION)

    @property
    def must_leave_files(self) -> bool:
        return self.status in (Status.REJECTED, Status.UNSURE)

    def meaning(self, lexicon: Lexicon) -> str:
        """The name that it shares with its synonyms, plurals and translations."""
        return name_of(self.name, lexicon) if self.name else lexicon.name(self.text)


def statuses(words: Iterable[Word]) -> set[tuple[str, Status]]:
    """What the owner would call the state of some words, whatever their spelling and source."""
    return {(word.key, word.status) for word in words}
