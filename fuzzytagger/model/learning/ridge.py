"""Kernel ridge regression, which tells a well-labelled word from its close relatives."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.learning.arrays import Flags, Floats

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample

SHARPNESS = 2.0
PENALTY = 0.1


@dataclass(frozen=True)
class Ridge:
    coefficients: Floats  # (J, W), or (0, W) if no word has use for it
    means: Floats  # (W,)
    silenced: NDArray[np.float16]  # (J, W): how far a training photo's lack of a word lowers its own estimate

    @classmethod
    def fit(cls, sample: Sample, likeness: Floats) -> tuple[Ridge, Floats]:
        """From the photos' likeness to one another (J, J). The held-out term comes in closed form."""
        from scipy.linalg import lapack

        kernel = _kernel(likeness)
        kernel[np.diag_indices_from(kernel)] += PENALTY
        factor, _ = lapack.spotrf(kernel.T, lower=True, overwrite_a=True)
        root, _ = lapack.strtri(factor, lower=True, overwrite_c=True)  # the kernel's inverse is rootᵀ root
        targets = sample.positive.astype(np.float32)
        means = targets.mean(axis=0)
        coefficients = root.T @ (root @ (targets - means))
        errors = coefficients / np.einsum("ij,ij->j", root, root)[:, None]
        for rows in sample.shared:
            errors[rows] = np.linalg.solve(root[:, rows].T @ root[:, rows], coefficients[rows])
        silenced = np.maximum(PENALTY * coefficients - errors, 0) * ~(sample.positive | sample.negative)
        return cls(coefficients, means, silenced.astype(np.float16)), _straighten(targets - errors)

    @classmethod
    def unused(cls, sample: Sample) -> tuple[Ridge, Floats]:
        zeros = np.zeros(sample.positive.shape, np.float32)
        return cls(zeros[:0], zeros[0], zeros[:0].astype(np.float16)), zeros

    def term(self, likeness: Floats, twins: Flags) -> Floats:
        """(N, W), from the likeness to each training photo (N, J).

        That a photo was trained on without a word must not keep the word from that very photo.
        """
        likeness = likeness[:, : len(self.coefficients)]
        estimates = _kernel(likeness) @ self.coefficients + self.means
        for photo in np.flatnonzero(twins[:, : len(self.coefficients)].any(axis=1)):
            estimates[photo] += self.silenced[likeness[photo].argmax()]
        return _straighten(estimates)

    def pulls(self, likeness: Floats, word: int) -> Floats:
        """(N, J): what each training photo adds to a word's estimate, beyond what an unrelated one would."""
        return (_kernel(likeness) - _kernel(np.zeros(1, np.float32))) * self.coefficients[:, word]


def _kernel(likeness: Floats) -> Floats:
    kernel = likeness - 1
    kernel *= SHARPNESS
    return np.exp(kernel, out=kernel)


def _straighten(estimates: Floats) -> Floats:
    """A signed root, in which the log odds of a word are nearly linear."""
    return np.asarray(np.sign(estimates) * (np.sqrt(np.abs(estimates) + 0.01) - 0.1), np.float32)
