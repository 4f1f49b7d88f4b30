"""A parsed query."""

from __future__ import annotations

from typing import NamedTuple


class Word(NamedTuple):
    text: str


class Phrase(NamedTuple):
    """Unquoted words that also make a keyword together. Either reading finds a photo."""

    words: tuple[str, ...]


class Taken(NamedTuple):
    """Both ends count, and each is a year, a month or a day: `2023`, `2023-06`, `2023-06-14`, or open."""

    first: str
    last: str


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


Query = Word | Phrase | Taken | In | Is | Rejected | Not | And | Or

CONDITIONS = ("untagged", "offline", "pending", "unsure")
