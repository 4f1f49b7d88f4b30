"""What a search returns."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, overload

from fuzzytagger.index.index import Index
from fuzzytagger.index.query.engine import Engine
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    from fuzzytagger.library.photo import Photo

READ_AT_ONCE = 64


class More(NamedTuple):
    """The photos that lack a keyword of the query, but have that word in a name or a text."""

    query: str  # it finds them too
    ids: list[int]


@dataclass(frozen=True, eq=False)
class Results(Sequence["Photo"]):
    """The photos found, best first. Each is read from the index only when it is asked for."""

    _index: Index = field(repr=False)
    _vocabulary: Vocabulary = field(repr=False)
    ids: list[int]
    total: int  # before any limit
    hints: list[str]  # sentences on the words and folders that nothing is known of
    reading: str  # how the query was read
    more: More | None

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
