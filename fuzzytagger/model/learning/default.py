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
from fuzzytagger.model.learning.learned import Evidence, Learned, TrainedModel
from fuzzytagger.model.learning.terms import TERMS
from fuzzytagger.model.seen import seen
from fuzzytagger.model.verdict import Verdict
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import Regions, View

if TYPE_CHECKING:
    from PIL.Image import Image

    from fuzzytagger.vision.siglip.features import Siglip

FORMAT = 2  # of the state; it changes with the meaning of any term
PARTS = ("day one", *TERMS, "mistakes", "far")
BATCH = 256


class DefaultModel:
    """`using` are the parts that a training may use. Only a measurement of their worth leaves any out."""

    name, needed = "default", NEEDED

    def __init__(self, vocabulary: Vocabulary, features: Siglip, using: Collection[str] = PARTS) -> None:
        self.vocabulary, self.features, self.using = vocabulary, features, using
        self.verdicts: dict[str, Verdict] = {}  # on each of the owner's words
        self.trained: TrainedModel | None = None

    @classmethod
    def over(cls, words: Sequence[str], features: Siglip, using: Collection[str] = PARTS) -> DefaultModel:
        """A model of a data set's flat words."""
        return cls(Vocabulary.flat(words), features, using)

    @cached_property
    def day_one(self) -> DayOne:
        return DayOne(self.vocabulary, self.features)

    @property
    def words(self) -> Sequence[str]:
        return (self.trained or self.day_one).words

    def fit(self, examples: Examples) -> None:
        from fuzzytagger.model.learning.training import train  # it needs SciPy, which tagging does not

        self.trained, self.verdicts = train(examples, self.day_one, self.using)

    def degrees(self, regions: Regions) -> Floats:
        trained = self.trained
        return (
            _in_batches(trained, trained.degrees, regions) if trained else self.day_one.confidences(regions)
        )

    def scores(self, regions: Regions) -> Floats:
        trained = self.trained
        return _in_batches(trained, trained.scores, regions) if trained else self.day_one.scores(regions)

    def explain(self, regions: Regions, word: str) -> list[Reason]:
        from fuzzytagger.model.learning.reasons import reasons

        photo = Regions.stack([regions]) if regions.vectors.ndim == 2 else regions
        found, verdict = seen(self.day_one, photo, word), self.verdicts.get(word)
        if verdict and not verdict.used and word not in self.vocabulary:
            return [Reason("training", f"it was not learned: {verdict.value}", -1)]
        return reasons(self.trained, photo, word, found) if self.trained and word in self.words else found

    def survey(self, image: Image) -> list[View]:
        return self.features.survey(image)

    def outline(self, views: list[View], word: str) -> NDArray[np.bool_] | None:
        from fuzzytagger.model.outline import outline  # it needs SciPy, which tagging does not

        return outline(self.day_one, views, word) if word in self.vocabulary else None

    def state(self) -> dict[str, NDArray[Any]]:
        if not self.verdicts:
            return {}
        verdicts = np.array(sorted((word, verdict.name) for word, verdict in self.verdicts.items()), str)
        state = {"format": np.array(FORMAT), "verdicts": verdicts}
        if self.trained:
            for name, part in zip(
                ("learned", *TERMS), (self.trained.learned, *self.trained.terms), strict=True
            ):
                state |= flatten(part, f"{name}.")
        return state

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        if state and state["format"] != FORMAT:
            raise TaggerError(
                "Another version of fuzzytagger trained the model; `tagger retrain` makes a new one."
            )
        self.verdicts = {word: Verdict[name] for word, name in state["verdicts"].tolist()} if state else {}
        self.trained = None
        if "learned.words" in state:
            terms = [unflatten(kind, state, f"{name}.") for name, kind in TERMS.items()]
            self.trained = TrainedModel(self.day_one, unflatten(Learned, state, "learned."), terms)


def _in_batches(trained: TrainedModel, result: Callable[[Evidence], Floats], regions: Regions) -> Floats:
    table = np.empty((len(regions), len(trained.words)), np.float32)
    for start in range(0, len(regions), BATCH):
        table[start : start + BATCH] = result(trained.evidence(regions[start : start + BATCH]))
    return table
