"""The fuzzy statements about a photo that FAR's rules are made of.

Each kind gives memberships (N, views, attributes, levels). A rule's terms all come from one view.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.fuzzy.partitions import LEVELS, even_peaks, fuzzify
from fuzzytagger.fuzzy.relevance import softmax
from fuzzytagger.vision.interface import FeatureSet, NamedFeatures, TextEmbedding
from fuzzytagger.vision.regions import Regions, unit

if TYPE_CHECKING:
    from fuzzytagger.model.papers.model import State

SHARPNESS = 60  # of the softmax over cosines: close to equation 7 of the FCMRM paper with m = 1.02
ABSENT = 1e-3  # a membership in a word's blob at the foot of the partition


@dataclass(frozen=True)
class DescriptorTerms:
    """Such as "green is high". One view is the whole photo; in the other its regions vote by their areas."""

    features: FeatureSet

    def fit(self, regions: Regions, words: Sequence[str], k: int) -> State:
        values = _root(regions.vectors[regions.vectors.any(axis=-1)])
        low, high = np.quantile(values, [0.01, 0.99], axis=0)
        return {"peaks": even_peaks(low, high, k)}

    def memberships(self, regions: Regions, state: State) -> NDArray[np.float32]:
        each = fuzzify(_root(regions.vectors), state["peaks"])
        return np.stack([each[:, 0], np.einsum("nr,nrak->nak", _areas(regions), each)], axis=1)

    def names(self, state: State) -> list[str]:
        count, k = state["peaks"].shape
        numbered = [f"feature {number}" for number in range(count)]
        attributes = self.features.attributes if isinstance(self.features, NamedFeatures) else numbered
        return [
            f"{a} is {level}{view}" for view in ("", " by region") for a in attributes for level in LEVELS[k]
        ]

    def region(self, photo: Regions, state: State, terms: NDArray[Any]) -> int:
        """Where in a batch of one photo these terms are most true."""
        each = fuzzify(_root(photo.vectors[0]), state["peaks"]).reshape(photo.vectors.shape[1], -1)
        if terms[0] < each.shape[1]:
            return 0
        return int((_areas(photo)[0] * each[:, terms - each.shape[1]].sum(axis=1)).argmax())


@dataclass(frozen=True)
class WordTerms:
    """Such as "likeness to horse is high", from memberships in blobs that are the words' text vectors.

    The lowest third of the levels is left out, so that rules speak only of what is there.
    """

    features: TextEmbedding

    def fit(self, regions: Regions, words: Sequence[str], k: int) -> State:
        from fuzzytagger.model.vocabulary.vectors import text_vectors

        peaks = even_peaks(np.full(len(words), np.log(ABSENT)), np.zeros(len(words)), k)
        return {"peaks": peaks, "blobs": text_vectors(words, self.features)}

    def memberships(self, regions: Regions, state: State) -> NDArray[np.float32]:
        each = self._in_blobs(regions, state)
        likeness = np.log(np.maximum((each[:, 0] + each.max(axis=1)) / 2, ABSENT))
        return fuzzify(likeness, state["peaks"])[:, None, :, state["peaks"].shape[1] // 3 :]

    def names(self, state: State) -> list[str]:
        k = state["peaks"].shape[1]
        return [f"likeness to {word} is {level}" for word in state["words"] for level in LEVELS[k][k // 3 :]]

    def region(self, photo: Regions, state: State, terms: NDArray[Any]) -> int:
        k = state["peaks"].shape[1]
        return int(self._in_blobs(photo, state)[0][:, terms // (k - k // 3)].sum(axis=1).argmax())

    def _in_blobs(self, regions: Regions, state: State) -> NDArray[np.float32]:
        cosines = np.tensordot(unit(regions.vectors), state["blobs"].T, axes=1)
        found: NDArray[np.float32] = softmax(SHARPNESS * cosines) * regions.vectors.any(
            axis=-1, keepdims=True
        )
        return found


def _root(values: NDArray[Any]) -> NDArray[np.float32]:
    """Shares and energies crowd near zero. Their square roots fill the partition more evenly."""
    values = values.astype(np.float32)
    root: NDArray[np.float32] = np.sign(values) * np.sqrt(np.abs(values))
    return root


def _areas(regions: Regions) -> NDArray[np.float32]:
    """Each region's share (N, R) of what the regions cover."""
    numbers = np.arange(regions.vectors.shape[1])
    cells = (regions.layout.reshape(len(regions), 1, -1) == numbers[:, None]).sum(axis=-1) * (numbers > 0)
    return np.asarray(cells / np.maximum(cells.sum(axis=1, keepdims=True), 1), np.float32)
