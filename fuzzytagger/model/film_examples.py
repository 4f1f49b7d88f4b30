"""Which frame of a film the owner means, when they give the film a word or take one from it.

Each such word goes to one frame. So a film counts once, and its other scenes are no evidence either way.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.films import frame_degrees
from fuzzytagger.model.interface import Examples, KeywordModel
from fuzzytagger.model.learning.space import NEAR_DUPLICATE
from fuzzytagger.vision.regions import Regions

SEEN = 0.5  # the degree from which the untrained model's best frame is taken
MAX_COMPARED = 50  # of a word's other examples

Item = TypeVar("Item")
Words = frozenset[str]


def with_frames_for_films(examples: Examples, untrained: KeywordModel) -> Examples:
    """Each film is replaced by the frames that its words are about, or by its cover if it has none."""
    photos = examples.regions
    if not photos.films:
        return examples
    chooser = _Chooser(examples, untrained)
    rows, pictures, meant = list[int](), list[Regions](), list[Words | None]()
    for row in range(len(photos)):
        for picture, words in chooser.frames(row) if row in photos.films else [(photos[row], None)]:
            rows.append(row)
            pictures.append(picture)
            meant.append(words)

    def repeated(items: Sequence[Item]) -> list[Item]:
        return [items[row] for row in rows] if items else []

    def divided(sets: Sequence[Words]) -> list[Words]:
        pairs = zip(repeated(sets), meant, strict=False)
        return [words if own is None else words & own for words, own in pairs]

    return Examples(
        Regions.stack(pictures),
        divided(examples.positive),
        divided(examples.negative),
        divided(examples.taught),
        repeated(examples.days),
        repeated(examples.folders),
        repeated(examples.keys),
        examples.library_size,
    )


class _Chooser:
    def __init__(self, examples: Examples, untrained: KeywordModel) -> None:
        self._examples, self._model = examples, untrained
        self._columns = {word: column for column, word in enumerate(untrained.words)}
        self._wholes = cache(lambda row: examples.regions[row].wholes)
        self._having: dict[str, list[int]] = defaultdict(list)
        for row, words in enumerate(examples.positive):
            for word in words:
                self._having[word].append(row)

    def frames(self, row: int) -> list[tuple[Regions, Words]]:
        """A film's chosen frames, each with its words. Words of one scene share a frame."""
        examples, frames, wholes = self._examples, self._examples.regions.films[row], self._wholes(row)
        words = examples.positive[row] | (examples.negative[row] if examples.negative else frozenset())
        known = {word: self._columns[word] for word in words if word in self._columns}
        degrees = frame_degrees(self._model, frames) if known else np.zeros((len(frames), 0), np.float32)
        chosen: dict[int, set[str]] = {}
        for word in sorted(words):
            best = self._best_frame(row, word, degrees[:, known[word]] if word in known else None)
            scene = next((other for other in chosen if wholes[other] @ wholes[best] > NEAR_DUPLICATE), best)
            chosen.setdefault(scene, set()).add(word)
        return [(frames[number].regions, frozenset(own)) for number, own in (chosen or {0: set()}).items()]

    def _best_frame(self, row: int, word: str, degrees: NDArray[np.float32] | None) -> int:
        """Where the word is seen; else most like its other examples; else most typical of the film."""
        others = [other for other in self._having[word][: MAX_COMPARED + 1] if other != row]
        if degrees is not None and (degrees.max() >= SEEN or not others):
            return int(degrees.argmax())
        wholes = self._wholes(row)
        if not others:
            return int((wholes @ wholes.sum(axis=0)).argmax())
        return int(
            np.sum([(wholes @ self._wholes(other).T).max(axis=1) for other in others], axis=0).argmax()
        )
