"""The table of summaries that suits a feature set."""

from collections.abc import Sequence

from fuzzytagger.index.summary_table import SummaryTable
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.model.summaries import RegionSummaries, WholeSummaries
from fuzzytagger.vision.interface import FeatureSet
from fuzzytagger.vision.siglip.features import Siglip


def summaries_for(features: FeatureSet, vectors: Vectors) -> WholeSummaries:
    """Some vectors must be stored, since they tell the form."""
    return (RegionSummaries if isinstance(features, Siglip) else WholeSummaries)(vectors.form)


def summarise(features: FeatureSet, vectors: Vectors, ids: Sequence[int]) -> None:
    """Add the summaries of vectors that were just stored."""
    if ids:
        SummaryTable(vectors, summaries_for(features, vectors)).add(ids)
