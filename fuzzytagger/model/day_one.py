"""Keywords with no labelled photo.

Each line of the vocabulary is a blob, centred on its text vector. It also stands in as one training image,
which has that blob and that word, with the word's ancestors and companions. FCMRM's sum over the training
images then comes down to adding up a photo's memberships.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.blobs import Blobs, Support
from fuzzytagger.model.odds import sigmoid
from fuzzytagger.model.scene import Scene
from fuzzytagger.model.vocabulary import curves
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import Regions, unit

if TYPE_CHECKING:
    from fuzzytagger.vision.siglip.features import Siglip

Floats = NDArray[np.float32]

NEEDED = 0.73  # the confidence from which a word is given, by default
# Only what lies above this α-cut is passed on to other words. Otherwise the crumbs of 250 species would
# add up to `animal` in any photo.
CUT = 0.002
WHOLE = 0.2  # the whole photo's part in a score: what a few spots suggest needs some support from it
TYPICAL_SCORE, TYPICAL_LEAD = 0.02, 0.5  # near a word's threshold; evidence is counted from here
BATCH = 64


class DayOne:
    """Shapes: N photos, B blobs, W words."""

    def __init__(self, vocabulary: Vocabulary, features: Siglip) -> None:
        self.vocabulary, self.features, self.words = vocabulary, features, vocabulary.names
        self.blobs = Blobs([blob.text for blob in vocabulary.blobs], features)
        self.blob_names = [blob.name for blob in vocabulary.blobs]
        self._own = np.flatnonzero([not blob.hidden for blob in vocabulary.blobs])

    @classmethod
    def over(cls, words: Sequence[str], features: Siglip) -> DayOne:
        """A model of a data set's flat words."""
        return cls(Vocabulary.flat(words), features)

    def scores(self, photos: Regions) -> Floats:
        """(N, W), from 0 to 1, before any curve."""
        return self._in_batches(lambda batch: _score(self._of_words(self.blobs.support(batch))), photos)

    def confidences(self, photos: Regions) -> Floats:
        """(N, W): the chance that each word is right."""
        return self._in_batches(lambda batch: self.judge(self.blobs.support(batch), batch), photos)

    def look(self, photos: Regions) -> tuple[Floats, Floats]:
        """Each photo's shares in the blobs (N, B), which favour its plainest ones, and the confidences."""
        shares = np.empty((len(photos), len(self.blob_names)), np.float32)
        confidences = np.empty((len(photos), len(self.words)), np.float32)
        for rows in (slice(start, start + BATCH) for start in range(0, len(photos), BATCH)):
            support = self.blobs.support(photos[rows])
            shares[rows], confidences[rows] = (
                (support.whole + support.spots) ** 1.5,
                self.judge(support, photos[rows]),
            )
        return shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-9), confidences

    def judge(self, support: Support, photos: Regions) -> Floats:
        """The same, for photos whose support is known."""
        evidence = self.evidence(support, photos)
        log_odds = np.einsum("enw,ew->nw", evidence, self.curves)
        if (coarse := ~photos.has_detail).any():
            log_odds[coarse] += np.einsum("enw,e->nw", evidence[:, coarse], curves.without_detail())
        return sigmoid(log_odds) * support.whole.any(axis=1, keepdims=True)

    def evidence(self, support: Support, photos: Regions) -> Floats:
        """(evidence, N, W): what a curve weighs, in the order of `curves.EVIDENCE`.

        Locality is high for a thing that shows in a few spots and little in the whole. Lead is high where
        a word is the best reading of its spots, and low where it is the runner-up to a look-alike.
        """
        whole, spots, wins = (np.log(each + np.float32(1e-9)) for each in self._of_words(support))
        evidence = np.zeros((len(curves.EVIDENCE), *whole.shape), np.float32)
        scene, wholes = self._scene, unit(photos.vectors[:, 0])
        evidence[0] = 1
        evidence[1] = WHOLE * whole + (1 - WHOLE) * spots - np.log(TYPICAL_SCORE)
        evidence[2] = spots - whole
        evidence[3] = wins - spots - TYPICAL_LEAD
        evidence[4][:, self._scene_columns] = scene.contrasts(wholes)
        evidence[5:-2] = scene.scales(wholes)[..., None]
        evidence[-2] = scene.emptiness(support.whole)[:, None]
        evidence[-1] = scene.writing(wholes)[:, None]
        return evidence

    def counts_towards(self, word: str) -> NDArray[np.bool_]:
        """(B,): which blobs count towards a word."""
        implied = self.vocabulary.implied
        return np.array([word == blob.name or word in implied(blob.name) for blob in self.vocabulary.blobs])

    @cached_property
    def curves(self) -> Floats:
        return curves.curves([self.vocabulary.blob(name) for name in self.words])

    def _of_words(self, support: Support) -> Support:
        """From the support of blobs to that of words."""
        of_blobs, (columns, rows, links) = np.stack(support), self._links
        of_words = of_blobs.take(self._own, axis=2)
        passed = np.maximum(of_blobs.take(rows, axis=2) - CUT, 0).reshape(3 * of_blobs.shape[1], len(rows))
        of_words[..., columns] += (passed @ links).reshape(*of_blobs.shape[:2], len(columns))
        return Support(*of_words)

    def _in_batches(self, measure: Callable[[Regions], Floats], photos: Regions) -> Floats:
        result = np.empty((len(photos), len(self.words)), np.float32)
        for start in range(0, len(photos), BATCH):
            result[start : start + BATCH] = measure(photos[start : start + BATCH])
        return result

    @cached_property
    def _scene(self) -> Scene:
        return Scene(self.vocabulary, self.features)

    @cached_property
    def _scene_columns(self) -> list[int]:
        return [self.words.index(word) for word in self._scene.words]

    @cached_property
    def _links(self) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        """The words that other blobs count towards, those blobs, and (blobs, words): which does to which."""
        column = {word: index for index, word in enumerate(self.words)}
        links = np.zeros((len(self.vocabulary.blobs), len(self.words)), bool)
        for row, blob in enumerate(self.vocabulary.blobs):
            links[row, [column[word] for word in self.vocabulary.implied(blob.name)]] = True
        columns, rows = np.flatnonzero(links.any(axis=0)), np.flatnonzero(links.any(axis=1))
        return columns, rows, links[np.ix_(rows, columns)].astype(np.float32)


def _score(support: Support) -> Floats:
    return np.asarray(support.whole**WHOLE * support.spots ** (1 - WHOLE), np.float32)
