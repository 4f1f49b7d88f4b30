"""Finding photos, and listing the keywords that there are."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.index import Index
from fuzzytagger.index.query.engine import Among, Engine, Matches
from fuzzytagger.index.query.parse import PREFIXES, parse, quote, quote_if_needed
from fuzzytagger.index.query.tree import (
    FACT_KINDS,
    FACT_PREFIXES,
    And,
    Described,
    Fact,
    In,
    Query,
    Word,
    leaves,
)
from fuzzytagger.index.terms import terms_of
from fuzzytagger.keywords.spelling import fold
from fuzzytagger.library.models import Models
from fuzzytagger.library.search.reading import Reader
from fuzzytagger.library.search.results import More, Results
from fuzzytagger.library.search.saying import said
from fuzzytagger.library.search.senses import Senses
from fuzzytagger.library.search.typos import closest
from fuzzytagger.library.shots import one_for_each_shot
from fuzzytagger.library.tree.tree import KeywordTree

if TYPE_CHECKING:
    from fuzzytagger.library.search.similarity import Likeness
    from fuzzytagger.vision.interface import Executor

ORDERS = ("best", "date")
MOST_FILES_A_SHOT = 4  # a JPEG, a HEIC, a RAW and a film
MOST_TYPOS = 5  # words of one query for which a spelling is looked for


class Finder:
    """`roots` gives the folders that were tagged."""

    def __init__(
        self,
        index: Index,
        models: Models,
        roots: Callable[[], Sequence[Path]],
        executor: Callable[[], Executor],
    ) -> None:
        self._index, self._models, self._executor = index, models, executor
        self.vocabulary = models.vocabulary
        self._senses = Senses(KeywordTree(index, self.vocabulary))
        self._engine = Engine(index.cache, self._senses.of, self._described, roots)

    def search(
        self,
        query: str | Sequence[str],
        like: str | None,
        example: Path | None,
        limit: int | None,
        sort: str,
        shots: bool,
    ) -> Results:
        if sort not in ORDERS:
            raise TaggerError(f"Photos are sorted by {' or '.join(ORDERS)}, not by {sort!r}.")
        text = query if isinstance(query, str) else " ".join(map(self._requote, query))
        tree, reader = self._read(text)
        is_everything = isinstance(tree, And) and not tree.parts
        if example or (like and (limit is not None or not self._likeness.can_describe())):
            files = limit and limit * (MOST_FILES_A_SHOT if shots else 1)
            among = None if is_everything else self._engine.matches(tree)
            (ids, total), more = self._likeness.ranked(like, example, among, files), None
        else:
            if like:
                tree = Described(like) if is_everything else And((tree, Described(like)))
            total = len(ids := self._engine.ranked(tree))
            more = None if like or reader.descriptions else self._more(text, reader, ids)
        if shots:
            leads = one_for_each_shot(self._index, ids, map(os.fsdecode, self._engine.paths(ids)))
            total -= len(ids) - len(leads)
            ids = leads
        if sort == "date":
            ids = self._engine.newest_first(ids[:limit] if example or like else ids)
        hints = [*self._hints(tree), *self._typos(reader.unknown_excluded if ids else reader.unknown)]
        reading = "" if is_everything else said(tree)
        return Results(
            self._index, self.vocabulary, ids[:limit], total, list(dict.fromkeys(hints)), reading, more
        )

    def with_keyword(self, word: str) -> list[int]:
        """Best first. Nothing but keywords counts, even if no photo has this one."""
        return self._engine.ranked(Word(word))

    def sole_keyword(self, query: str) -> str | None:
        """The keyword that a query looks for, if it is no more than that."""
        tree, reader = self._read(query)
        return reader.keywords[0].text if len(reader.keywords) == len(list(leaves(tree))) == 1 else None

    def counts(self) -> list[tuple[str, int]]:
        counts: Counter[str] = Counter()
        spelled: dict[str, str] = {}
        for word, photos, owners in self._engine.counts():
            for text, count in (self.vocabulary.label(word), photos - owners), (word, owners):
                counts[spelled.setdefault(fold(text), text)] += count
        return sorted((+counts).items(), key=lambda item: (-item[1], fold(item[0])))

    def words(self) -> list[str]:
        """The library's keywords as they are shown."""
        return list(dict.fromkeys(map(self.vocabulary.label, self._engine.words())))

    def _read(self, text: str) -> tuple[Query, Reader]:
        language = self._models.language
        reader = Reader(
            self._engine, self._senses, self.vocabulary, language, lambda: self._likeness.can_describe()
        )
        return reader.read(parse(text, reader.is_term, reader.is_filler, reader.is_negation)), reader

    def _described(self, phrase: str, among: Among) -> Matches:
        return self._likeness.described(phrase, among)

    @cached_property
    def _likeness(self) -> Likeness:
        from fuzzytagger.library.search.similarity import Likeness

        return Likeness(self._index, self._models, self._executor)

    def _requote(self, argument: str) -> str:
        """A shell takes the quotes off `"Smith, Anna"` and `in:"My photos"`, and leaves one argument."""
        if argument.isalnum():
            return argument
        if self._senses.is_keyword(argument):
            return quote(argument)
        prefix, _, value = argument.partition(":")
        if value.isalnum() or '"' in value[:1]:
            return argument
        if prefix.lower() == "in":
            is_one_value = bool(value and self._engine.folders(value))
        elif prefix.lower() in ("any", "keyword") and self._senses.is_keyword(value):
            is_one_value = True
        else:
            kinds = FACT_KINDS if prefix.lower() == "any" else FACT_PREFIXES.get(prefix.lower(), ())
            is_one_value = bool(self._engine.facts.narrowed(Fact(value, kinds)).kinds)
        return f"{prefix}:{quote(value)}" if is_one_value else argument

    def _more(self, text: str, reader: Reader, found: list[int]) -> More | None:
        """What the query would find besides, with `any:` before those of its keywords that are facts too."""
        wider, candidates = text, set[int]()
        for typed in sorted(reader.keywords, key=lambda typed: typed.span, reverse=True):
            if having := self._engine.matches(reader.fact(typed.text, FACT_KINDS)):
                candidates.update(having)
                wider = f"{wider[: typed.span[0]]}any:{quote_if_needed(typed.text)}{wider[typed.span[1] :]}"
        if not (candidates := candidates.difference(found)):
            return None
        tree, wider_reader = self._read(wider)
        ids = (
            set() if wider_reader.descriptions else self._engine.matches(tree, candidates).keys() & candidates
        )
        return More(wider, self._engine.newest_first(ids)) if ids else None

    def _hints(self, query: Query) -> Iterator[str]:
        for leaf in leaves(query):
            match leaf:
                case In(folder) if not self._engine.folders(folder):
                    yield f"No folder of photos is called “{folder}”."
                case Fact(text, ()) if prefix := re.match(r"[a-zA-Z]{2,}:(?=\w)", text):
                    known = ", ".join(f"{each}:" for each in PREFIXES)
                    yield f"`{prefix[0]}` is no prefix. There are {known}"
                case Word(text) if "|" in text and not self._senses.is_keyword(text):
                    yield f"“{text}” is no path in your keyword tree; `tagger keywords --tree` shows that."

    def _typos(self, words: list[str]) -> Iterator[str]:
        """Only what the library has is suggested, keywords first."""
        keywords = {fold(word): word for word in self.words()} if words else {}
        for word in dict.fromkeys(words[:MOST_TYPOS]):
            terms = terms_of(word)
            facts = sorted(self._engine.facts.terms_starting(terms[0])) if terms else []
            # A town has many near names in other languages. A long shared start picks the one that was meant.
            facts.sort(key=lambda fact: -len(os.path.commonprefix([fact, terms])))  # noqa: RUF071
            if meant := closest(terms, [*keywords, *facts]):
                yield f"Did you mean “{keywords.get(meant, meant)}” for “{word}”?"
