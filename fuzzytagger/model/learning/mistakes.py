"""The mistakes that the owner keeps correcting.

Among the photos that get a word, the rejected ones are the examples of "this is a mistake", which is learned
like any word. Where it lies in something else that the photo shows, a rule of FAR's says it better.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fuzzytagger.fuzzy.apriori import mine
from fuzzytagger.fuzzy.pruning import prune, rule_gain
from fuzzytagger.fuzzy.rules import NO_TERM, by_term, conjoin
from fuzzytagger.model.learning.arrays import Flags, Floats, Rows
from fuzzytagger.model.learning.space import Look
from fuzzytagger.model.odds import sigmoid

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample

MIN_REJECTIONS = 3  # fewer reach only their near-duplicates
MOSTLY, MANY = 0.8, 10  # a word that is rejected on this share of its photos, and so often, is wrong anywhere
USUAL_WEIGHT, OFFSET = 18.0, 0.5
MIN_LIFT = 0.55
RULE_SUPPORT, RULE_BITS = 0.7, 8.0  # of the rejections, and what a rule must tell of them to be no accident
CERTAIN = 30.0  # log odds


class Mistake(NamedTuple):
    direction: Floats  # (D,): times a photo's point, and with the offset, the log odds of a mistake
    offset: float
    rule: Rows  # (2,): day one's words that together rule the word out, padded with NO_TERM


@dataclass(frozen=True)
class Mistakes:
    """For W words."""

    directions: Floats  # (W, D)
    offsets: Floats  # (W,)
    rules: Rows  # (W, 2)

    def by_likeness(self, look: Look) -> Floats:
        """(N, W): the chance that each word would be a mistake."""
        return sigmoid(look.points @ self.directions.T + self.offsets)

    def by_rule(self, confidences: Floats) -> Floats:
        """(N, W): how far each word's exception holds."""
        return np.asarray(
            conjoin(by_term(presence(confidences)), self.rules).T * (self.rules[:, 0] != NO_TERM)
        )


def presence(confidences: Floats) -> Floats:
    """How true "the photo shows it" is. Context needs less evidence than a written word."""
    return np.minimum(2 * confidences, np.float32(1))


def is_mostly_wrong(sample: Sample, word: int, given: Flags) -> bool:
    """One photo that the owner gave the word shows that it can be right."""
    rejected, others = sample.negative[:, word].sum(), sample.stands_for @ (given & ~sample.negative[:, word])
    return bool(rejected >= max(MANY, MOSTLY * (rejected + others)) and not sample.positive[:, word].any())


def learn_mistake(sample: Sample, look: Look, word: int, given: Flags, using: Collection[str]) -> Mistake:
    """`given` (N,) are the photos that would get the word, and those that the owner gave it."""
    from fuzzytagger.model.learning.fitting import Prior, fit

    rejected, confirmed = sample.negative[:, word], sample.positive[:, word]
    rejections, others = sample.shares(rejected), given & ~rejected
    found = Mistake(np.zeros(look.points.shape[1], np.float32), -CERTAIN, np.full(2, NO_TERM))
    if is_mostly_wrong(sample, word, given):
        return found._replace(offset=CERTAIN)
    if round(rejections.sum()) < MIN_REJECTIONS:
        return found
    rows, unreviewed = others | rejected, sample.stands_for * (others & ~confirmed)
    (mean,), held_out = sample.profiles(rejected[:, None], look.points)
    rest = sample.stands_for[others] @ look.points[others] / (sample.stands_for @ others + MIN_REJECTIONS)
    likeness = held_out[:, 0] - look.points @ rest
    prior = Prior(np.array([USUAL_WEIGHT], np.float32), OFFSET, max(MANY - unreviewed.sum(), 0))
    fitted = fit(
        likeness[rows, None], rejections[rows], unreviewed[rows], prior, sample.shares(confirmed)[rows]
    )
    spares_examples = (
        likeness[confirmed] * fitted.weights + fitted.offset > -1
    ).sum() <= confirmed.sum() / 20
    if (
        fitted.lift >= MIN_LIFT * max(1, 6 / (rejections.sum() + 1))
        and spares_examples
        and "mistakes" in using
    ):
        found = found._replace(direction=fitted.weights[0] * (mean - rest), offset=fitted.offset)
    if "far" in using:
        once = rows & (np.diff(np.maximum.accumulate(sample.bursts), prepend=-1) > 0)  # one shot of a burst
        once |= rejected | confirmed
        found = found._replace(
            rule=_exception(presence(look.confidences[once]), rejections[once], confirmed[once])
        )
    return found


def _exception(shown: Floats, rejections: Floats, confirmed: Flags) -> Rows:
    """The antecedent of the rule that tells most of the rejections, if it is sound."""
    truth, shown = rejections[:, None], shown * (shown.mean(axis=0) < MOSTLY)  # what all show tells nothing
    rules = prune(mine(shown, truth, support=RULE_SUPPORT, confidence=0, limit=20), shown, truth)
    gains = rule_gain(rules, truth) * (rules.firing(shown[confirmed]).sum(axis=0) < 0.5)
    is_sound = len(rules) and gains.max() >= RULE_BITS
    return np.asarray(rules.terms[gains.argmax()] if is_sound else np.full(2, NO_TERM), np.intp)
