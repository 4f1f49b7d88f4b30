"""The photos and words that one training works on, and which of the photos are shots of one burst."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fuzzytagger.model.interface import Examples
from fuzzytagger.model.learning.arrays import Flags, Floats, Rows
from fuzzytagger.model.learning.space import NEAR_DUPLICATE
from fuzzytagger.vision.regions import unit

# Kernel ridge grows with the cube of the photos, and tagging with their number times that of the words.
MAX_PHOTOS, MAX_LABELLED, MAX_WORDS = 6000, 5500, 1000


@dataclass(frozen=True)
class Sample:
    """N photos and W words."""

    rows: Rows  # (N,): of the `Examples`
    bursts: Rows  # (N,): photos with one number count as one, and are held out together
    positive: Flags  # (N, W)
    negative: Flags  # (N, W)
    labelled: Flags  # (N,): the owner gave it some word, if not one of these
    stands_for: Floats  # (N,): how many of the library's photos
    completeness: (
        Floats  # (W,): from 0 for a word taught on a few photos, to 1 for one given wherever it fits
    )

    @classmethod
    def of(cls, examples: Examples, words: Sequence[str]) -> Sample:
        rows, column = _choose_photos(examples, set(words)), {word: n for n, word in enumerate(words)}

        def table(sets: Sequence[frozenset[str]]) -> Flags:
            flags = np.zeros((len(rows), len(words)), bool)
            for number, row in enumerate(rows if sets else ()):
                flags[number, [column[word] for word in sets[row] if word in column]] = True
            return flags

        positive, taught, negative = map(table, (examples.positive, examples.taught, examples.negative))
        labelled = np.array([bool(examples.positive[row]) for row in rows], bool)
        size, decided = max(examples.library_size, len(examples.positive)), labelled | negative.any(axis=1)
        others = (size - decided.sum()) / max((~decided).sum(), 1)
        # Keywords that came with the files were typed wherever they fit, on the photos that have any.
        found = 1 - taught.sum(axis=0) / np.maximum(positive.sum(axis=0), 1)
        wholes = unit(examples.regions.vectors[rows, 0])
        alike = sparse.csr_array(wholes @ wholes.T > NEAR_DUPLICATE)
        return cls(
            rows,
            sparse.csgraph.connected_components(alike, directed=False)[1],
            positive,
            negative & ~positive,
            labelled,
            np.where(decided, 1, others).astype(np.float32),
            (found * sum(map(bool, examples.positive)) / size).astype(np.float32),
        )

    def shares(self, flags: Flags) -> Floats:
        """Flags (N,) as weights that add up to 1 in each burst: forty shots of a scene are one example."""
        return np.asarray(flags / np.maximum(np.bincount(self.bursts, flags), 1)[self.bursts], np.float32)

    def profiles(
        self, flags: Flags, vectors: Floats, shape: Callable[[Floats], Floats] = np.asarray
    ) -> tuple[Floats, Floats]:
        """For each column of flags (N, K), the mean of its photos' vectors (N, D), passed through `shape`.

        With these (K, D) comes each photo's product with them (N, K), as if its own burst had not counted.
        """
        profiles, held_out = np.zeros((flags.shape[1], vectors.shape[1]), np.float32), []
        for column in np.flatnonzero(flags.any(axis=0)):
            rows = np.flatnonzero(flags[:, column])
            bursts, members = np.unique(self.bursts[rows], return_inverse=True)
            sums = (
                sparse.csr_array((self.shares(flags[:, column])[rows], (members, rows)))
                @ vectors[: rows[-1] + 1]
            )
            profiles[column], touched = shape(sums.mean(axis=0)), np.flatnonzero(np.isin(self.bursts, bursts))
            others = sums.sum(axis=0) - sums[np.searchsorted(bursts, self.bursts[touched])]
            held_out.append(
                (touched, column, (shape(others / max(len(bursts) - 1, 1)) * vectors[touched]).sum(axis=1))
            )
        products = vectors @ profiles.T
        for touched, column, values in held_out:
            products[touched, column] = values
        return profiles, products


def _choose_photos(examples: Examples, words: set[str]) -> Rows:
    """Every word's first examples before any word's later ones, so that only common words lose some."""
    seen: Counter[tuple[int, str]] = Counter()
    turns, unlabelled = {}, []
    for row in np.flatnonzero(examples.regions.vectors[:, 0].any(axis=1)).tolist():  # a blank frame is all 0
        kinds = (examples.positive, examples.negative, examples.taught)
        labels = [(kind, word) for kind, sets in enumerate(kinds) if sets for word in sets[row] & words]
        seen.update(labels)
        if labels or examples.positive[row]:
            turns[row] = min((seen[label] for label in labels), default=MAX_LABELLED)
        else:
            unlabelled.append(row)
    labelled = sorted(turns, key=turns.__getitem__)[:MAX_LABELLED]
    return np.array(sorted(labelled + unlabelled[: MAX_PHOTOS - len(labelled)]), np.intp)
