"""The photos and words that one training works on, and which of the photos are the same shot."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from fuzzytagger.model.interface import Examples
from fuzzytagger.model.learning.arrays import Flags, Floats, Names, Rows
from fuzzytagger.model.verdict import Verdict
from fuzzytagger.vision.regions import Regions, unit

# Kernel ridge grows with the cube of the photos, and tagging with their number times that of the words.
MOST_LABELLED = 5500
MOST_PHOTOS = 6000
MOST_UNLABELLED = 2000
MOST_WORDS = 1000

BURST = 0.95  # the cosine of two shots of a burst; other photos of one subject seldom reach it
OCCASIONS = 3  # days or folders; a party that runs past midnight has two
TAUGHT = 3  # photos; adding a found word to one that was missed is no request to spread it
YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")


@dataclass(frozen=True)
class Sample:
    """N photos and W words."""

    regions: Regions
    keys: Names  # (N,)
    days: Names  # (N,)
    folders: Names  # (N,)
    bursts: Rows  # (N,): photos with one number are held out together
    labelled: Flags  # (N,): the owner gave it some word, if not one of these
    words: Names  # (W,)
    positive: Flags  # (N, W)
    negative: Flags  # (N, W)
    taught: Flags  # (W,)
    known: Flags  # (W,): in the vocabulary
    library_size: int

    @classmethod
    def of(
        cls, examples: Examples, words: Sequence[str], vocabulary: Container[str], taught: Container[str]
    ) -> Sample:
        rows = _choose_photos(examples, set(words))
        regions, column = examples.regions[rows], {word: number for number, word in enumerate(words)}

        def names(values: Sequence[str]) -> Names:
            return np.array([values[row] if values else "" for row in rows], str)

        def table(sets: Sequence[frozenset[str]]) -> Flags:
            flags = np.zeros((len(rows), len(words)), bool)
            for number, row in enumerate(rows if sets else ()):
                flags[number, [column[word] for word in sets[row] if word in column]] = True
            return flags

        positive = table(examples.positive)
        return cls(
            regions,
            names(examples.keys),
            names(examples.days),
            names(examples.folders),
            _bursts(unit(regions.vectors[:, 0])),
            np.array([bool(examples.positive[row]) for row in rows], bool),
            np.array(words, str),
            positive,
            table(examples.negative) & ~positive,
            np.array([word in taught for word in words], bool),
            np.array([word in vocabulary for word in words], bool),
            max(examples.library_size, len(examples.positive)),
        )

    def __len__(self) -> int:
        return len(self.bursts)

    @cached_property
    def shared(self) -> list[Rows]:
        """The photos of each burst that has more than one."""
        return [
            np.flatnonzero(self.bursts == burst) for burst in np.flatnonzero(np.bincount(self.bursts) > 1)
        ]

    def shares(self, flags: Flags) -> Floats:
        """Flags (N, W) as weights that sum to 1 in each burst: forty shots of a scene are one example."""
        shares = flags.astype(np.float32)
        for rows in self.shared:
            shares[rows] /= np.maximum(shares[rows].sum(axis=0), 1)
        return shares

    def without_own_burst(self, pairs: Floats, value: float) -> Floats:
        """Overwrite what a square table (N, N) says of each photo and its own burst."""
        np.fill_diagonal(pairs, value)
        for rows in self.shared:
            pairs[np.ix_(rows, rows)] = value
        return pairs


def screen(examples: Examples, vocabulary: Container[str]) -> tuple[list[str], set[str], dict[str, Verdict]]:
    """The words worth a look at the pixels, the taught words, and why the others are left alone."""
    photos: dict[str, list[int]] = defaultdict(list)
    for row, words in enumerate(examples.positive):
        for word in words:
            photos[word].append(row)
    lessons = Counter(word for words in examples.taught for word in words)
    rejected = Counter(word for words in examples.negative for word in words)
    taught = {word for word, count in lessons.items() if count >= min(TAUGHT, len(photos[word]) / 2)}

    def obstacle(word: str) -> Verdict | None:
        rows = photos.get(word, [])
        if word in vocabulary:
            return None
        if len(rows) < 2:
            return Verdict.TOO_FEW
        if word in taught:
            return None
        if YEAR.search(word):
            return Verdict.DATE
        spans = (
            len({kind[row] for row in rows} - {""}) for kind in (examples.days, examples.folders) if kind
        )
        return None if max(spans, default=0) >= OCCASIONS else Verdict.ONE_OCCASION

    def priority(word: str) -> tuple[bool, int, str]:
        return word not in taught and word not in rejected, -len(photos.get(word, [])), word

    obstacles = {word: obstacle(word) for word in sorted({*photos, *rejected}, key=priority)}
    candidates = [word for word, verdict in obstacles.items() if verdict is None]
    left = {word: verdict for word, verdict in obstacles.items() if verdict is not None}
    left |= dict.fromkeys(candidates[MOST_WORDS:], Verdict.TOO_MANY)
    return sorted(candidates[:MOST_WORDS]), taught, left


def _choose_photos(examples: Examples, words: set[str]) -> Rows:
    """Every word's first examples before any word's later ones, so that only common words lose some."""
    seen: Counter[tuple[int, str]] = Counter()
    turns, unlabelled = {}, []
    for row in np.flatnonzero(examples.regions.vectors[:, 0].any(axis=1)).tolist():  # a blank frame is all 0
        kinds = (examples.positive, examples.negative, examples.taught)
        labels = [(kind, word) for kind, sets in enumerate(kinds) if sets for word in sets[row] & words]
        seen.update(labels)
        if labels or examples.positive[row]:
            turns[row] = min((seen[label] for label in labels), default=MOST_LABELLED)
        else:
            unlabelled.append(row)
    labelled = sorted(turns, key=turns.__getitem__)[:MOST_LABELLED]
    return np.array(
        sorted(labelled + unlabelled[: min(MOST_UNLABELLED, MOST_PHOTOS - len(labelled))]), np.intp
    )


def _bursts(wholes: Floats) -> Rows:
    alike = sparse.csr_array(wholes @ wholes.T > BURST)
    return np.asarray(sparse.csgraph.connected_components(alike, directed=False)[1], np.intp)
