"""Triangular fuzzy partitions: section 3.1.1 of the FAR paper."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

LEVELS = {
    3: ("low", "mid", "high"),
    4: ("low", "fairly low", "fairly high", "high"),
    5: ("very low", "low", "mid", "high", "very high"),
    6: ("very low", "low", "fairly low", "fairly high", "high", "very high"),
    7: ("very low", "low", "fairly low", "mid", "fairly high", "high", "very high"),
    8: ("lowest", "very low", "low", "fairly low", "fairly high", "high", "very high", "highest"),
}


def even_peaks(low: NDArray[Any], high: NDArray[Any], k: int) -> NDArray[np.float32]:
    """The peaks (A, K) of K triangles of one width, from each attribute's `low` (A,) to its `high`."""
    if k not in LEVELS:
        raise ValueError(f"K must be from {min(LEVELS)} to {max(LEVELS)}, not {k}")
    return np.linspace(low, high, k, axis=-1, dtype=np.float32)


def fuzzify(values: NDArray[Any], peaks: NDArray[Any]) -> NDArray[np.float32]:
    """Memberships (..., A, K) of values (..., A) in triangles that each reach the peaks beside their own.

    They sum to 1 for each attribute. A value beyond the first or last peak belongs wholly to it.
    """
    width = np.maximum(np.diff(peaks, axis=-1), 1e-12)
    passed = np.clip((values[..., None] - peaks[:, :-1]) / width, 0, 1).astype(np.float32)
    result: NDArray[np.float32] = np.diff(1 - passed, axis=-1, prepend=np.float32(0), append=np.float32(1))
    return result
