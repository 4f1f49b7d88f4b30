"""Training a model on a data set's `train` rows, and scoring it on the `test` rows."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.errors import TaggerError
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.model import metrics
from fuzzytagger.model.evaluation.dataset import Dataset
from fuzzytagger.model.interface import Examples, KeywordModel
from fuzzytagger.model.metrics import Accuracy, WordAccuracy
from fuzzytagger.model.papers.far import Far
from fuzzytagger.vision.regions import Regions

BEST = 49  # as many words as the first model on Corel5k recalled; papers have reported on 49 since


@dataclass(frozen=True)
class Figures:
    per_word: WordAccuracy
    best_49: WordAccuracy
    per_image: Accuracy

    @classmethod
    def of(cls, given: NDArray[np.bool_], truth: NDArray[np.bool_]) -> "Figures":
        return cls(
            metrics.per_word(given, truth),
            metrics.per_word(given, truth, BEST),
            metrics.per_image(given, truth),
        )


@dataclass(frozen=True)
class Result:
    model: str
    features: str
    train: int
    test: int
    figures: Figures  # of five words a photo
    map: float  # of a search for each word
    constant_guess: Figures  # of the five commonest training words, for every photo
    words: Mapping[str, Accuracy]  # each word of the test photos, the commonest first
    rules: tuple[int, int] | None = None  # before and after pruning
    three_to_five: Figures | None = None  # FAR's own number of words

    def as_json(self) -> dict[str, Any]:
        found = asdict(self)
        found["rules"] = self.rules and dict(zip(("before", "after"), self.rules, strict=True))
        return {**found.pop("figures"), **{name: value for name, value in found.items() if value is not None}}


def trial(
    dataset: Dataset, regions: Mapping[Path, Regions], model: KeywordModel, train: bool = True
) -> Result:
    """Fit the model, unless `train` is off, and score it. Photos without regions are left out."""
    dataset = replace(dataset, rows=[row for row in dataset.rows if row.path in regions])
    training = [row for row in dataset.rows if row.train]
    testing = [row for row in dataset.rows if not row.train]
    if train:
        if not any(row.keywords for row in training):
            raise TaggerError(f"{dataset.labels}: no train photo has a keyword, so {model.name} can't learn")
        model.fit(
            Examples(
                Regions.stack([regions[row.path] for row in training]), [row.keywords for row in training]
            )
        )

    words, photos = dataset.words, Regions.stack([regions[row.path] for row in testing])
    truth = np.array([[word in row.keywords for word in words] for row in testing])
    scores = _aligned(model.scores(photos), model.words, words, -np.inf)
    given = _five_words(scores)
    counts = np.array([sum(word in row.keywords for row in training) for word in words])
    precision, recall = metrics.precision_recall(given, truth)
    commonest = np.argsort(-truth.sum(axis=0), kind="stable")[: truth.any(axis=0).sum()]
    result = Result(
        model=model.name if train else "untrained",
        features=model.features.name,
        train=len(training) if train else 0,
        test=len(testing),
        figures=Figures.of(given, truth),
        map=metrics.mean_average_precision(scores, truth),
        constant_guess=Figures.of(_five_words(np.broadcast_to(counts, truth.shape)), truth),
        words={words[w]: Accuracy.of(precision[w], recall[w]) for w in commonest},
    )
    if isinstance(model, Far):
        own = Figures.of(_aligned(model.annotate(photos), model.words, words, False), truth)
        return replace(result, rules=model.rule_counts, three_to_five=own)
    return result


def _five_words(scores: NDArray[Any]) -> NDArray[np.bool_]:
    """Fewer where the model has nothing to say for five, as when no rule fires."""
    given: NDArray[np.bool_] = metrics.top_words(scores) & np.isfinite(scores) & (scores != 0)
    return given


def _aligned(table: NDArray[Any], known: Sequence[str], words: Sequence[str], unknown: float) -> NDArray[Any]:
    """A model's columns in the order of the data set's words."""
    column = {identity(word): number for number, word in enumerate(known)}
    padded = np.column_stack([table, np.full(len(table), unknown, table.dtype)])
    return padded[:, [column.get(word, -1) for word in words]]
