"""The weight of each term, and each word's threshold, both from held-out examples.

A word that the owner gives wherever it fits is *thorough*: their other labelled photos serve as
counter-examples, and the weights are fitted. Any other word is *sparse*: a few examples among photos that
may or may not show it. There is nothing to fit weights on, so they are fixed.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.learning.arrays import Flags, Floats, sigmoid

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample

TERMS = ("day one", "likeness", "regions", "ridge", "fcmrm", "far")
DAY_ONE, LIKENESS, REGIONS, RIDGE, FCMRM, FAR = range(len(TERMS))

SLOPE = 20  # log odds for each unit of likeness
SPARSE = SLOPE * np.array([0.01, 0.8, 0.2, 0, 0.05, 0.08], np.float32)
THOROUGH = np.array([0.4, 1, 5, 7, 1.5, 0.6], np.float32)  # where fitting starts from, and is drawn back to
KINSHIP = 0.75  # a photo needs this share of the likeness that a word's examples have to one another,
MARGINS = (-0.02, 0.135)  # and this much more, since a stranger is likelier to come close in a large library:
RARITIES = (5, 1000)  # photos for each example
CONFIRMED = 0.1  # and this much more where the examples only confirm day one
BALANCE = 1.5  # examples that count against each rejection in moving a threshold
PAIRS = 200_000  # of a photo and a word that it lacks, drawn for fitting


@dataclass(frozen=True)
class Blend:
    weights: Floats  # (terms, W)
    offsets: Floats  # (W,)
    floors: Floats  # (W,): the least likeness, whatever the other terms say
    used: Flags  # (W,)
    usual: Floats  # (terms, W): each term in a typical photo, which explanations count from

    def evidence(self, terms: Floats) -> Floats:
        """Log odds (N, W), from terms (terms, N, W)."""
        return np.asarray(np.einsum("tnw,tw->nw", terms, self.weights) + self.offsets, np.float32)

    def degrees(self, terms: Floats) -> Floats:
        ceiling = SLOPE * (terms[LIKENESS] - self.floors)
        return sigmoid(np.minimum(self.evidence(terms), ceiling)) * self.used


def sparse_offset(sample: Sample, word: int, terms: Floats, given: Flags) -> float:
    """From a word's held-out terms (terms, N), and where day one gives it (N,).

    The threshold starts near the mean of its examples. Rejections then move it to where it best parts them
    from the examples, and an example counts in that only as far as there is a rejection to balance it.
    """
    positive, negative = sample.positive[:, word], sample.negative[:, word]
    shares, scores = sample.shares(positive)[positive], SPARSE @ terms
    count, likeness = shares.sum(), np.average(terms[LIKENESS, positive], weights=shares)
    spread = np.sqrt(np.average((terms[LIKENESS, positive] - likeness) ** 2, weights=shares))
    margin = np.interp(np.log(sample.library_size / count), np.log(RARITIES), MARGINS)
    needed = max(
        KINSHIP * likeness + margin + CONFIRMED * np.average(given[positive], weights=shares),
        likeness - 0.06 - 0.6 * spread,  # examples that are all very alike ask for the same of others
        0.06 + 0.2 / np.sqrt(count),  # what an unrelated photo may reach by chance
    )
    start = -float(np.average(scores[positive], weights=shares) + SLOPE * (needed - likeness))
    rejections = sample.shares(negative)[negative]
    weights = np.concatenate([shares * min(1, BALANCE * rejections.sum() / count), rejections])
    truth = np.arange(len(weights)) < len(shares)
    return _offset(np.concatenate([scores[positive], scores[negative]]), truth, weights, start, spread=0.8)


def fit_thorough(sample: Sample, terms: Floats, words: Flags) -> tuple[Floats, Floats]:
    """One set of weights (terms,) for these words, and an offset for each, by logistic regression."""
    from scipy.optimize import minimize

    truth, weights = sample.positive[:, words], counted(sample)[:, words]
    rarity = np.log((truth * weights).sum(axis=0) / weights.sum(axis=0))
    share = min(1, PAIRS / truth.size)
    photo, word = np.nonzero(truth | (np.random.default_rng(0).random(truth.shape, np.float32) < share))
    columns = terms[:, photo, np.flatnonzero(words)[word]]
    table = np.vstack([columns, rarity[word], np.ones(len(word))])
    centre = table.mean(axis=1) * (np.arange(len(table)) < len(table) - 1)
    table -= centre[:, None]
    y = truth[photo, word]
    weight = weights[photo, word] * np.where(y, 1, 1 / share)
    start = np.array([*THOROUGH, 0.3, -8])
    pull = np.array([*(4 / THOROUGH**2), 4, 0])

    def loss(values: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        odds, away = values @ table, values - start
        total = weight @ np.logaddexp(0, np.where(y, -odds, odds)) + pull @ away**2 / 2
        return total, table @ (weight * (sigmoid(odds) - y)) + pull * away

    bounds = [*((least, None) for least in THOROUGH / 3), (None, None), (None, None)]
    values = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    blend = values[: len(TERMS)].astype(np.float32)
    starts = values[-2] * rarity + values[-1] - values @ centre
    offsets = [
        _offset(blend @ terms[:, :, column], truth[:, number], weights[:, number], starts[number], spread=0.5)
        for number, column in enumerate(np.flatnonzero(words))
    ]
    return blend, np.array(offsets, np.float32)


def counted(sample: Sample) -> Floats:
    """How much each photo counts for or against each thorough word, (N, W).

    An unlabelled photo may well show the word. They only keep it from scenes unlike any labelled one.
    """
    weights = sample.shares(sample.positive) + sample.shares(~sample.positive)
    doubt = min(1, sample.labelled.sum() / max((~sample.labelled).sum(), 1) / 4)
    return np.where(sample.labelled[:, None] | sample.negative, weights, weights * np.float32(doubt))


def _offset(scores: Floats, truth: Flags, weights: NDArray[Any], start: float, spread: float) -> float:
    """The likeliest offset of a logistic curve, given a normal prior."""
    offset = start
    for _ in range(12):
        chances = sigmoid(scores + np.float32(offset))
        slope = weights @ (chances - truth) + (offset - start) / spread**2
        offset -= float(np.clip(slope / (weights @ (chances * (1 - chances)) + spread**-2), -1, 1))
    return offset
