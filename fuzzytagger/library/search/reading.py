"""What plainly typed words mean: keywords, dates, filler, facts or a description."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from enum import Enum, auto
from itertools import dropwhile
from typing import NamedTuple

from fuzzytagger.errors import TaggerError
from fuzzytagger.formats import RAW_SUFFIXES, VIDEO_SUFFIXES
from fuzzytagger.index.query.engine import Engine
from fuzzytagger.index.query.tree import (
    FACT_KINDS,
    And,
    Anywhere,
    Described,
    Fact,
    In,
    Is,
    Months,
    Not,
    Or,
    Phrase,
    Query,
    Rejected,
    Suffixed,
    Typed,
    Word,
    all_of,
    any_of,
)
from fuzzytagger.index.terms import terms_of
from fuzzytagger.keywords.spelling import fold
from fuzzytagger.library.search.dates import Dates
from fuzzytagger.library.search.senses import Senses
from fuzzytagger.library.search.wording import wordings
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

MOST_DESCRIPTIONS = 10  # in one query; each takes a pass over the library

_SUFFIXES = {"raw": RAW_SUFFIXES, "video": VIDEO_SUFFIXES}
# A file name, a path or a mistaken prefix describes no picture, but the model would find some for it.
_NO_DESCRIPTION = re.compile(r"[_/\\]|\w:\w|\d{4}|\w\.\w{3,4}$")


class Role(Enum):
    """A description is made of our keywords, texts and describing words. The others narrow it down."""

    OUR_KEYWORD = auto()
    OWN_KEYWORD = auto()
    DATE = auto()
    FILLER = auto()
    NAME = auto()  # of a place, a person, a folder, a file or a camera; or whatever is quoted
    TEXT = auto()  # it stands only in titles and captions
    DESCRIBING = auto()


_KEYWORDS = (Role.OUR_KEYWORD, Role.OWN_KEYWORD)
_IN_DESCRIPTIONS = (Role.OUR_KEYWORD, Role.TEXT, Role.DESCRIBING)


class Term(NamedTuple):
    typed: Typed
    role: Role
    query: Query  # what it finds if it is taken literally


class Reader:
    """It reads one query. `can_describe` says whether the model can search by description."""

    def __init__(
        self,
        engine: Engine,
        senses: Senses,
        vocabulary: Vocabulary,
        language: str,
        can_describe: Callable[[], bool],
    ) -> None:
        self.keywords: list[Typed] = []  # those that were read as keywords to look for
        self.unknown: list[str] = []  # the words that the library has nowhere
        self.unknown_excluded: list[str] = []  # those of them that stand after `not`
        self.descriptions = 0
        self._engine, self._senses, self._vocabulary = engine, senses, vocabulary
        self._can_describe = can_describe
        languages = wordings(language)
        self._dates = Dates(languages, date.today())
        self._filler = {word for each in languages for word in each.filler}
        self._describing = {word for each in languages for word in each.describing}
        self._negations = {word for each in languages for word in each.negations}
        self._videos = {word for each in languages for word in each.videos}

    def is_term(self, text: str) -> bool:
        """Whether words mean one thing together."""
        if self._senses.is_keyword(text) or self._dates.read(text) or fold(text) in self._filler:
            return True
        if fold(text) in self._negations or self._is_folder_path(text):
            return True
        words = fold(text).split()
        if len(words) < 2:
            return False
        if (words[0] in self._filler and words[0] != "the") or words[-1] in self._filler:
            return self._engine.facts.is_area(text)  # Los Angeles, to an owner who writes Spanish
        is_name = self._engine.facts.narrowed(Fact(text, ("place", "person"))).kinds
        return bool(is_name) and not all(map(self._senses.is_keyword, words))

    def is_filler(self, text: str) -> bool:
        """Punctuation that stands by itself is filler too."""
        return (fold(text) in self._filler or not terms_of(text)) and not self._senses.is_keyword(text)

    def is_negation(self, text: str, following: str) -> bool:
        """Not in a title such as "Doctors without Borders", nor in a description such as `no entry sign`."""
        if fold(text) not in self._negations or self._senses.is_keyword(text):
            return False
        if fold(text) == "no" and not self._senses.is_keyword(following):
            return False
        return not self._engine.facts.narrowed(Fact(f"{text} {following}", FACT_KINDS)).kinds

    def read(self, query: Query) -> Query:
        match query:
            case Typed():
                return self._plain([query], is_alone=True)
            case And(parts):
                typed = [part for part in parts if isinstance(part, Typed)]
                others = [self.read(part) for part in parts if not isinstance(part, Typed)]
                plain = self._plain(typed, is_alone=not others)
                return all_of([*(plain.parts if isinstance(plain, And) else [plain]), *others])
            case Or(parts):
                return Or(tuple(map(self.read, parts)))
            case Not(part):
                wanted, unknown_before = list(self.keywords), len(self.unknown)
                excluded, self.keywords = self.read(part), wanted
                self.unknown_excluded += self.unknown[unknown_before:]
                return Not(excluded)
            case Anywhere(text):
                return Or((Word(text), self.fact(text, FACT_KINDS)))
            case Fact(text, kinds):
                return self.fact(text, kinds)
            case Is(name) if name in _SUFFIXES:
                return Suffixed(name, _SUFFIXES[name])
        return query

    def fact(self, text: str, kinds: tuple[str, ...]) -> Fact:
        """In the kinds that have it. Plurals are tried for a common noun, or if the word is nowhere."""
        narrowed = self._engine.facts.narrowed
        if not self._senses.is_ours(text) and (exact := narrowed(Fact(text, kinds))).kinds:
            return exact
        forms = sorted(form for form in self._vocabulary.inflections(text) if len(form) > 2)
        return narrowed(Fact(text, kinds, tuple(forms)))

    def _plain(self, typed: Sequence[Typed], is_alone: bool) -> Query:
        """Words that must all match. Filler that `is_alone` is looked for, or it would find every photo."""
        terms = list(map(self._term, typed))
        content = [term for term in terms if term.role is not Role.FILLER]
        if not content:
            return all_of([self.fact(each.text, FACT_KINDS) for each in typed if is_alone])
        roles, literal = {term.role for term in content}, all_of([term.query for term in content])
        readings = [literal] if all(map(_is_found, (term.query for term in content))) else []
        if len(content) > 1 and not roles <= {*_KEYWORDS, Role.DATE}:  # it may be a title, or a folder's name
            whole = self.fact(_phrase(terms), FACT_KINDS)
            is_implied = all(isinstance(term.query, Fact) for term in content)
            readings += [whole] if whole.kinds and not is_implied else []
        # In a large library nearly every word stands in some caption, as `asleep` of `cat asleep` may.
        may_describe = Role.TEXT in roles and Role.OUR_KEYWORD in roles
        if Role.DESCRIBING in roles or (may_describe and not self._engine.matches(any_of(readings))):
            readings += [self._description(terms)] if self._can_describe() else []
        self.keywords += [term.typed for term in content if term.role in _KEYWORDS]
        return any_of(readings or [literal])

    def _term(self, typed: Typed) -> Term:
        text, folded = typed.text, fold(typed.text)
        if "|" in text or self._senses.is_keyword(text):
            is_ours = self._senses.is_ours(text)
            is_phrase = " " in text and not typed.is_quoted
            query = Phrase(tuple(text.split())) if is_phrase else Word(text)
            return Term(typed, Role.OUR_KEYWORD if is_ours else Role.OWN_KEYWORD, query)
        if (" " in text or not typed.is_quoted) and (when := self._dates.read(text)):
            return Term(typed, Role.DATE, self._or_a_person(when, text))
        if self.is_filler(text) and not typed.is_quoted:
            return Term(typed, Role.FILLER, And(()))
        if folded in self._videos and not typed.is_quoted:
            return Term(typed, Role.NAME, self.read(Is("video")))
        if self._is_folder_path(text):
            return Term(typed, Role.NAME, In(text))
        fact = self.fact(text, FACT_KINDS)
        if not fact.kinds and folded not in self._describing:
            self.unknown.append(text)
        is_literal = typed.is_quoted or (not fact.kinds and _NO_DESCRIPTION.search(text))
        if is_literal or ({"place", "person"} & set(fact.kinds) and folded not in self._describing):
            return Term(typed, Role.NAME, fact)
        if not fact.kinds or folded in self._describing:
            return Term(typed, Role.DESCRIBING, fact)
        is_text = fact.kinds == ("text",) or folded.endswith("ing")  # `playing` is no name of "Playing cards"
        return Term(typed, Role.TEXT if is_text else Role.NAME, fact)

    def _is_folder_path(self, text: str) -> bool:
        return "/" in text and "\0" not in text and bool(terms_of(text) and self._engine.folders(text))

    def _or_a_person(self, when: Query, text: str) -> Query:
        """April, June and Summer are names too."""
        person = self._engine.facts.narrowed(Fact(text, ("person",))) if isinstance(when, Months) else None
        return Or((when, person)) if person and person.kinds else when

    def _description(self, terms: Sequence[Term]) -> Query:
        self.descriptions += 1
        if self.descriptions > MOST_DESCRIPTIONS:
            raise TaggerError(f"A query may hold {MOST_DESCRIPTIONS} descriptions, and this one has more.")
        narrowing = [term.query for term in terms if term.role not in (*_IN_DESCRIPTIONS, Role.FILLER)]
        rejected = [Rejected(term.typed.text) for term in terms if term.role is Role.OUR_KEYWORD]
        words: list[Term] = []
        for term in terms:
            if term.role in (*_IN_DESCRIPTIONS, Role.FILLER):
                words.append(term)
            else:  # in `red car in Paris`, `in` goes with `Paris`
                words = _without_filler(words[::-1])[::-1]
        return all_of(
            [
                Described(_phrase(words)),
                *narrowing,
                *(Not(each) for each in rejected if self._engine.matches(each)),
            ]
        )


def _is_found(query: Query) -> bool:
    return not isinstance(query, Fact) or bool(query.kinds)


def _without_filler(terms: Sequence[Term]) -> list[Term]:
    """Without the filler at their start."""
    return list(dropwhile(lambda term: term.role is Role.FILLER, terms))


def _phrase(terms: Sequence[Term]) -> str:
    return " ".join(term.typed.text for term in _without_filler(_without_filler(terms[::-1])[::-1]))
