"""The model, the vocabulary and the stored vectors that together give photos their keywords."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import xxhash
from numpy.typing import NDArray

from fuzzytagger.index.vectors import Vectors
from fuzzytagger.library import rejections
from fuzzytagger.model.choice import choose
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
        version = xxhash.xxh32_hexdigest(repr(parts).encode())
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
        name = self.vocabulary.name
        owned = [{name(word) for word in entry.owner_words} for entry in entries]
        rejected = [
            {rejections.name_of(word, self.vocabulary) for word in entry.rejected} - own
            for entry, own in zip(entries, owned, strict=True)
        ]
        before = [entry.predicted.keys() | set(map(name, entry.written)) for entry in entries]
        chosen = choose(degrees, self.model.words, self.vocabulary, before, rejected)
        return [self._given(*row) for row in zip(entries, chosen, owned, rejected, strict=True)]

    def _given(self, entry: Entry, words: dict[str, float], owned: set[str], rejected: set[str]) -> Entry:
        vocabulary = self.vocabulary
        for word, degree in entry.suggested.items():
            name = vocabulary.name(word)
            if name not in vocabulary.blocked and rejected.isdisjoint(vocabulary.lineage(name)):
                words |= {member: max(degree, words.get(member, 0)) for member in vocabulary.lineage(name)}
        if entry.foreign:  # the index follows the file
            words = {name: words.get(name, 0.5) for name in {*map(vocabulary.name, entry.written)} - rejected}
        if entry.undone:
            words = {}
        ranked = sorted(words.items(), key=lambda item: -item[1])
        predicted = {name: round(degree, 3) for name, degree in ranked if name not in owned}
        behind = {identity(vocabulary.label(name)) for name in predicted} != set(map(identity, entry.written))
        pending = (entry.pending or behind) and not entry.foreign
        return replace(entry, predicted=predicted, model=self.version, pending=pending)
