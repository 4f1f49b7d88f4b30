"""Bringing a default model that release 0.1.0 trained up to date.

Its numbers rest on that release's day one, and mean nothing beside today's. But it names the photos that it
was trained on and what the owner had said of each, so it is fitted again on just those.
"""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.interface import Examples, KeywordModel
from fuzzytagger.vision.regions import Regions

log = logging.getLogger(__name__)

State = dict[str, NDArray[Any]]

IN_USE = ("LEARNED", "LOOK_ALIKES", "WITHHELD")


def upgraded(
    model: KeywordModel, state: State, stored: Callable[[Sequence[str]], tuple[list[str], Regions]]
) -> State | None:
    """The state in today's format, or None if it is in that already."""
    if model.name != "default" or state["format"] != 1:
        return None
    if "words" not in state:  # it had learned nothing
        return {}
    log.info("Bringing your trained model up to date. This happens once.")
    in_use = [word for word, verdict in state["verdicts"].tolist() if verdict in IN_USE]
    positive = state["relevance.words"] & np.isin(state["words"], in_use)
    negative = np.zeros_like(positive)
    negative[np.ix_(state["veto.photos"], state["veto.words"])] = state["veto.against"] > 0
    rows = {key: row for row, key in enumerate(state["keys"].tolist())}
    keys, regions = stored(list(rows))
    if not keys:
        return {}
    given, rejected = (
        [frozenset(state["words"][table[rows[key]]].tolist()) for key in keys]
        for table in (positive, negative)
    )
    model.fit(Examples(regions, given, rejected, given, keys=keys))
    return model.state()
