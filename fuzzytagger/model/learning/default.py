"""The default model: day one's words, and what the owner's examples add to them and take from them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.errors import TaggerError
from fuzzytagger.model.day_one import NEEDED, DayOne
from fuzzytagger.model.interface import Examples, Reason
from fuzzytagger.model.learning.arrays import Floats, flatten, unflatten
from fuzzytagger.model.learning.blend import TERMS
from fuzzytagger.model.learning.learned import Learned, Opinion, Tutored
from fuzzytagger.model.odds import logit, sigmoid
from fuzzytagger.model.verdict import Verdict
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    from PIL.Image import Image

    from fuzzytagger.vision.regions import Regions, View
    from fuzzytagger.vision.siglip.features import Siglip

FORMAT = 2  # of the state; it changes with the meaning of any term
BATCH = 256


class DefaultModel:
    """`terms` are those that the blend may use. Only a measurement of their worth leaves any out."""

    name, needed = "default", NEEDED

    def __init__(self, vocabulary: Vocabulary, features: Siglip, terms: Collection[str] = TERMS) -> None:
        self.vocabulary, self.features, self.terms = vocabulary, features, terms
        self.verdicts: dict[str, Verdict] = {}  # on each of the owner's words
        self.tutored: Tutored | None = None

    @classmethod
    def over(cls, words: Sequence[str], features: Siglip, terms: Collection[str] = TERMS) -> DefaultModel:
        """A model of a data set's flat words."""
        return cls(Vocabulary.flat(words), features, terms)

    @cached_property
    def day_one(self) -> DayOne:
        return DayOne(self.vocabulary, self.features)

    @property
    def words(self) -> Sequence[str]:
        return (self.tutored or self.day_one).words

    def fit(self, examples: Examples) -> None:
        from fuzzytagger.model.learning.training import train  # it needs SciPy, which tagging does not

        learned, self.verdicts = train(examples, self.day_one, self.terms)
        self.tutored = Tutored(self.day_one, learned) if learned else None

    def degrees(self, regions: Regions) -> Floats:
        if not (tutored := self.tutored):
            return self.day_one.confidences(regions)
        degrees = _in_batches(tutored, tutored.degrees, regions)
        return sigmoid(logit(degrees) + logit(NEEDED)) * (degrees > 0)

    def scores(self, regions: Regions) -> Floats:
        tutored = self.tutored
        return _in_batches(tutored, tutored.scores, regions) if tutored else self.day_one.scores(regions)

    def explain(self, regions: Regions, word: str) -> list[Reason]:
        from fuzzytagger.model.learning.reasons import reasons

        return reasons(self.day_one, self.tutored, regions, word, self.verdicts.get(word))

    def survey(self, image: Image) -> list[View]:
        return self.features.survey(image)

    def outline(self, views: list[View], word: str) -> NDArray[np.bool_] | None:
        from fuzzytagger.model.outline import outline  # it needs SciPy, which tagging does not

        return outline(self.day_one, views, word) if word in self.vocabulary else None

    def state(self) -> dict[str, NDArray[Any]]:
        if not self.verdicts:
            return {}
        verdicts = np.array(sorted((word, verdict.name) for word, verdict in self.verdicts.items()), str)
        learned = flatten(self.tutored.learned) if self.tutored else {}
        return {"format": np.array(FORMAT), "verdicts": verdicts, **learned}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        if state and state["format"] != FORMAT:
            raise TaggerError(
                "Another version of fuzzytagger trained the model; `tagger retrain` makes a new one."
            )
        self.verdicts = {word: Verdict[name] for word, name in state["verdicts"].tolist()} if state else {}
        self.tutored = Tutored(self.day_one, unflatten(Learned, state)) if "words" in state else None


def _in_batches(tutored: Tutored, result: Callable[[Opinion], Floats], regions: Regions) -> Floats:
    table = np.empty((len(regions), len(tutored.words)), np.float32)
    for start in range(0, len(regions), BATCH):
        table[start : start + BATCH] = result(tutored.opinion(regions[start : start + BATCH]))
    return table
