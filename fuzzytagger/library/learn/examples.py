"""The owner's keywords and corrections, as examples for a model. Our own predictions are never among them."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import xxhash

from fuzzytagger.library import rejections
from fuzzytagger.model.interface import Examples

if TYPE_CHECKING:
    from fuzzytagger.index.entry import Entry
    from fuzzytagger.index.vectors import Vectors
    from fuzzytagger.library.library import Library

PRESENT = "state != 'deleted' AND key != ''"
NAMES_PEOPLE = """id IN (SELECT id FROM documents WHERE instr(document, '"people":['))"""
MOST_LABELLED = 20_000  # their vectors take 110 MB
MOST_UNLABELLED = 2_500


@dataclass
class Labels:
    """The words of one photo, over all its copies."""

    entry: Entry
    positive: set[str] = field(default_factory=set)
    negative: set[str] = field(default_factory=set)
    taught: set[str] = field(default_factory=set)


class Teaching:
    """All that the owner has said. A word outside the vocabulary goes by its commonest spelling."""

    def __init__(self, library: Library) -> None:
        self._index, vocabulary = library.index, library.vocabulary
        entries = sorted(self._entries(f"labelled AND {PRESENT}"), key=lambda entry: (entry.key, entry.path))
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for entry in entries:
            for text in entry.owner_words:
                spellings[vocabulary.name(text)][text] += 1
        words = {
            name: name if name in vocabulary else max(sorted(texts), key=texts.__getitem__)
            for name, texts in spellings.items()
        }
        named = (*entries, *self._entries(f"NOT labelled AND {PRESENT} AND {NAMES_PEOPLE}"))
        people = {vocabulary.name(name) for entry in named for name in entry.people}
        self.people = {words[name] for name in people & words.keys()}
        self.blocked = {words[name] for name in vocabulary.blocked & words.keys()}

        def usable(texts: Iterable[str]) -> set[str]:
            return {words[name] for name in map(vocabulary.name, texts) if name in words} - barred

        barred = self.people | self.blocked
        self.photos: dict[str, Labels] = {}  # by `Entry.key`
        for entry in entries:
            labels = self.photos.setdefault(entry.key, Labels(entry))
            labels.positive |= usable(entry.owner_words)
            labels.taught |= usable(entry.taught) & labels.positive
            refused = {rejections.name_of(text, vocabulary) for text in entry.rejected} - vocabulary.blocked
            labels.negative |= {name for name in refused if name in vocabulary}
            labels.negative |= usable(name for name in refused if name not in vocabulary)
            labels.negative -= labels.positive

    def statements(self) -> set[int]:
        """A number for each thing that the owner has said of a photo."""
        return {
            xxhash.xxh32_intdigest(repr((key, word, word in labels.positive, word in labels.taught)).encode())
            for key, labels in self.photos.items()
            for word in labels.positive | labels.negative
        }

    def examples(self, vectors: Vectors) -> Examples | None:
        """The labelled photos and a sample of the others, or None if no labelled photo has vectors.

        Keys are hashes, so their order is a random one that stays the same from training to training.
        """
        from fuzzytagger.vision.regions import Regions

        said = [one for key, one in self.photos.items() if (one.positive or one.negative) and key in vectors]
        if not said:
            return None
        said.sort(key=lambda labels: not (labels.taught or labels.negative))
        photos = {labels.entry.key: labels for labels in said[:MOST_LABELLED]}
        taken = {labels.entry.key for labels in said}
        for entry in self._entries(f"{PRESENT} ORDER BY key, folder, name"):
            if entry.key not in taken and entry.key in vectors:
                photos.setdefault(entry.key, Labels(entry))
                if len(photos) >= min(len(said), MOST_LABELLED) + MOST_UNLABELLED:
                    break
        return Examples(
            Regions(*vectors.read(list(photos))),
            [frozenset(labels.positive) for labels in photos.values()],
            [frozenset(labels.negative) for labels in photos.values()],
            [frozenset(labels.taught) for labels in photos.values()],
            days=[labels.entry.taken[:10] for labels in photos.values()],
            folders=[os.path.dirname(labels.entry.path) for labels in photos.values()],
            keys=list(photos),
            library_size=len(self._index.ids()),
        )

    def _entries(self, condition: str) -> Iterator[Entry]:
        return (entry for id in self._index.ids(condition) for entry in self._index.by_ids([id]))
