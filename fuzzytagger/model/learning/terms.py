"""What the owner's examples say for a word. To add a term, write its class here and list it in `TERMS`.

Shapes: N photos, J training photos, W words, B blobs, D features.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.learning.arrays import Floats, Rows
from fuzzytagger.model.learning.space import Look

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample


class Term(Protocol):
    says: ClassVar[str]  # where it decides for a word
    usual_weights: ClassVar[tuple[float, float]]  # for a word with a few examples, and for a complete one

    @classmethod
    def fit(cls, sample: Sample, look: Look) -> tuple[Self, Floats]:
        """With its values (J, W) for the training photos, each as if its burst had not been among them."""

    def values(self, look: Look) -> Floats:
        """(N, W), and about 0 for a photo that has nothing to do with the word."""


@dataclass(frozen=True)
class Likeness:
    """The mean likeness to a word's examples."""

    says = "it is like photos that you gave the word"
    usual_weights = 15.0, 1.0

    means: Floats  # (W, D)

    @classmethod
    def fit(cls, sample: Sample, look: Look) -> tuple[Self, Floats]:
        means, held_out = sample.profiles(sample.positive, look.points)
        return cls(means), held_out

    def values(self, look: Look) -> Floats:
        return look.points @ self.means.T


@dataclass(frozen=True)
class Relevance:
    """FCMRM, in its form for retrieval: how much likelier a photo's blobs are among a word's examples."""

    says = "it shows the same kinds of thing as your examples"
    usual_weights = 1.7, 0.3
    SMOOTHING = 0.7  # the paper's β

    blobs: Floats  # (W, B): log P(blob | word) - log P(blob)

    @classmethod
    def fit(cls, sample: Sample, look: Look) -> tuple[Self, Floats]:
        # In a library of one subject, that subject's blobs would otherwise be nothing special.
        usual = (look.blobs.sum(axis=0) + 20 / look.blobs.shape[1]) / (len(look.blobs) + 20)
        ratios, held_out = sample.profiles(
            sample.positive,
            look.blobs,
            lambda shares: np.log((1 - cls.SMOOTHING) * shares / usual + cls.SMOOTHING),
        )
        return cls(ratios), held_out

    def values(self, look: Look) -> Floats:
        return look.blobs @ self.blobs.T


@dataclass(frozen=True)
class Ridge:
    """Kernel ridge regression over the labelled photos, which tells a complete word from its relatives."""

    says = "the photos most like it have the word"
    usual_weights = 0.0, 10.0
    SHARPNESS, PENALTY = 2.0, 0.1

    labelled: Rows  # (L,): of the training photos
    coefficients: Floats  # (L + 1, W); the last are the words' means
    held_out: NDArray[np.float16]  # (L, W)

    @classmethod
    def fit(cls, sample: Sample, look: Look) -> tuple[Self, Floats]:
        from scipy.linalg import inv

        rows = np.flatnonzero(sample.labelled)
        kernel = np.exp(cls.SHARPNESS * (look.likeness[np.ix_(rows, rows)] - 1))
        kernel[np.diag_indices_from(kernel)] += cls.PENALTY
        inverse, targets = inv(kernel, overwrite_a=True), sample.positive[rows]
        means = targets.sum(axis=0, dtype=np.float32) / max(len(rows), 1)
        coefficients, bursts = inverse @ (targets - means), sample.bursts[rows]
        errors = coefficients / inverse.diagonal()[:, None]  # those of leaving one out, in closed form
        for burst in (np.flatnonzero(bursts == each) for each in np.flatnonzero(np.bincount(bursts) > 1)):
            errors[burst] = np.linalg.solve(inverse[np.ix_(burst, burst)], coefficients[burst])
        ridge = cls(rows, np.vstack([coefficients, means]), (targets - errors).astype(np.float16))
        return ridge, ridge.values(look)

    def values(self, look: Look) -> Floats:
        """That a photo was trained on without a word must not keep the word from that very photo."""
        likeness = look.likeness[:, self.labelled]
        estimates = np.exp(self.SHARPNESS * (likeness - 1)) @ self.coefficients[:-1] + self.coefficients[-1]
        for row in np.flatnonzero(look.duplicates[:, self.labelled].any(axis=1)):
            estimates[row] = self.held_out[likeness[row].argmax()]
        # A word's log odds are nearly linear in the root.
        return np.asarray(np.sign(estimates) * (np.sqrt(np.abs(estimates) + 0.01) - 0.1), np.float32)


TERMS: dict[str, type[Term]] = {"likeness": Likeness, "fcmrm": Relevance, "ridge": Ridge}
