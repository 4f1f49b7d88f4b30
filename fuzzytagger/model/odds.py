"""Between chances and their log odds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def logit(chances: NDArray[Any] | float) -> NDArray[np.float32]:
    bounded = np.clip(chances, 1e-7, 1 - 1e-4)
    return np.asarray(np.log(bounded / (1 - bounded)), np.float32)


def sigmoid(log_odds: NDArray[Any]) -> NDArray[np.float32]:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))), np.float32)
