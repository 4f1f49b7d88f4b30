"""Finding photos by their likeness to a description or to another photo."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.errors import PhotoError, TaggerError
from fuzzytagger.index import keyed
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.index.vectors import Vectors, entry_key
from fuzzytagger.library.models import Models
from fuzzytagger.library.search.scoring import Scores, by_description, by_vector
from fuzzytagger.library.search.wording import wordings
from fuzzytagger.model.description import Description
from fuzzytagger.model.odds import sigmoid
from fuzzytagger.vision.interface import Executor, FeatureSet, TextEmbedding
from fuzzytagger.vision.regions import unit
from fuzzytagger.vision.siglip.features import Siglip

FEW_PHOTOS = 20_000  # with more to search among, it is quicker to score all and pass over the others


class Likeness:
    """`among` holds the ids of the photos to search, or is None for the whole library."""

    def __init__(self, index: Index, models: Models, executor: Callable[[], Executor]) -> None:
        self._index, self._models, self._executor = index, models, executor

    def can_describe(self) -> bool:
        """Whether `described` works. Its cut-off is known only for the default model's text encoder."""
        return isinstance(self._features, Siglip)

    def described(self, phrase: str, among: Collection[int] | None) -> dict[int, float]:
        """By id, the photos that pass the cut-off, each with a degree above 0 and at most 1."""
        if not isinstance(features := self._features, Siglip):
            raise self._refusal()
        with self._vectors() as vectors:
            if not vectors.last_id() or (among is not None and not among):
                return {}
            if (description := self._description(phrase, features)).is_nonsense:
                return {}
            ids, scores = by_description(vectors, description, self._only(vectors, among), cut_off=True)
            order = np.argsort(-scores)
            return dict(self._photos(vectors, Scores(ids[order], sigmoid(scores[order])), among))

    def ranked(
        self, description: str | None, example: Path | None, among: Collection[int] | None, limit: int | None
    ) -> tuple[list[int], int]:
        """At most `limit` ids, best first and without the example itself, and how many there were in all."""
        features, entry = self._features, self._index.get(example) if example else None
        if description and not isinstance(features, TextEmbedding):
            raise self._refusal()
        with self._vectors() as vectors:
            targets = [self._vectors_of(example, entry, vectors)] if example else []
            if not vectors.last_id():
                return [], 0
            only, found = self._only(vectors, among), []
            if description and isinstance(features, Siglip):
                phrase = self._description(description, features)
                found.append(by_description(vectors, phrase, only, cut_off=False))
            elif description and isinstance(features, TextEmbedding):
                targets.append(features.embed([description]))
            found += [by_vector(features, vectors, target, only) for target in targets]
            photos = self._photos(vectors, _best_first(found), among)
            ids = list(islice((id for id, _ in photos if not entry or id != entry.id), limit))
        return ids, self._count(among, entry) if len(ids) == limit else len(ids)

    @property
    def _features(self) -> FeatureSet:
        return self._models.features()

    def _description(self, phrase: str, features: Siglip) -> Description:
        filler = {word for wording in wordings(self._models.language) for word in wording.filler}
        return Description(phrase, self._models.vocabulary, features, filler)

    def _refusal(self) -> TaggerError:
        name = self._models.untrained().name
        return TaggerError(f'Searching by description needs model = "default", not "{name}".')

    @contextmanager
    def _vectors(self) -> Iterator[Vectors]:
        """An id may pass to another photo's vectors at any time, so a search keeps to one state of them."""
        with closing(Vectors.open(self._index, self._features.version)) as vectors, vectors.snapshot():
            yield vectors

    def _vectors_of(self, path: Path, entry: Entry | None, vectors: Vectors) -> NDArray[np.float32]:
        if entry and entry.state != "deleted":
            frames = vectors.frames_of([entry.key]).get(entry.key)
            if (stored := vectors.read(list(frames or [entry.key]))).keys:
                return unit(stored.vectors[:, 0])
        if not path.is_file():
            raise PhotoError(path, "there is no such photo")
        return self._executor().submit(path).result().wholes

    def _only(self, vectors: Vectors, among: Collection[int] | None) -> NDArray[np.intp] | None:
        """The ids of the vectors to score, or None for all."""
        if among is None or len(among) > FEW_PHOTOS:
            return None
        return np.array(vectors.ids_of([key for _, key in self._index.find.keys_of(among)]), np.intp)

    def _photos(
        self, vectors: Vectors, found: Scores, among: Collection[int] | None
    ) -> Iterator[tuple[int, float]]:
        """Each findable photo's id and score, in the same order. They are looked up as they are asked for.

        The best must come first, since a film has the score of the first of its frames.
        """
        wanted, seen = None if among is None else set(among), set[str]()
        for start in range(0, len(found.ids), keyed.BATCH):
            ids, scores = (each[start : start + keyed.BATCH].tolist() for each in found)
            by_key: dict[str, float] = {}
            for key, score in zip(map(entry_key, vectors.keys_of(ids).values()), scores, strict=True):
                if key not in seen:
                    seen.add(key)
                    by_key[key] = score
            for id, key in keyed.findable_with(self._index.cache, list(by_key)):
                if wanted is None or id in wanted:
                    yield id, by_key[key]

    def _count(self, among: Collection[int] | None, example: Entry | None) -> int:
        """It counts any photos that still lack vectors too, as telling them apart would take too long."""
        if among is not None:
            return len(among) - bool(example and example.id in among)
        is_counted = bool(example and example.key and example.state != "deleted")
        return keyed.count_findable(self._index.cache) - is_counted


def _best_first(found: list[Scores]) -> Scores:
    """A description's scores vary far more than an example's, so each counts by its own spread."""
    ids = found[0].ids
    scores = np.sum([each.scores / (each.scores.std() + 1e-9) for each in found], axis=0) if len(ids) else ids
    order = np.argsort(-scores)
    return Scores(ids[order], scores[order].astype(np.float32))
