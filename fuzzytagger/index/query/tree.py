"""A parsed query."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Typed(NamedTuple):
    """Words with no prefix. What they mean depends on the library, so the engine never sees them."""

    text: str
    span: tuple[int, int]  # in the query
    is_quoted: bool = False


class Anywhere(NamedTuple):
    """A keyword or any fact. The engine never sees this either."""

    text: str


class Word(NamedTuple):
    """A keyword, or a path in the tree."""

    text: str


class Phrase(NamedTuple):
    """Unquoted words that also make a keyword together. Either reading finds a photo."""

    words: tuple[str, ...]


class Taken(NamedTuple):
    """Both ends count, and each is a year, a month or a day: `2023`, `2023-06`, `2023-06-14`, or open."""

    first: str
    last: str


class Months(NamedTuple):
    """Of any year. A season's are those of the north, and lie half a year apart for a southern photo."""

    name: str
    numbers: tuple[int, ...]
    is_season: bool = False
    day: int = 0  # of the month, or 0 for any


class Fact(NamedTuple):
    """Words in a row in some of a photo's names and texts."""

    text: str
    kinds: tuple[str, ...]  # of `FACT_KINDS`
    other_forms: tuple[str, ...] = ()  # such as plurals; names of places and persons have none


class Described(NamedTuple):
    phrase: str


class Rated(NamedTuple):
    least: int
    most: int


class Suffixed(NamedTuple):
    name: str
    suffixes: tuple[str, ...]


class In(NamedTuple):
    folder: str


class Is(NamedTuple):
    condition: str


class Rejected(NamedTuple):
    text: str


class Not(NamedTuple):
    part: Query


class And(NamedTuple):
    parts: tuple[Query, ...]  # none matches every photo


class Or(NamedTuple):
    parts: tuple[Query, ...]


Filter = Taken | Months | Rated | Suffixed | In | Is | Rejected
Query = Typed | Anywhere | Word | Phrase | Fact | Described | Filter | Not | And | Or

CONDITIONS = ("untagged", "offline", "pending", "unsure", "raw", "video")
FACT_KINDS = ("place", "person", "text", "folder", "name", "camera")
FACT_PREFIXES = {kind: (kind,) for kind in FACT_KINDS if kind != "folder"} | {"name": ("folder", "name")}


def all_of(parts: Sequence[Query]) -> Query:
    return parts[0] if len(parts) == 1 else And(tuple(parts))


def any_of(parts: Sequence[Query]) -> Query:
    return parts[0] if len(parts) == 1 else Or(tuple(parts))


def leaves(query: Query) -> Iterator[Query]:
    if isinstance(query, And | Or):
        yield from (leaf for part in query.parts for leaf in leaves(part))
    elif isinstance(query, Not):
        yield from leaves(query.part)
    else:
        yield query
