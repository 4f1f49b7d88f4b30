"""One regularised logistic model for each thing that is learned, from examples among unlabelled photos.

A photo that lacks a word may still show it. So the chance that the owner marked a photo is the chance that it
shows the word, times the word's *coverage*: the share of such photos that they marked (Elkan and Noto, 2008).
A few examples leave the weights near their usual values, and set only the threshold. Many set both.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from fuzzytagger.model.learning.arrays import Floats

WEIGHT_SPREAD = 0.3  # of the usual weight
KINSHIP = 0.8  # a threshold is sought near this share of what the examples have of each term
# In log odds. Each pair is for a word with a few examples, and for a complete one.
OFFSET_SPREAD, COVERAGE, COVERAGE_SPREAD = (1.3, 0.7), (-2.0, 3.0), (1.8, 0.4)


class Prior(NamedTuple):
    weights: Floats  # (terms,)
    offset: float  # the log odds at that point
    strangers: float  # unrelated photos to think of too, since a library may show little but one subject
    completeness: float = 0.0  # 0 if nothing is known of the coverage, and 1 if it is all but whole


class Fit(NamedTuple):
    weights: Floats  # (terms,)
    offset: float
    coverage: float
    lift: float  # the mean logarithm of how much likelier it finds a held-out example than any photo


def fit(
    terms: Floats, examples: Floats, others: Floats, prior: Prior, counter_examples: Floats | int = 0
) -> Fit:
    """From held-out terms (N, terms), and how much each photo counts as each of the three kinds (N,)."""
    centre = KINSHIP * np.average(terms, axis=0, weights=examples)
    table = np.column_stack([np.vstack([terms, 0 * centre]) - centre, np.ones(len(terms) + 1)])
    yes, no, unknown = (
        np.append(examples, 0),
        np.append(counter_examples + 0 * others, 0),
        np.append(others, prior.strangers),
    )
    mixture = np.array([1 - prior.completeness, prior.completeness])
    start = np.array([*prior.weights, prior.offset, mixture @ COVERAGE])
    spreads = np.array(
        [*(WEIGHT_SPREAD * np.abs(prior.weights)), mixture @ OFFSET_SPREAD, mixture @ COVERAGE_SPREAD]
    )

    def cost(steps: Floats) -> tuple[float, Floats]:
        """The negative logarithm of the posterior, and its gradient. `steps` are counted in spreads."""
        values = start + steps * spreads
        log_odds, coverage = table @ values[:-1], expit(values[-1])
        chances, logarithms = expit(log_odds), log_expit(log_odds)
        marked = yes @ logarithms + yes.sum() * np.log(coverage) + no @ (logarithms - log_odds)
        doubt = unknown * coverage * chances / (1 - coverage * chances)
        slopes = (yes * (chances - 1) + no * chances + doubt * (1 - chances)) @ table
        gradient = np.append(slopes, (1 - coverage) * (doubt.sum() - yes.sum())) * spreads + steps
        return steps @ steps / 2 - marked - unknown @ np.log1p(-coverage * chances), gradient

    found = minimize(cost, np.zeros(len(start)), jac=True, method="L-BFGS-B", bounds=[(-6, 6)] * len(start))
    values = start + found.x * spreads
    logarithms, weights = log_expit(table @ values[:-1]), values[:-2].astype(np.float32)
    lift = np.average(logarithms, weights=yes) - np.log(np.average(np.exp(logarithms), weights=yes + unknown))
    return Fit(weights, float(values[-2] - weights @ centre), float(expit(values[-1])), float(lift))
