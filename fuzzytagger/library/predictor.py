"""The model, the vocabulary and the stored vectors that together give photos their keywords."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import xxhash
from numpy.typing import NDArray

from fuzzytagger.index.vectors import Vectors
from fuzzytagger.library import rejections
from fuzzytagger.model.choice import GIVEN, choose
from fuzzytagger.model.store import ModelStore
from fuzzytagger.vision.regions import Regions
from fuzzytagger.words import identity

if TYPE_CHECKING:
    from fuzzytagger.index.entry import Entry
    from fuzzytagger.library.library import Library
    from fuzzytagger.model.interface import KeywordModel
    from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

Degrees = NDArray[np.float32]  # (photos, words)


@dataclass(frozen=True)
class Predictor:
    model: KeywordModel
    vocabulary: Vocabulary
    vectors: Vectors
    version: str  # an entry with another one is out of date

    @classmethod
    def current(cls, library: Library, last: Predictor | None) -> Predictor:
        """`last` itself, if it is still up to date."""
        store, vocabulary, model = ModelStore(library.places.models), library.vocabulary, library.new_model()
        parts = (model.name, model.features.version, store.version(model), vocabulary.version)
        version = xxhash.xxh32_hexdigest(repr((parts, library.plugins.version)).encode())
        if last and last.version == version:
            return last
        store.load(model)
        return cls(model, vocabulary, Vectors.open(library.index, model.features.version), version)

    def stored(self, keys: Sequence[str]) -> Regions:
        """The regions of one or more photos, by `Entry.key`. Each must be in `vectors`."""
        return Regions(*self.vectors.read(keys))

    def degrees(self, photos: Sequence[Regions]) -> Degrees:
        return self.model.degrees(Regions.stack(photos)) if photos else np.zeros((0, 0), np.float32)

    def predict(self, entries: Sequence[Entry], degrees: Degrees) -> list[Entry]:
        """The entries with the words that the model's degrees and the plugins give them."""
        vocabulary = self.vocabulary
        owned = [set(map(vocabulary.name, entry.owner_words)) for entry in entries]
        rejected = [set(map(self._name, e.rejected)) - own for e, own in zip(entries, owned, strict=True)]
        before = [{*map(self._name, e.predicted), *map(vocabulary.name, e.written)} for e in entries]
        chosen = choose(degrees, self._names, vocabulary, before, rejected)
        return [self._given(*row) for row in zip(entries, chosen, owned, rejected, strict=True)]

    def _given(self, entry: Entry, words: dict[str, float], owned: set[str], rejected: set[str]) -> Entry:
        vocabulary, spellings = self.vocabulary, self._spellings
        for word, degree in entry.suggested.items():
            name = self._name(word)
            if name not in vocabulary.blocked and rejected.isdisjoint(vocabulary.lineage(name)):
                words |= {member: max(degree, words.get(member, 0)) for member in vocabulary.lineage(name)}
                spellings = self._private([word]) | spellings
        if entry.foreign:  # the index follows the file
            words = {
                name: words.get(name, GIVEN) for name in {*map(vocabulary.name, entry.written)} - rejected
            }
            spellings = self._private(entry.written)
        ranked = [] if entry.undone else sorted(words.items(), key=lambda item: (-item[1], item[0]))
        predicted = {
            spellings.get(name, name): round(degree, 3) for name, degree in ranked if name not in owned
        }
        behind = {identity(vocabulary.label(word)) for word in predicted} != set(map(identity, entry.written))
        pending = (entry.pending or behind) and not entry.foreign
        return replace(entry, predicted=predicted, model=self.version, pending=pending)

    def _name(self, word: str) -> str:
        return rejections.name_of(word, self.vocabulary)

    def _private(self, words: Iterable[str]) -> dict[str, str]:
        """Words outside the vocabulary are compared by name, but keep their spelling: `rex` is `Rex`."""
        return {name: word for word in words if (name := self._name(word)) not in self.vocabulary}

    @cached_property
    def _names(self) -> list[str]:
        return [self._name(word) for word in self.model.words]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return self._private(self.model.words)
