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

from fuzzytagger.model.learning.arrays import Flags, Floats
from fuzzytagger.model.odds import sigmoid

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample

TERMS = ("day one", "likeness", "regions", "ridge", "fcmrm", "far")
DAY_ONE, LIKENESS, REGIONS, RIDGE, FCMRM, FAR = range(len(TERMS))

SLOPE = 20  # log odds for each unit of likeness
SPARSE = SLOPE * np.array([0.01, 0.8, 0.2, 0, 0.05, 0.08], np.float32)
THOROUGH = np.array([0.4, 1, 5, 7, 1.5, 0.6], np.float32)  # where fitting starts from, and is drawn back to
LEAST = 0.25  # of its starting weight, which each term keeps: none may speak against its word
TYPICAL = 30  # examples of a thorough word
KINSHIP = 0.75  # a photo needs this share of the likeness that a word's examples have to one another,
MARGINS = (-0.02, 0.122)  # and this much more, since a stranger is likelier to come close in a large library:
RARITIES = (5, 1000)  # photos for each example
PRACTICE = 0.04  # less with a dozen examples than with five, as their mean is then surer
CONFIRMED = 0.1  # and this much more where the examples only confirm day one
PAIRS = 200_000  # of a photo and a word that it lacks, drawn for fitting


@dataclass(frozen=True)
class Blend:
    weights: Floats  # (terms, W)
    offsets: Floats  # (W,)
    floors: Floats  # (W,): the least likeness, whatever the other terms say
    used: Flags  # (W,)
    usual: Floats  # (terms, W): each term in a typical photo, which explanations count from
    shares: Floats  # (W,): of the training photos that have the word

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
    margin -= PRACTICE * np.clip(np.log(count / 5), 0, 1)
    needed = max(
        KINSHIP * likeness + margin + CONFIRMED * np.average(given[positive], weights=shares),
        likeness - 0.06 - 0.6 * spread,  # examples that are all very alike ask for the same of others
        0.06 + 0.2 / np.sqrt(count),  # what an unrelated photo may reach by chance
    )
    start = -float(np.average(scores[positive], weights=shares) + SLOPE * (needed - likeness))
    rejections = sample.shares(negative)[negative]
    weights = np.concatenate([shares * min(1, rejections.sum() / count), rejections])
    truth = np.arange(len(weights)) < len(shares)
    table = np.column_stack([np.concatenate([scores[positive], scores[negative]]), np.ones(len(truth))])
    return float(_logistic(table, truth, weights, np.array([1, start]), np.array([1e-4, 0.8]))[1])


def fit_thorough(sample: Sample, terms: Floats, words: Flags) -> tuple[Floats, Floats]:
    """Weights (terms, words) and offsets, by logistic regression on all these words and then on each.

    The shared weights vary with a word's number of examples: a rare word has to lean on day one.
    """
    columns, count = np.flatnonzero(words), len(TERMS)
    truth, weights = sample.positive[:, words], counted(sample)[:, words]
    examples = (truth * weights).sum(axis=0)
    plenty, share = np.log(examples / TYPICAL), min(1, PAIRS / truth.size)
    photo, word = np.nonzero(truth | (np.random.default_rng(0).random(truth.shape, np.float32) < share))
    table = np.vstack([terms[:, photo, columns[word]], np.ones(len(word))]).T
    shared = _logistic(
        np.hstack([table, table * plenty[word, None]]),
        truth[photo, word],
        weights[photo, word] * np.where(truth[photo, word], 1, 1 / share) * np.exp(-plenty[word] / 2),
        start=np.array([*THOROUGH, -6, *np.zeros(count), 0.3]),
        spread=np.array([*THOROUGH / 2, 30, *THOROUGH / 6, 0.5]),
    ).reshape(2, -1)

    fitted = np.empty((count + 1, len(columns)), np.float32)
    for number, column in enumerate(columns):
        # Centred on the examples, a change of weights leaves their own odds alone.
        own, counts = truth[:, number], weights[:, number]
        centre = terms[:, own, column].mean(axis=1)
        table = np.column_stack([terms[:, :, column].T - centre, np.ones(len(own))])
        start = shared[0] + shared[1] * plenty[number]
        start[-1] += start[:-1] @ centre
        values = _logistic(table, own, counts, start, np.array([*THOROUGH * 0.3, 0.3]))
        blend = np.maximum(values[:-1], LEAST * THOROUGH)
        fitted[:, number] = [*blend, values[-1] - blend @ centre]
    return fitted[:-1], fitted[-1]


def counted(sample: Sample) -> Floats:
    """How much each photo counts for or against each thorough word, (N, W).

    An unlabelled photo may well show the word. They only keep it from scenes unlike any labelled one.
    """
    weights = sample.shares(sample.positive) + sample.shares(~sample.positive)
    doubt = min(1, sample.labelled.sum() / max((~sample.labelled).sum(), 1) / 4)
    return np.where(sample.labelled[:, None] | sample.negative, weights, weights * np.float32(doubt))


def _logistic(
    table: NDArray[Any], truth: Flags, weights: NDArray[Any], start: NDArray[Any], spread: NDArray[Any]
) -> NDArray[np.float64]:
    """The coefficients of a weighted logistic regression with a normal prior, by Newton's method."""
    values, pull = start.astype(np.float64), spread**-2.0
    for _ in range(25):
        chances = sigmoid(table @ values)
        slope = (weights * (chances - truth)) @ table + pull * (values - start)
        step = np.linalg.solve((table.T * (weights * chances * (1 - chances))) @ table + np.diag(pull), slope)
        reach = np.abs(table @ step).max()
        values -= step / max(1, reach / 3)  # a long step would overshoot where the curve is flat
        if reach < 0.01:
            break
    return values
