"""The owner's keywords and corrections, as examples for a model. Our own predictions are never among them."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import xxhash

from fuzzytagger.index.branches import Branches
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.keywords.paths import branches_of, digest, key_of, leaf_of
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Word
from fuzzytagger.library.predictor import read_regions
from fuzzytagger.library.shots import lead_of
from fuzzytagger.model.interface import Examples
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

MAX_LABELLED = 20_000  # their vectors take 200 MB
MAX_UNLABELLED = 6_000
OCCASIONS = 3  # days; a party that runs past midnight has two
YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")


@dataclass
class Labels:
    """The words of one photo, over all its copies and the files of its shot."""

    entry: Entry
    positive: set[str] = field(default_factory=set)
    negative: set[str] = field(default_factory=set)
    taught: set[str] = field(default_factory=set)


class Teaching:
    """All that the owner has said. A word outside the vocabulary goes by its commonest spelling."""

    def __init__(self, index: Index, vocabulary: Vocabulary, stopped: Collection[str] = ()) -> None:
        """`stopped` are the names of the words that the owner no longer has us learn."""
        self._index, self.vocabulary = index, vocabulary
        entries = sorted(self._entries(index.find.labelled()), key=lambda entry: (entry.key, entry.path))
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for entry in entries:
            for text in {word.text: None for word in entry.keywords.owner}:
                spellings[vocabulary.name(text)][text] += 1
        words = {
            name: name if name in vocabulary else max(sorted(texts), key=texts.__getitem__)
            for name, texts in spellings.items()
        }
        self.words = words  # by name
        people = {
            vocabulary.name(name) for e in self._entries(index.find.naming_people()) for name in e.people
        }
        self.people = {words[name] for name in people & words.keys()}
        self.blocked = {words[name] for name in vocabulary.blocked & words.keys()}
        by_digest = {digest(identity(text)): name for name, texts in spellings.items() for text in texts}

        def usable(texts: Iterable[str]) -> set[str]:
            return {words[name] for name in map(vocabulary.name, texts) if name in words} - barred

        barred = self.people | self.blocked
        # The owner's dog Biscuit is no example of our biscuit.
        namesakes = {branch.key for branch in Branches(index.cache).all() if branch.is_namesake}
        unlearned = vocabulary.decisions.namesakes.keys() & stopped

        def examples_in(owner: list[Word]) -> list[Word]:
            """A program may have copied a level, such as the country in `Places|Turkey|Bodrum`, to a word."""
            keys = namesakes.intersection(key_of(path) for word in owner for path in branches_of(word.path))
            others = {leaf for leaf in map(leaf_of, keys) if vocabulary.name(leaf) in vocabulary} | unlearned
            return [word for word in owner if word.leaf not in others]

        self.photos: dict[str, Labels] = {}  # by `Entry.key`
        for entry in entries:
            lead = lead_of(index, entry)
            labels = self.photos.setdefault(lead.key, Labels(lead))
            owner = examples_in(entry.keywords.owner)
            labels.positive |= usable(word.text for word in owner)
            labels.taught |= usable(word.text for word in owner if word.taught)
            refused = {
                by_digest.get(word.text, "") if word.source is Source.DIGEST else word.meaning(vocabulary)
                for word in entry.keywords.rejected
            } - vocabulary.blocked
            labels.negative |= {name for name in refused if name in vocabulary}
            labels.negative |= usable(name for name in refused if name not in vocabulary)
            labels.negative -= labels.positive
        given = {word for labels in self.photos.values() for word in labels.positive}
        self.namesakes = set(words.values()) - given - barred

    def statements(self) -> set[int]:
        """A number for each thing that the owner has said of a photo."""
        return {
            xxhash.xxh32_intdigest(repr((key, word, word in labels.positive, word in labels.taught)).encode())
            for key, labels in self.photos.items()
            for word in labels.positive | labels.negative
        }

    def names_an_occasion(self, word: str) -> bool:
        """Whether a word that only came with the files looks like `Smith wedding` or `Paris 2019`.

        Photos without a date all take the day on which they were copied, so folders count as days do.
        """
        days, folders = self._occasions[word]
        return word not in self._taught and (
            max(len(days), len(folders)) < OCCASIONS or bool(YEAR.search(word))
        )

    @cached_property
    def _taught(self) -> set[str]:
        return {word for labels in self.photos.values() for word in labels.taught}

    @cached_property
    def _occasions(self) -> dict[str, tuple[set[str], set[str]]]:
        found: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
        for labels in self.photos.values():
            for days, folders in map(found.__getitem__, labels.positive):
                days.add(labels.entry.taken[:10])
                folders.add(os.path.dirname(labels.entry.path))
        return found

    def chosen(self, vectors: Vectors) -> dict[str, Labels]:
        """By key, the labelled photos and a sample of the others. Empty if no labelled photo has vectors.

        Keys are hashes, so their order is a random one that stays the same from training to training.
        """
        said = [one for key, one in self.photos.items() if (one.positive or one.negative) and key in vectors]
        said.sort(key=lambda labels: not (labels.taught or labels.negative))
        photos = {labels.entry.key: labels for labels in said[:MAX_LABELLED]}
        taken = {labels.entry.key for labels in said}
        for entry in self._entries(self._index.find.in_order_of_key() if said else ()):
            if entry.key not in taken and entry.key in vectors and lead_of(self._index, entry) is entry:
                photos.setdefault(entry.key, Labels(entry))
                if len(photos) >= min(len(said), MAX_LABELLED) + MAX_UNLABELLED:
                    break
        return photos

    def examples(self, chosen: dict[str, Labels], vectors: Vectors) -> Examples:
        """Of the chosen photos, those whose vectors are sound."""
        keys, regions = read_regions(vectors, list(chosen))
        photos = [chosen[key] for key in keys]
        return Examples(
            regions,
            [frozenset(labels.positive) for labels in photos],
            [frozenset(labels.negative) for labels in photos],
            [frozenset(labels.taught) for labels in photos],
            days=[labels.entry.taken[:10] for labels in photos],
            folders=[os.path.dirname(labels.entry.path) for labels in photos],
            keys=keys,
            library_size=len(self._index.find.findable()),
        )

    def _entries(self, ids: Iterable[int]) -> Iterator[Entry]:
        return (entry for id in ids for entry, _ in self._index.to_show([id]))
