"""All that a training leaves behind, and how it joins day one in tagging a photo."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fuzzytagger.model.day_one import NEEDED, DayOne
from fuzzytagger.model.learning.arrays import Floats, Names, columns_of, pick
from fuzzytagger.model.learning.blend import Blend
from fuzzytagger.model.learning.context import Context, presence
from fuzzytagger.model.learning.likeness import Prototypes
from fuzzytagger.model.learning.relevance import OwnRelevance
from fuzzytagger.model.learning.ridge import Ridge
from fuzzytagger.model.learning.space import Space, View, blob_shares
from fuzzytagger.model.learning.veto import Veto
from fuzzytagger.model.odds import logit, sigmoid
from fuzzytagger.vision.regions import Regions, unit

DOUBT = 0.01
SLIGHT = 0.05  # a veto below this is none, so that a rejection leaves unrelated photos exactly as they were


@dataclass(frozen=True)
class Learned:
    """For W words, from J training photos."""

    words: Names
    keys: Names  # (J,)
    points: Floats  # (J, D + B)
    space: Space
    wholes: Prototypes
    regions: Prototypes
    ridge: Ridge
    relevance: OwnRelevance
    adding: Context
    blend: Blend
    veto: Veto
    vetoing: Context


@dataclass(frozen=True)
class Opinion:
    """What the learned terms make of N photos."""

    view: View
    likeness: Floats  # (N, J)
    terms: Floats  # (terms, N, W)
    degrees: Floats  # (N, W): day one's or the blend's, before any veto
    rejections: Floats  # (N, W): the veto by likeness
    rules: Floats  # (N, W): the veto by rules


def first_degrees(day_one: DayOne, regions: Regions) -> Floats:
    """Day one's confidences, shifted so that its threshold is at 0.5."""
    return sigmoid(logit(day_one.confidences(regions)) - logit(NEEDED))


class Tutored:
    """Day one together with what was learned. Words and blobs are matched by name, as vocabularies change."""

    def __init__(self, day_one: DayOne, learned: Learned) -> None:
        self.day_one, self.learned = day_one, learned
        vocabulary = day_one.vocabulary
        self.seen = {name: column for column, name in enumerate(day_one.words)}
        self._blobs = columns_of(learned.space.blobs, {name: i for i, name in enumerate(day_one.blob_names)})
        names = [word if word in self.seen else vocabulary.name(word) for word in learned.words.tolist()]
        self._known = columns_of(np.array(names, str), self.seen)
        private = self._known < 0
        self.words: Sequence[str] = [*day_one.words, *learned.words[private].tolist()]
        self.columns = np.where(private, len(self.seen) + private.cumsum() - 1, self._known)  # of `words`

    def opinion(self, regions: Regions) -> Opinion:
        learned, memberships = self.learned, self.day_one.blobs.memberships(regions.vectors)
        degrees, count = first_degrees(self.day_one, regions), len(learned.words)
        blobs = pick(blob_shares(memberships), self._blobs)
        view = learned.space.view(unit(regions.vectors), blobs, degrees)
        likeness = view.points @ learned.points.T
        first, twins = pick(degrees, self._known), view.twins(likeness)
        terms = np.stack(
            [
                logit(first) * (self._known >= 0),
                learned.wholes.term(view.points[:, None]),
                learned.regions.term(view.regions),
                learned.ridge.term(likeness, twins),
                learned.relevance.term(learned.space, view, likeness, twins),
                learned.adding.term(degrees, count, self.seen),
            ]
        )
        joined = np.maximum(first, learned.blend.degrees(terms))
        vetoes = learned.veto.term(likeness, joined), learned.vetoing.term(degrees, count, self.seen)
        return Opinion(view, likeness, terms, joined, *vetoes)

    def degrees(self, opinion: Opinion) -> Floats:
        """(Day one or the learned blend) and not vetoed, with fuzzy logic's maximum and product."""
        degrees = self._widen(opinion.view.degrees)
        degrees[:, self.columns] = opinion.degrees
        degrees[~opinion.view.regions.any(axis=(1, 2))] = 0  # a blank frame
        return degrees * (1 - self.falls(opinion))

    def vetoes(self, opinion: Opinion) -> Iterator[tuple[int, int, Floats]]:
        """Each rejected word with a column of `words` that it bears on, and the share (N,) that it takes."""
        falls = np.maximum(opinion.rejections, opinion.rules)
        for word in self.learned.veto.words[falls[:, self.learned.veto.words].max(axis=0) > SLIGHT].tolist():
            fall = falls[:, word] * (falls[:, word] > SLIGHT)
            yield word, self.columns[word], fall
            if self._known[word] >= 0:
                name = self.words[self.columns[word]]
                for kind in self._kinds.get(name, ()):  # they would bring it back
                    yield word, kind, fall
                brought = presence(opinion.view.degrees[:, self._known[word]])
                for parent in self.day_one.vocabulary.ancestors(name):  # their degrees include its own
                    yield word, self.seen[parent], fall * brought

    def falls(self, opinion: Opinion) -> Floats:
        """The share of each degree that vetoes take, (N, words)."""
        falls = np.zeros((len(self.words), len(opinion.likeness)), np.float32)
        for _, column, fall in self.vetoes(opinion):
            np.maximum(falls[column], fall, out=falls[column])
        return falls.T

    @cached_property
    def _kinds(self) -> dict[str, list[int]]:
        kinds = defaultdict(list)
        for name, column in self.seen.items():
            for above in self.day_one.vocabulary.ancestors(name):
                kinds[above].append(column)
        return kinds

    def scores(self, opinion: Opinion) -> Floats:
        """For ranking a photo's words, before any threshold: how much a word would tell of the photo.

        That is its chance, less a little, and the rarer the word the more. By chance alone, common words
        would fill every list. A word that has no examples ranks by day one's degree.
        """
        blend, kept = self.learned.blend, 1 - self.falls(opinion)
        scores = self._widen(opinion.view.degrees) * kept - 0.5
        chances = sigmoid(blend.evidence(opinion.terms)) * kept[:, self.columns]
        blended = blend.weights.any(axis=0)
        scores[:, self.columns[blended]] = ((chances - DOUBT) / np.sqrt(blend.shares))[:, blended]
        return scores

    def _widen(self, table: Floats) -> Floats:
        wide = np.zeros((len(table), len(self.words)), np.float32)
        wide[:, : table.shape[1]] = table
        return wide
