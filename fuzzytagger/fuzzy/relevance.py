"""Cross-media relevance models: equations 3 to 5, 9 and 10 of the FCMRM paper.

CMRM and FCMRM are the same arithmetic. A photo's count of a blob is the sum of its regions' memberships
(equation 9), and those are crisp in CMRM.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

CHUNK = 1 << 22  # pairs of a query and a training photo held at a time


@dataclass(frozen=True)
class Relevance:
    """What each of J training photos is likely to show."""

    words: NDArray[np.float32]  # (J, W): P(w | J)
    blobs: NDArray[np.float32]  # (J, B): log P(b | J)

    @classmethod
    def fit(
        cls,
        blobs: NDArray[Any],
        words: NDArray[Any],
        alpha: float = 0.1,
        beta: float = 0.7,
        totals: NDArray[Any] | None = None,
    ) -> "Relevance":
        """From each photo's counts of blobs (J, B) and of words (J, W).

        `totals` (B,) is #(b, T), by default the sum of the counts.
        """
        blobs, words = np.asarray(blobs, np.float32), np.asarray(words, np.float32)
        sizes = np.maximum(blobs.sum(axis=1) + words.sum(axis=1), 1e-6)[:, None]  # |J|
        totals = blobs.sum(axis=0) if totals is None else totals.astype(np.float32)
        of_words = (1 - alpha) * words / sizes + alpha * words.sum(axis=0) / sizes.sum()  # equation 4
        of_blobs = (1 - beta) * blobs / sizes + beta * totals / sizes.sum()  # equations 5 and 10
        return cls(of_words, np.log(np.maximum(of_blobs, 1e-30)))

    def posterior(self, query: NDArray[Any], temper: float = 1.0) -> NDArray[np.float32]:
        """P(J | query), (N, J), for counts of blobs (N, B): the product in equation 3, in logarithms.

        A photo's regions are not independent. A `temper` below 1 counts each for less.
        """
        return softmax((temper * np.asarray(query, np.float32)) @ self.blobs.T)

    def annotate(self, query: NDArray[Any], temper: float = 1.0) -> NDArray[np.float32]:
        """Equation 3 as P(w | query), (N, W). Each row sums to 1."""
        result = np.empty((len(query), self.words.shape[1]), np.float32)
        step = max(CHUNK // len(self.blobs), 1)
        for first in range(0, len(query), step):
            result[first : first + step] = self.posterior(query[first : first + step], temper) @ self.words
        result /= np.maximum(result.sum(axis=1, keepdims=True), 1e-30)
        return result


def softmax(logarithms: NDArray[np.float32]) -> NDArray[np.float32]:
    """Probabilities along the last axis, from logarithms that are right up to a constant."""
    result: NDArray[np.float32] = logarithms - logarithms.max(axis=-1, keepdims=True)
    np.exp(np.maximum(result, -50, out=result), out=result)  # subnormal numbers would slow every product
    result /= result.sum(axis=-1, keepdims=True)
    return result
