"""What the papers' models share: learning from examples, and turning scores into degrees."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.interface import Examples, Reason
from fuzzytagger.model.metrics import top_words
from fuzzytagger.model.papers.thresholds import folds, thresholds
from fuzzytagger.model.verdict import Verdict
from fuzzytagger.storage import check_format
from fuzzytagger.vision.interface import FeatureSet
from fuzzytagger.vision.regions import Regions

State = dict[str, NDArray[Any]]

FORMAT = 1
ENOUGH = 5  # examples; a word with fewer may have failed for that alone
BATCH = 1024  # photos whose memberships are held at a time
MOST = 5  # keywords a photo, in both papers
CROWDED_OUT = 0.25  # the most degree that a word outside a photo's best five can have


class PaperModel(ABC):
    """A `KeywordModel` in three steps: a code for regions, what goes with each word, and scores."""

    name: str
    features: FeatureSet
    settings: Any  # a frozen dataclass, of another type in each model

    def __init__(self) -> None:
        self.restore({})

    @property
    def words(self) -> Sequence[str]:
        return self._words

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """What `retrain` tells the owner about each word."""
        return {word: self._verdict(column) for column, word in enumerate(self.words)}

    def tunable_settings(self) -> dict[str, object]:
        return asdict(self.settings)

    def tune(self, name: str, value: object) -> None:
        self.settings = replace(self.settings, **{name: value})

    def fit(self, examples: Examples) -> None:
        self.restore({})
        words = sorted({word for positive in examples.positive for word in positive})
        if not words or not examples.regions.vectors.any():
            return
        truth = np.array([[word in positive for word in words] for positive in examples.positive])
        keys = np.array(examples.keys or [""] * len(truth))
        about = {"format": np.array(FORMAT), "words": np.array(words), "examples": truth.sum(axis=0)}
        self.restore({**about, "keys": keys, **self._fit_code(examples.regions, words)})
        codes = np.concatenate([self._encode(batch) for batch in _batches(examples.regions)])

        held_out, fold = np.zeros(truth.shape, np.float32), folds(examples)
        for out in (fold == number for number in np.unique(fold)):
            if truth[~out].any():
                held_out[out] = self._score(self._associate(codes[~out], truth[~out]), codes[out])
        self._state |= self._associate(codes, truth)
        self._state["thresholds"] = thresholds(held_out, examples, words)

    def scores(self, regions: Regions) -> NDArray[np.float32]:
        if not self._state or not len(regions):
            return np.zeros((len(regions), len(self.words)), np.float32)
        return np.concatenate([self._score(self._state, self._encode(batch)) for batch in _batches(regions)])

    def degrees(self, regions: Regions) -> NDArray[np.float32]:
        scores = self.scores(regions)
        degrees = scores / (scores + self._state.get("thresholds", 1))
        return np.where(top_words(degrees, MOST), degrees, np.minimum(degrees, CROWDED_OUT))

    def explain(self, regions: Regions, word: str) -> list[Reason]:
        if word not in self.words:
            return []
        column = self.words.index(word)
        if not (verdict := self._verdict(column)).used:
            return [Reason("examples", verdict.value)]
        photo = Regions.stack([regions]) if regions.vectors.ndim == 2 else regions
        return sorted(self._reasons(photo, column), key=lambda reason: -abs(reason.weight))

    def state(self) -> State:
        return dict(self._state)

    def restore(self, state: State) -> None:
        if state:
            check_format(Path(self.name), int(state["format"]), FORMAT)
        self._state = dict(state)
        self._words: list[str] = state["words"].tolist() if state else []

    def _verdict(self, column: int) -> Verdict:
        if np.isfinite(self._state["thresholds"][column]):
            return Verdict.LEARNED
        return Verdict.TOO_FEW if self._state["examples"][column] < ENOUGH else Verdict.NO_BETTER

    @abstractmethod
    def _fit_code(self, regions: Regions, words: Sequence[str]) -> State:
        """What `_encode` needs: blobs or partitions. It sees no photo's keywords."""

    @abstractmethod
    def _encode(self, regions: Regions) -> NDArray[np.float32]:
        """Each photo's fuzzy description."""

    @abstractmethod
    def _associate(self, codes: NDArray[np.float32], truth: NDArray[np.bool_]) -> State:
        """What `_score` needs, from photos' descriptions and words (N, W)."""

    @abstractmethod
    def _score(self, learned: State, codes: NDArray[np.float32]) -> NDArray[np.float32]:
        """(N, W), never below zero."""

    @abstractmethod
    def _reasons(self, photo: Regions, column: int) -> list[Reason]:
        """The main parts of a word's score for a batch of one photo."""


def _batches(regions: Regions) -> list[Regions]:
    return [regions[first : first + BATCH] for first in range(0, len(regions), BATCH)]
