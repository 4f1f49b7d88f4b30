"""Growing regions over a grid of vectors."""

import numpy as np
from numpy.typing import NDArray


def grow(vectors, side, count):
    n = len(vectors)
    gram = vectors @ vectors.T
    square = gram.diagonal()
    cost = (square[:, None] + square - 2 * gram) / 2
    y, x = np.divmod(np.arange(n), side)
    barrier = np.where(abs(y[:, None] - y) + abs(x[:, None] - x) == 1, 0, np.inf).astype(np.float32)
    allowed = cost + barrier
    sizes = np.ones(n, np.float32)
    labels = np.arange(n)
    for _ in range(n - count):
        a, b = divmod(int(allowed.argmin()), n)
        row = ((sizes[a] + sizes) * cost[a] + (sizes[b] + sizes) * cost[b] - sizes * cost[a, b]) / (
            sizes[a] + sizes[b] + sizes
        )
        near = np.minimum(barrier[a], barrier[b])
        near[a] = near[b] = np.inf
        cost[a] = cost[:, a] = row
        barrier[a] = barrier[:, a] = near
        allowed[a] = allowed[:, a] = row + near
        barrier[:, b] = allowed[b] = allowed[:, b] = np.inf
        sizes[a] += sizes[b]
        labels[labels == b] = a
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[labels]
