"""Reading a photo's old keywords as their new ones.

A photo remembers each keyword that was renamed on it. Its fields are read and written through those
renamings, so it makes no difference whether a file is still to be written, or a stale save has brought
the old word back.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fuzzytagger.keywords.contents import TREES
from fuzzytagger.keywords.paths import Keyword, is_marked, key_of
from fuzzytagger.keywords.spelling import identity


class Move(NamedTuple):
    """A keyword's way to another spelling, or to another place in the tree."""

    old: Keyword
    new: Keyword

    def of_branch(self, keyword: Keyword) -> Keyword | None:
        """Where a keyword goes if it is the old one or stands below it."""
        depth = len(self.old)
        return (*self.new, *keyword[depth:]) if key_of(keyword[:depth]) == key_of(self.old) else None


class Renaming(NamedTuple):
    old: Keyword
    new: tuple[Keyword, ...]  # what stands in its place: mostly one keyword
    is_flat: bool = False  # it is about the bare copies of one level of a path, and not a whole keyword

    @property
    def is_respelling(self) -> bool:
        return [key_of(self.old)] == list(map(key_of, self.new))


def moved(keyword: Keyword, moves: Iterable[Move]) -> Keyword | None:
    """By the first of the moves that concerns it."""
    return next(filter(None, (move.of_branch(keyword) for move in moves)), None)


class Renamer:
    """The renamings as they apply to one place. `keywords` are those in all of its fields."""

    def __init__(self, renamings: Sequence[Renaming], keywords: Iterable[Keyword] = ()) -> None:
        self._whole = {key_of(each.old): each.new for each in renamings if not each.is_flat}
        paths = (new for old in keywords if len(old) > 1 for new in self._whole.get(key_of(old), [old]))
        # A bare word that another path accounts for is a copy of that, such as our own `turkey` the bird.
        in_use = {identity(level) for path in paths for level in (path[-1:] if is_marked(path) else path)}
        self._flat = {
            key_of(each.old): each.new
            for each in renamings
            if each.is_flat and (each.is_respelling or key_of(each.old) not in in_use)
        }

    def replacement(self, field: str, keyword: Keyword) -> tuple[Keyword, ...]:
        key = key_of(keyword)
        is_whole = len(keyword) > 1 or (field in TREES and key in self._whole)
        return (self._whole if is_whole else self._flat).get(key, (keyword,))

    def field(self, field: str, keywords: Sequence[Keyword]) -> list[Keyword]:
        """A field's keywords in their order. A new one that it has already is not repeated."""
        replacements = [self.replacement(field, keyword) for keyword in keywords]
        held = {key_of(old) for old, new in zip(keywords, replacements, strict=True) if new == (old,)}
        found = []
        for old, new in zip(keywords, replacements, strict=True):
            found += [each for each in new if new == (old,) or key_of(each) not in held]
            held.update(map(key_of, new))
        return found
