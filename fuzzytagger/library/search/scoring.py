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

SHORTLIST = 1000  # the best photos by their summaries, which are scored again from their regions


class Scores(NamedTuple):
    ids: NDArray[np.intp]  # of vectors, not of photos
    scores: Floats


def by_vector(
    features: FeatureSet, vectors: Vectors, target: Floats, only: NDArray[np.intp] | None
) -> Scores:
    """The cosines of whole photos."""
    summaries = summaries_for(features, vectors)
    table = SummaryTable(vectors, summaries)
    return Scores(*table.scan(lambda rows: summaries.whole_cosines(rows, target[None])[0], only))


def by_description(vectors: Vectors, description: Description, only: NDArray[np.intp] | None) -> Scores:
    """The fits, which are above 0 for the photos that pass the cut-off."""
    summaries = RegionSummaries(vectors.form)

    def fits_and_rivalry(rows: NDArray[np.void]) -> Floats:
        fits = description.fits(summaries.region_cosines(rows, description.texts), rows["rivalry"].T)
        return np.column_stack([fits, rows["rivalry"]])

    ids, measures = SummaryTable(vectors, summaries).scan(fits_and_rivalry, only)
    fits, rivalry = measures[:, 0].copy(), measures[:, 1:]
    best = np.sort(np.argpartition(-fits, SHORTLIST)[:SHORTLIST]) if len(ids) > SHORTLIST else range(len(ids))
    rows = dict(zip(vectors.keys_of(ids[best].tolist()).values(), best, strict=True))
    stored = vectors.read(list(rows))
    if sound := [rows[key] for key in stored.keys]:
        fits[sound] = description.fits((unit(stored.vectors) @ description.texts.T).T, rivalry[sound].T)
    return Scores(ids, fits)
