"""The default model: day one's words, and what the owner's examples add to them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fuzzytagger.model.interface import Examples, Reason

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from fuzzytagger.model.day_one import DayOne
    from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
    from fuzzytagger.vision.regions import Regions
    from fuzzytagger.vision.siglip.features import Siglip


class DefaultModel:
    name = "default"

    def __init__(self, vocabulary: Vocabulary, features: Siglip) -> None:
        self.vocabulary = vocabulary
        self.features = features

    @classmethod
    def over(cls, words: Sequence[str], features: Siglip) -> DefaultModel:
        """A model of a data set's flat words."""
        from fuzzytagger.model.day_one import DayOne

        model = cls.__new__(cls)
        model.features, model.day_one = features, DayOne.over(words, features)
        return model

    @cached_property
    def day_one(self) -> DayOne:
        from fuzzytagger.model.day_one import DayOne

        return DayOne(self.vocabulary, self.features)

    @property
    def words(self) -> Sequence[str]:
        return self.day_one.words

    def fit(self, examples: Examples) -> None:
        pass

    def degrees(self, regions: Regions) -> NDArray[np.float32]:
        return self.day_one.degrees(regions)

    def scores(self, regions: Regions) -> NDArray[np.float32]:
        return self.day_one.scores(regions)

    def explain(self, regions: Regions, word: str) -> list[Reason]:
        return []

    def state(self) -> dict[str, NDArray[Any]]:
        return {}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        pass
