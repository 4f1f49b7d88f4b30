"""All that a training leaves behind, and how it joins day one in tagging a photo."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fuzzytagger.model.learning.arrays import Flags, Floats, Names, Rows, columns_of, pick
from fuzzytagger.model.learning.mistakes import Mistakes
from fuzzytagger.model.learning.space import Look, Space
from fuzzytagger.model.learning.terms import Term
from fuzzytagger.model.odds import logit, sigmoid

if TYPE_CHECKING:
    from fuzzytagger.model.day_one import DayOne
    from fuzzytagger.vision.regions import Regions

DOUBT = 0.1  # the chance from which a word is worth its place among a photo's best


@dataclass(frozen=True)
class Learned:
    """For W words, from J training photos."""

    words: Names
    keys: Names  # (J,)
    positive: Flags  # (J, W)
    negative: Flags  # (J, W)
    blobs: Names  # day one's, at the time
    known: Names  # and its words
    space: Space
    weights: Floats  # (W, 1 + terms): for day one's log odds, and then for each term
    offsets: Floats  # (W,)
    coverage: Floats  # (W,): the share of its photos that the owner has given it
    spreads: Flags  # (W,): its examples tell a photo that shows it
    copied: Flags  # (W,): it goes to the near-duplicates of its examples
    mistakes: Mistakes


class Evidence(NamedTuple):
    """What speaks for and against the W learned words in N photos."""

    look: Look
    first: Floats  # (N, day one's words): its confidences
    terms: Floats  # (N, W, 1 + terms), each times its weight
    like_example: Flags  # (N, W): most of its decided near-duplicates are examples
    like_rejection: Flags
    mistaken: Floats  # (N, W): the chance that it is one more of the mistakes
    excepted: Floats  # (N, W): how far a rule says so


class TrainedModel:
    """Day one together with what was learned. Words and blobs are matched by name, as vocabularies change."""

    def __init__(self, day_one: DayOne, learned: Learned, terms: Sequence[Term]) -> None:
        self.day_one, self.learned, self.terms = day_one, learned, terms
        vocabulary, first = day_one.vocabulary, day_one.words
        names = [word if word in vocabulary else vocabulary.name(word) for word in learned.words.tolist()]
        self._blobs, self._known = (
            columns_of(learned.blobs, day_one.blob_names),
            columns_of(learned.known, first),
        )
        self._first = columns_of(np.array(names, str), first)
        private = self._first < 0
        self.words: Sequence[str] = [*first, *learned.words[private].tolist()]
        self.columns = np.where(private, len(first) + private.cumsum() - 1, self._first)  # of `words`
        # A word's kinds would bring it back, so they go with it. Its parents stay.
        lineages = [(word, *vocabulary.ancestors(word)) for word in self.words]
        self.falling: dict[int, Rows] = {
            word: np.flatnonzero([self.words[self.columns[word]] in lineage for lineage in lineages])
            for word in np.flatnonzero(learned.negative.any(axis=0)).tolist()
        }
        self._decided = [side.astype(np.float32) for side in (learned.positive, learned.negative)]

    def evidence(self, photos: Regions) -> Evidence:
        learned, (blobs, first) = self.learned, self.day_one.look(photos)
        look = learned.space.look(photos.vectors[:, 0], pick(blobs, self._blobs), pick(first, self._known))
        terms = np.stack(
            [first_term(first, self._first), *(term.values(look) for term in self.terms)], axis=2
        )
        some = np.flatnonzero(look.duplicates.any(axis=0))
        yes, no = (look.duplicates[:, some].astype(np.float32) @ side[some] for side in self._decided)
        mistakes = learned.mistakes.by_likeness(look), learned.mistakes.by_rule(look.confidences)
        return Evidence(
            look,
            first,
            terms * learned.weights,
            (yes > no) & learned.copied,
            (no > 0) & (no >= yes),
            *mistakes,
        )

    def taught(self, evidence: Evidence) -> Floats:
        """(N, W): the chance of each word by the owner's examples."""
        chances = sigmoid(evidence.terms.sum(axis=2) + self.learned.offsets) * self.learned.spreads
        return np.maximum(chances, evidence.like_example * np.float32(0.99))

    def degrees(self, evidence: Evidence) -> Floats:
        """(Day one or the examples) and no mistake. Only examples add words, only rejections take them."""
        degrees = self._widened(evidence.first)
        degrees[:, self.columns] = np.maximum(degrees[:, self.columns], self.taught(evidence))
        falls = self.falls(evidence)
        for word, columns in self.falling.items():
            degrees[:, columns] *= 1 - falls[:, word, None]
        degrees[~evidence.look.points.any(axis=1)] = 0  # a blank frame
        return degrees

    def falls(self, evidence: Evidence) -> Floats:
        """(N, W): the share of each degree that goes. A photo that is likelier right keeps all of it."""
        wrong = np.maximum(evidence.mistaken, evidence.excepted) * ~evidence.like_example
        return np.asarray(np.maximum(wrong * (wrong > 0.5), evidence.like_rejection))

    def scores(self, evidence: Evidence) -> Floats:
        """For ranking a photo's words, before any threshold: how much a word would tell of the photo.

        That is the chance that the owner would give it, less a little, and the rarer the word the more. By
        chance alone, common words would fill every list. A word that has no examples ranks by day one.
        """
        learned, scores = self.learned, self._widened(evidence.first) - 1
        chances = sigmoid(evidence.terms.sum(axis=2) + learned.offsets) * (1 - self.falls(evidence))
        shares, has_examples = (
            (learned.positive.sum(axis=0) + 1) / len(learned.keys),
            learned.positive.any(axis=0),
        )
        ranked = (chances * learned.coverage - DOUBT) / np.sqrt(shares)
        scores[:, self.columns[has_examples]] = ranked[:, has_examples]
        return scores

    def _widened(self, first: Floats) -> Floats:
        return np.pad(first, [(0, 0), (0, len(self.words) - first.shape[1])])


def first_term(confidences: Floats, columns: Rows) -> Floats:
    """(N, W): day one's log odds, counted from those of an unrelated photo. A private word has none."""
    return np.asarray((logit(pick(confidences, columns)) - logit(0.001)) * (columns >= 0), np.float32)
