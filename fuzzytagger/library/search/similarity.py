"""Ranking photos by their likeness to a description or to another photo."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.errors import PhotoError, TaggerError
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.library.models import Models
from fuzzytagger.vision.interface import Executor, TextEmbedding
from fuzzytagger.vision.regions import unit


@dataclass(frozen=True)
class Similarity:
    index: Index
    models: Models
    executor: Callable[[], Executor]
    description: str | None
    example: Path | None

    def rank(self, ids: list[int], keys: list[str]) -> list[int]:
        """The ids, best first, by the cosine of their whole photos' vectors, without the example itself."""
        model = self.models.predictor().model if self.description else self.models.untrained()
        vectors = Vectors.open(self.index, model.features.version)
        targets, example = [], self.index.get(self.example) if self.example else None
        if self.description:
            if not isinstance(model.features, TextEmbedding):
                raise TaggerError(f'Searching by description needs model = "default", not "{model.name}".')
            targets.append(model.features.embed([self.description])[0])
        if self.example:
            targets.append(self._vector_of(self.example, example, vectors))

        slots = {key: slot for slot, key in enumerate(keys)}  # copies of a photo share one
        cosines = np.full((len(keys) + 1, len(targets)), np.nan, np.float32)  # the last is for all others
        for batch, wholes in vectors.wholes():
            cosines[[slots.get(key, -1) for key in batch]] = unit(wholes) @ np.transpose(targets)
        scores = cosines[[slots[key] for key in keys]]
        described = ~np.isnan(scores[:, 0])
        if not described.any():
            return []
        found, scores = np.array(ids)[described], scores[described]
        # A text's cosines vary far less than a photo's, so each counts by its own spread.
        order = np.argsort(-(scores / (scores.std(axis=0) + 1e-9)).sum(axis=1), kind="stable")
        return [id for id in found[order].tolist() if not example or id != example.id]

    def _vector_of(self, path: Path, entry: Entry | None, vectors: Vectors) -> NDArray[np.float32]:
        if entry and entry.state != "deleted" and (stored := vectors.read([entry.key])).keys:
            return unit(stored.vectors[0, 0])
        if not path.is_file():
            raise PhotoError(path, "there is no such photo")
        return unit(self.executor().submit(path).result().vectors[0])
