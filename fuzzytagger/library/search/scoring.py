"""Scoring stored vectors against a description or an example, through their summaries."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.index.summary_table import SummaryTable
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.library.summaries import summaries_for
from fuzzytagger.model.description import Description
from fuzzytagger.model.summaries import Floats, RegionSummaries
from fuzzytagger.vision.interface import FeatureSet
from fuzzytagger.vision.regions import unit

# Summaries give estimates. This many of the best photos, and as many around the cut-off, are scored again
# from their regions.
SHORTLIST = 300
LARGE_ERROR = 1  # of an estimated margin


class Scores(NamedTuple):
    ids: NDArray[np.intp]  # of vectors, not of photos
    scores: Floats


def by_vector(
    features: FeatureSet, vectors: Vectors, targets: Floats, only: NDArray[np.intp] | None
) -> Scores:
    """The cosines of whole photos, each with the nearest of the targets (targets, features)."""
    summaries = summaries_for(features, vectors)
    table = SummaryTable(vectors, summaries)
    return Scores(*table.scan(lambda rows: summaries.whole_cosines(rows, targets).max(axis=0), only))


def by_description(
    vectors: Vectors, description: Description, only: NDArray[np.intp] | None, *, cut_off: bool
) -> Scores:
    """The description's scores: of all, or of those that pass the cut-off."""
    summaries = RegionSummaries(vectors.form)

    def judged(rows: NDArray[np.void], texts: Floats) -> tuple[Floats, Floats]:
        return description.judge(summaries.region_cosines(rows, texts), rows["rivalry"].T)

    def estimate(rows: NDArray[np.void]) -> Floats:
        scores, margins = judged(rows, description.texts[:1])
        if cut_off and len(description.texts) > 1 and len(near := np.flatnonzero(margins > -LARGE_ERROR)):
            margins[near] = judged(rows[near], description.texts)[1]  # the other texts only lower a margin
        return np.column_stack([scores, margins, rows["rivalry"]])

    ids, estimates = SummaryTable(vectors, summaries).scan(estimate, only)
    scores, margins, rivalry = estimates[:, 0], estimates[:, 1], estimates[:, 2:]
    listed = _highest(scores)
    if cut_off:
        listed = np.array(sorted({*listed, *_highest(-np.abs(margins))}), np.intp)
    rows = dict(zip(vectors.keys_of(ids[listed].tolist()).values(), listed.tolist(), strict=True))
    stored = vectors.read(list(rows))
    if sound := [rows[key] for key in stored.keys]:
        cosines = np.vecdot(unit(stored.vectors), description.texts[:, None, None]).swapaxes(1, 2)
        scores[sound], margins[sound] = description.judge(cosines, rivalry[sound].T)
    return Scores(ids[margins > 0], scores[margins > 0]) if cut_off else Scores(ids, scores)


def _highest(values: Floats) -> NDArray[np.intp]:
    if len(values) <= SHORTLIST:
        return np.arange(len(values))
    return np.argpartition(-values, SHORTLIST)[:SHORTLIST]
