"""Ranking photos by their likeness to a description or to another photo."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.errors import PhotoError, TaggerError
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.vision.regions import unit

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library


def by_likeness(
    library: Library, ids: list[int], keys: list[str], like: str | None, similar: Path | None
) -> list[int]:
    """The ids, best first, by the cosine of their whole photos' vectors. The example itself is left out."""
    features = library.predictor().model.features if like else library.new_model().features
    vectors = Vectors.open(library.index, features.version)
    targets, example = [], library.index.get(similar) if similar else None
    if like:
        if not hasattr(features, "embed"):
            raise TaggerError(
                f'Searching by description needs model = "default", not "{library.settings.model}".'
            )
        targets.append(features.embed([like])[0])
    if example and example.state != "deleted" and example.key in vectors:
        targets.append(unit(vectors.read([example.key])[0][0, 0]))
    elif similar:
        targets.append(_vector_of(library, similar))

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


def _vector_of(library: Library, path: Path) -> NDArray[np.float32]:
    if not path.is_file():
        raise PhotoError(path, "there is no such photo")
    return unit(library.pool.submit(path).result().vectors[0])
