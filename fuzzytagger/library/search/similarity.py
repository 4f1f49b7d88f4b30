"""Ranking photos by their likeness to a description or to another photo."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.errors import PhotoError, TaggerError
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.library.models import Models
from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.vision.interface import Executor, TextEmbedding
from fuzzytagger.vision.regions import unit


class Likeness:
    """`among` holds the ids of the photos to search, or is None for the whole library."""

    def __init__(self, index: Index, models: Models, executor: Callable[[], Executor]) -> None:
        self._index, self._models, self._executor = index, models, executor

    def can_describe(self) -> bool:
        """Whether the model in use has a text encoder."""
        return isinstance(self._models.untrained().features, TextEmbedding)

    def described(self, phrase: str, among: Collection[int] | None) -> dict[int, float]:
        """By id, the photos that a phrase fits, each with a degree above 0 and at most 1."""
        model = self._models.untrained()
        if not isinstance(model.features, TextEmbedding):
            raise TaggerError(f'Searching by description needs model = "default", not "{model.name}".')
        rivals = text_vectors([blob.text for blob in self._models.vocabulary.blobs], model.features)
        centres = np.concatenate([model.features.embed([phrase]), rivals])
        degrees: dict[str, float] = {}
        for keys, wholes in Vectors.open(self._index, model.features.version).wholes():
            weights = np.exp(50 * unit(wholes) @ centres.T)
            degrees |= zip(keys, (weights[:, 0] / weights.sum(axis=1)).tolist(), strict=True)
        return {id: degrees[key] for id, key in self._keys(among) if degrees.get(key, 0) > 0.02}

    def ranked(
        self, description: str | None, example: Path | None, among: Collection[int] | None, limit: int | None
    ) -> tuple[list[int], int]:
        """At most `limit` ids, best first and without the example itself, and how many there were in all."""
        keys = dict(self._keys(among))
        similarity = Similarity(self._index, self._models, self._executor, description, example)
        ids = similarity.rank(list(keys), list(keys.values()))
        return ids[:limit], len(ids)

    def _keys(self, among: Collection[int] | None) -> list[tuple[int, str]]:
        return self._index.find.keys_of(self._index.find.findable() if among is None else among)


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
