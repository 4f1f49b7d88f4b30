"""What the review page asks of the library. It names photos by their ids in the index, never by path."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.index.journal import Journal
from fuzzytagger.index.query.parse import QueryError, quote_if_needed
from fuzzytagger.library.learn.questions import questions
from fuzzytagger.library.models import Models
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.pictures import Pictures
from fuzzytagger.library.search.finder import Finder
from fuzzytagger.library.search.results import More

__all__ = ["Browsing", "More", "QueryError"]


class Spelling(NamedTuple):
    word: str  # as the library spells it
    name: str  # what all of its spellings share


@dataclass(frozen=True)
class Browsing:
    index: Index
    journal: Journal
    models: Models
    pictures: Pictures
    finder: Callable[[], Finder]

    def photos(self, ids: Iterable[int]) -> list[Photo]:
        """Those of them that are still in the library."""
        vocabulary = self.models.vocabulary
        return [Photo.of(entry, vocabulary, pending) for entry, pending in self._entries(ids)]

    def ids_of(self, paths: Iterable[str]) -> list[int]:
        return [entry.id for entry in map(self.index.get, paths) if entry]

    def changed_by(self, number: int) -> list[int]:
        """The photos that an entry of the journal changed."""
        return list(dict.fromkeys(change.id for change in self.journal.changes(number)))

    def to_ask_about(self, word: str, count: int) -> list[int]:
        """The photos on which a yes or a no for a word would teach most."""
        return [entry.id for entry in questions(self.index, self.models.predictor(), word, count)]

    def picture(self, id: int, key: str, *, large: bool) -> bytes | None:
        """A JPEG with none of the photo's metadata, or None if its pixels are no longer those of `key`."""
        entry = next((entry for entry, _ in self._entries([id]) if entry.key == key), None)
        return entry and (self.pictures.large(entry) if large else self.pictures.thumbnail(entry))

    def names(self, words: Iterable[str]) -> dict[str, str]:
        """For each word, what all of its spellings share."""
        vocabulary = self.models.vocabulary
        return {word: vocabulary.name(word) for word in words}

    def predictable_words(self) -> list[str]:
        vocabulary = self.models.vocabulary
        names = dict.fromkeys(map(vocabulary.given_as, vocabulary.names))
        return [vocabulary.label(name) for name in names if name not in vocabulary.blocked]

    def spelling(self, text: str) -> Spelling:
        vocabulary = self.models.vocabulary
        if (name := vocabulary.name(text)) in vocabulary:
            return Spelling(vocabulary.label(name), name)
        held = (word for photo in self.photos(self.with_keyword(text)[:1]) for word in photo.words)
        return Spelling(next((word for word in held if vocabulary.name(word) == name), text), name)

    def sole_word(self, query: str) -> Spelling | None:
        """The keyword that a query consists of, if it is no more than that."""
        word = self.finder().sole_keyword(query)
        return self.spelling(word) if word else None

    def with_keyword(self, word: str) -> list[int]:
        return self.finder().with_keyword(word)

    @staticmethod
    def query_for(word: str) -> str:
        return quote_if_needed(word)

    def _entries(self, ids: Iterable[int]) -> list[tuple[Entry, bool]]:
        found = self.index.to_show([id for id in ids if 0 < id < 2**63])
        return [
            (entry, pending) for entry, pending in found if entry.state != "deleted" and entry.fingerprint
        ]
