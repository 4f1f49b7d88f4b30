"""Ward's merging: always the two groups whose union adds least to the sum of squares."""

import numpy as np
from numpy.typing import NDArray


def ward(
    points: NDArray[np.float32],
    weights: NDArray[np.float32],
    count: int,
    neighbours: NDArray[np.bool_] | None = None,
) -> NDArray[np.intp]:
    """The group, below `count`, of each of n weighted points (n, features).

    With `neighbours` (n, n), which must connect all the points, only groups that touch are merged.
    """
    n, products = len(points), points @ points.T
    weights, squares = weights.copy(), products.diagonal()
    costs = (squares[:, None] + squares - 2 * products) * (weights[:, None] * weights)
    costs /= weights[:, None] + weights
    np.fill_diagonal(costs, np.inf)
    barriers = None if neighbours is None else np.where(neighbours, 0, np.inf).astype(np.float32)
    groups = np.arange(n)
    for _ in range(n - count):
        a, b = divmod(int((costs if barriers is None else costs + barriers).argmin()), n)
        # Lance and Williams' update. Its infinities keep a, b and groups that are gone out of the running.
        with_a, with_b = weights + weights[a], weights + weights[b]
        merged = (with_a * costs[a] + with_b * costs[b] - weights * costs[a, b]) / (with_a + weights[b])
        costs[a] = costs[:, a] = merged
        costs[b] = costs[:, b] = np.inf
        if barriers is not None:
            barriers[a] = barriers[:, a] = np.minimum(barriers[a], barriers[b])
        weights[a] += weights[b]
        groups[groups == b] = a
    return np.unique(groups, return_inverse=True)[1]
