"""Finding photos by their keywords, and listing the keywords that there are."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, overload

from fuzzytagger.index.index import Index
from fuzzytagger.index.query.engine import Engine
from fuzzytagger.index.query.parse import parse, quote
from fuzzytagger.index.query.tree import And, In, Not, Or, Query, Word
from fuzzytagger.keywords.spelling import fold
from fuzzytagger.library.search.senses import Senses
from fuzzytagger.library.tree.tree import KeywordTree
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    from fuzzytagger.library.photo import Photo

READ_AT_ONCE = 64

# Given the ids of photos and their vectors' keys, it returns the ids in another order.
Ranking = Callable[[list[int], list[str]], list[int]]


class Results(Sequence["Photo"]):
    """The photos found, best first. Each is read from the index only when it is asked for."""

    def __init__(
        self, index: Index, vocabulary: Vocabulary, ids: list[int], total: int, hints: list[str]
    ) -> None:
        self.ids = ids
        self.total = total  # before any limit
        self.hints = hints  # sentences on the words and folders that nothing is known of
        self._index, self._vocabulary = index, vocabulary

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, at: int) -> Photo: ...
    @overload
    def __getitem__(self, at: slice) -> list[Photo]: ...
    def __getitem__(self, at: int | slice) -> Photo | list[Photo]:
        from fuzzytagger.library.photo import Photo

        entries = self._index.to_show(self.ids[at] if isinstance(at, slice) else [self.ids[at]])
        photos = [Photo.of(entry, self._vocabulary, pending) for entry, pending in entries]
        return photos if isinstance(at, slice) else photos[0]

    def __iter__(self) -> Iterator[Photo]:
        return (photo for at in range(0, len(self), READ_AT_ONCE) for photo in self[at : at + READ_AT_ONCE])

    def paths(self) -> Iterator[str]:
        """Much quicker than the photos themselves."""
        return map(os.fsdecode, Engine(self._index.cache).paths(self.ids))


class Finder:
    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self.index, self.vocabulary = index, vocabulary
        self.senses = Senses(KeywordTree(index, vocabulary))
        self.engine = Engine(index.cache, self.senses.of)

    def search(
        self, query: str | Sequence[str], limit: int | None, ranking: Ranking | None = None
    ) -> Results:
        tree = parse(
            query if isinstance(query, str) else " ".join(map(self._requote, query)), self._is_keyword
        )
        ids = self.engine.ranked(tree)
        if ranking:
            ids = ranking(ids, self.engine.keys(ids))
        return Results(
            self.index, self.vocabulary, ids[:limit], len(ids), list(dict.fromkeys(self._hints(tree)))
        )

    def counts(self) -> list[tuple[str, int]]:
        counts: Counter[str] = Counter()
        spelled: dict[str, str] = {}
        for word, photos, owners in self.engine.counts():
            for text, count in (self.vocabulary.label(word), photos - owners), (word, owners):
                counts[spelled.setdefault(fold(text), text)] += count
        return sorted((+counts).items(), key=lambda item: (-item[1], fold(item[0])))

    def words(self) -> list[str]:
        """The library's keywords as they are shown."""
        return list(dict.fromkeys(map(self.vocabulary.label, self.engine.words())))

    def _is_keyword(self, text: str) -> bool:
        if "|" in text:
            return bool(self.senses.places(text))
        vocabulary = self.vocabulary
        is_ours = vocabulary.name(text) in vocabulary or fold(text) in vocabulary.below_own_levels
        return is_ours or self.engine.has(text) or self.senses.is_synonym(text)

    def _requote(self, argument: str) -> str:
        """A shell takes the quotes off `"Smith, Anna"` and `in:"My photos"`, and leaves one argument."""
        if not argument.isalnum() and self._is_keyword(argument):
            return quote(argument)
        if argument[:3].lower() == "in:" and argument[3:] and self.engine.folders(argument[3:]):
            return f"in:{quote(argument[3:])}"
        return argument

    def _hints(self, query: Query) -> Iterator[str]:
        match query:
            case And(parts) | Or(parts):
                yield from (hint for part in parts for hint in self._hints(part))
            case Not(part):
                yield from self._hints(part)
            case In(folder) if not self.engine.folders(folder):
                yield f"No folder of photos is called “{folder}”."
            case Word(text) if "|" in text and not self._is_keyword(text):
                yield f"“{text}” is no path in your keyword tree; `tagger keywords --tree` shows that."
            case Word(text) if not self._is_keyword(text):
                spellings = self.vocabulary.spellings(text)
                if not any(word in self.vocabulary or self.engine.has(word) for word in spellings):
                    yield self._suggestion(text)

    def _suggestion(self, text: str) -> str:
        from difflib import get_close_matches

        labels = {
            fold(word): word for word in [*map(self.vocabulary.label, self.vocabulary.names), *self.words()]
        }
        close = get_close_matches(fold(text), labels, 5, cutoff=0.65)
        close.sort(key=lambda word: not self.engine.has(self.vocabulary.name(labels[word])))
        guess = f" Did you mean “{labels[close[0]]}”?" if close else ""
        return f"“{text}” is no keyword.{guess} To search by description, use --like {quote(text)}."
