"""FAR: pruned rules from what day one sees in a photo to a word that goes with it, or does not."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.fuzzy.apriori import mine
from fuzzytagger.fuzzy.pruning import prune
from fuzzytagger.fuzzy.rules import NO_TERM, Rules
from fuzzytagger.model.learning.arrays import Flags, Floats, Names, columns_of, pick

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample

FOLDS = 3
CANDIDATES = 20  # for each word and length of antecedent
DOUBT = 1.0  # counter-examples that every rule is taken to have, so that few photos make no certainty
TOLERATED = 2  # photos for each rejection
VETO_CONFIDENCE = 0.8
VETO_SUPPORT = 2.5  # rejected photos, each counting as far as it fits the rule


@dataclass(frozen=True)
class Context:
    """Rules whose terms say that day one sees a word, to a degree."""

    terms: Names
    rules: Rules
    strengths: Floats  # (rules,)

    def term(self, degrees: Floats, words: int, columns: Mapping[str, int]) -> Floats:
        """(N, words): each word's strongest rule. `columns` names those of day one's degrees."""
        strongest = np.zeros((words, len(degrees)), np.float32)
        if len(self.rules):
            firsts = np.flatnonzero(np.diff(self.rules.consequent, prepend=-1))
            strongest[self.rules.consequent[firsts]] = np.maximum.reduceat(
                self._fire(degrees, columns), firsts
            )
        return strongest.T

    def strongest(self, degrees: Floats, word: int, columns: Mapping[str, int]) -> tuple[list[str], float]:
        """The terms and confidence of the rule that gave one photo its term for a word."""
        rule = (self._fire(degrees, columns)[:, 0] * (self.rules.consequent == word)).argmax()
        terms = self.rules.terms[rule]
        return self.terms[terms[terms != NO_TERM]].tolist(), float(self.rules.confidence[rule])

    def _fire(self, degrees: Floats, columns: Mapping[str, int]) -> Floats:
        seen = presence(pick(degrees, columns_of(self.terms, columns)))
        return self.rules.firing(seen).T * self.strengths[:, None]


def presence(degrees: Floats) -> Floats:
    """How true "the photo shows it" is. Context needs less evidence than a written word."""
    return np.clip((degrees - 0.05) / 0.45, 0, 1)


def adding(sample: Sample, names: Mapping[str, int], degrees: Floats) -> tuple[Context, Floats]:
    """Rules that add words, and their held-out term, from day one's degrees (N, names)."""
    shares = sample.shares(sample.positive)

    def fit(rows: Flags) -> Context:
        terms, truth = presence(degrees[rows]), shares[rows]
        rules = mine(terms, truth, support=0.1, confidence=0.01, least=1.2, limit=CANDIDATES)
        rules = prune(rules, terms, truth, gain=0.01)
        return _context(rules, names, rules.support * len(truth))

    held_out = np.zeros_like(shares)
    for fold in range(FOLDS):
        rows = sample.bursts % FOLDS == fold
        if rows.any() and not rows.all():
            held_out[rows] = fit(~rows).term(degrees[rows], len(sample.words), names)
    return fit(np.ones(len(sample), bool)), held_out


def vetoing(sample: Sample, names: Mapping[str, int], degrees: Floats, given: Flags, words: Flags) -> Context:
    """Rules for the scenes in which each of `words` gets rejected, among the photos `given` it (N, W)."""
    # A word that was left alone may only have been overlooked, so few such photos speak against a rule.
    left = given & ~sample.positive & ~sample.negative
    left &= left.cumsum(axis=0) <= TOLERATED * sample.negative.sum(axis=0)
    known = (sample.positive | sample.negative | left) & words
    terms, truth = presence(degrees), sample.shares(sample.negative)
    rules = mine(
        terms,
        truth,
        support=0.1,
        confidence=VETO_CONFIDENCE,
        least=VETO_SUPPORT,
        known=known,
        limit=CANDIDATES,
    )
    rules = prune(rules, terms, truth, gain=0.1, known=known)
    return _context(rules, names, rules.support * known.sum(axis=0)[rules.consequent])


def _context(rules: Rules, names: Mapping[str, int], hits: Floats) -> Context:
    """Keep only the terms that the rules use."""
    used = np.setdiff1d(rules.terms, [NO_TERM])
    terms = np.where(rules.terms == NO_TERM, NO_TERM, np.searchsorted(used, rules.terms)).astype(np.int32)
    strengths = hits / (hits / rules.confidence + DOUBT)
    return Context(
        np.array(list(names), str)[used], replace(rules, terms=terms), strengths.astype(np.float32)
    )
