"""The owner's keyword tree, as far as photos have its words."""

import json
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Any, NamedTuple

from fuzzytagger.index.cache import Cache
from fuzzytagger.index.schema import IN_LIST
from fuzzytagger.keywords.paths import leaf_of
from fuzzytagger.keywords.spelling import fold

# A word is a namesake of ours if more than this share of its photos show no trace of our meaning.
UNSEEN_SHARE = 2 / 3
# A bare word in lower case is seldom a name, and far likelier one of ours that we missed.
PLAIN_SHARE, MIN_PLAIN_PHOTOS = 0.9, 3

_SUMS = "SELECT key, word, count(*), max(is_parent), sum(unseen) FROM branches WHERE degree > 0"


class Branch(NamedTuple):
    """One place in the tree."""

    key: str
    word: str  # its last level, as most of its photos spell that
    photos: int = 0  # that have it, or a keyword below it
    is_parent: bool = False
    unseen: int = 0  # of its photos, those that show no trace of what our vocabulary means by the word

    @property
    def is_namesake(self) -> bool:
        """Whether it is only spelled like a word of ours, as a dog called Biscuit is."""
        if "|" in self.key or not self.word.islower():
            return self.unseen > UNSEEN_SHARE * self.photos
        return self.photos >= MIN_PLAIN_PHOTOS and self.unseen > PLAIN_SHARE * self.photos


class Branches:
    def __init__(self, cache: Cache) -> None:
        self._sql = cache.sql

    def all(self) -> list[Branch]:
        return _branches(self._sql.execute(f"{_SUMS} GROUP BY folded, key, word"))

    def ending_in(self, folded: Collection[str]) -> list[Branch]:
        query = f"{_SUMS} AND folded {IN_LIST} GROUP BY folded, key, word"
        return _branches(self._sql.execute(query, (json.dumps(list(folded)),)))

    def photos(self, key: str) -> list[int]:
        """Those that have or reject a word at or below a place, deleted ones too."""
        query = "SELECT id FROM branches WHERE folded = ? AND key = ?"
        return [id for (id,) in self._sql.execute(query, (fold(leaf_of(key)), key))]


def _branches(rows: Iterable[Any]) -> list[Branch]:
    found = []
    for key, group in groupby(rows, lambda row: row[0]):
        _, words, photos, parents, unseen = zip(*group, strict=True)
        found.append(Branch(key, words[photos.index(max(photos))], sum(photos), any(parents), sum(unseen)))
    return found
