"""Keywords with no labelled photo.

Each line of the vocabulary is a blob, centred on its text vector. It also stands in as one training image,
which has that blob and that word, with the word's ancestors and companions. FCMRM's sum over the training
images then comes down to adding up the memberships of a photo's regions.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.interface import Reason
from fuzzytagger.model.vocabulary.priors import LEAD, prior, rivals, threshold
from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import Regions, unit

if TYPE_CHECKING:
    from fuzzytagger.vision.siglip.features import Siglip

Floats = NDArray[np.float32]

SHARPNESS = 70  # close to c-means' membership with a fuzzifier of 1.02
# Only what lies above this α-cut is passed on to other words. Otherwise the crumbs of 250 species would
# add up to `animal` in any region that resembles nothing.
CUT = 0.008
BATCH = 128  # photos whose memberships stay in the processor's cache


class DayOne:
    """Shapes: N photos, R regions, B blobs, W words."""

    def __init__(self, vocabulary: Vocabulary, features: Siglip) -> None:
        self.vocabulary = vocabulary
        self.features = features
        self.words = vocabulary.names
        self.blobs = [blob.name for blob in vocabulary.blobs]
        self._own = np.flatnonzero([not blob.hidden for blob in vocabulary.blobs])
        self._priors = np.log([prior(blob) for blob in vocabulary.blobs], dtype=np.float32)
        words = [vocabulary.blob(name) for name in self.words]
        self._thresholds = np.array([threshold(word) for word in words], np.float32)
        self._rivals = [np.array(group) for group in rivals(words)]

    @classmethod
    def over(cls, words: Sequence[str], features: Siglip) -> DayOne:
        """A model of a data set's flat words."""
        return cls(Vocabulary.flat(words), features)

    def memberships(self, regions: Regions) -> Floats:
        """(N, R, B). A region's memberships add up to 1, and to 0 if the photo lacks it."""
        vectors = unit(regions.vectors).reshape(-1, regions.vectors.shape[-1])
        weights: Floats = (SHARPNESS * vectors) @ self._centres
        weights += self._priors
        np.exp(weights, out=weights)
        weights *= vectors.any(1, keepdims=True) / weights.sum(1, keepdims=True)
        return weights.reshape(*regions.vectors.shape[:2], len(self.blobs))

    def scores(self, regions: Regions) -> Floats:
        """(N, W), from 0 to 1."""
        return self._in_batches(self.scores_from, regions)

    def degrees(self, regions: Regions) -> Floats:
        """(N, W), from 0 to 1. A word's odds are its score over its threshold, so it is given from 0.5 up."""
        return self._in_batches(self.degrees_from, regions)

    def scores_from(self, memberships: Floats, regions: Regions) -> Floats:
        """A geometric mean, so that what one region suggests needs some support from the whole photo."""
        views = _views(regions)
        support = (views @ memberships).take(self._own, axis=2)
        passed = views @ np.maximum(memberships - CUT, 0)
        columns, links = self._links
        gained = passed.reshape(-1, len(self.blobs)) @ links
        support[..., columns] += gained.reshape(len(views), 2, len(columns))
        whole, parts = support[:, 0], support[:, 1]
        scores: Floats = whole**0.25 * parts**0.75
        return scores

    def degrees_from(self, memberships: Floats, regions: Regions) -> Floats:
        scores = self.scores_from(memberships, regions)
        return scores / (scores + self._needed(scores))

    def explain(self, regions: Regions, word: str) -> list[Reason]:
        """For one photo: where the word was seen and through which blobs, or what was seen instead."""
        if word not in self.vocabulary or not regions.vectors.any():
            return []
        photo = Regions.stack([regions]) if regions.vectors.ndim == 2 else regions
        memberships = self.memberships(photo)
        column = self.words.index(word)
        scores = self.scores_from(memberships, photo)
        score, needed = float(scores[0, column]), float(self._needed(scores)[0, column])
        counted = np.maximum(memberships[0] - CUT, 0) * [
            word in self.vocabulary.implied(b) for b in self.blobs
        ]
        counted[:, self._own[column]] = memberships[0, :, self._own[column]]
        region = int(counted.sum(1).argmax())
        place = f"region {region}" if region else "the whole photo"
        summary = f"it fits {place} best; the photo scores {score:.3f} and needs {needed:.3f}"
        reasons = [Reason("region", summary, float(np.log(max(score, 1e-9) / needed)), region)]
        seen: defaultdict[tuple[str, bool], float] = defaultdict(float)
        for row in np.flatnonzero(memberships[0, region] > CUT).tolist():
            if counted[region, row] or score < needed:
                seen[self.describe(row), bool(counted[region, row])] += float(memberships[0, region, row])
        for (look, counts), membership in sorted(seen.items(), key=lambda item: -item[1])[:3]:
            text = f"{place} looks like {look}{'' if counts else ' instead'} (membership {membership:.2f})"
            reasons.append(Reason("blob", text, membership if counts else -membership, region))
        return reasons

    def describe(self, row: int) -> str:
        """A blob, for the owner. A hidden one's text is never shown: it may be a guess about a person."""
        blob = self.vocabulary.blobs[row]
        name = blob.parent if blob.hidden else blob.name
        return f"“{self.vocabulary.label(name)}”" if name else "something that has no word"

    def _needed(self, scores: Floats) -> Floats:
        """(N, W): the thresholds, raised where rivals score alike, so that a doubtful breed is just a dog."""
        needed = np.tile(self._thresholds, (len(scores), 1))
        for group in self._rivals:
            runner_up = np.partition(scores[:, group], -2)[:, -2:-1]
            needed[:, group] = np.maximum(needed[:, group], LEAD * runner_up)
        return needed

    def _in_batches(self, measure: Callable[[Floats, Regions], Floats], regions: Regions) -> Floats:
        result = np.empty((len(regions), len(self.words)), np.float32)
        for start in range(0, len(regions), BATCH):
            batch = regions[start : start + BATCH]
            result[start : start + BATCH] = measure(self.memberships(batch), batch)
        return result

    @cached_property
    def _centres(self) -> Floats:
        """(features, B)"""
        return text_vectors([blob.text for blob in self.vocabulary.blobs], self.features).T.copy()

    @cached_property
    def _links(self) -> tuple[NDArray[np.intp], Floats]:
        """The columns of the words that other blobs count towards, and (B, those words): which blobs do."""
        column = {word: index for index, word in enumerate(self.words)}
        links = np.zeros((len(self.blobs), len(self.words)), bool)
        for row, blob in enumerate(self.blobs):
            links[row, [column[word] for word in self.vocabulary.implied(blob)]] = True
        columns = np.flatnonzero(links.any(0))
        return columns, np.ascontiguousarray(links[:, columns], np.float32)


def _views(regions: Regions) -> Floats:
    """(N, 2, R): weights that pick the whole photo, and weights that average its regions.

    A region weighs by the root of its area: a speck is often misread, yet small things matter.
    """
    count = regions.vectors.shape[1]
    areas = (regions.layout.reshape(len(regions), 1, -1) == np.arange(count)[:, None]).sum(2)
    views = np.zeros((len(regions), 2, count), np.float32)
    views[:, 0, 0] = 1
    views[:, 1] = np.sqrt(areas) / np.sqrt(areas).sum(1, keepdims=True)
    return views
