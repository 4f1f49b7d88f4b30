"""How far a word falls on photos like those that the owner took it from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.model.learning.arrays import Floats, Rows
from fuzzytagger.model.odds import logit

if TYPE_CHECKING:
    from fuzzytagger.model.learning.sample import Sample

NEAR = 0.35  # one rejected photo of this likeness weighs as much as the word's own evidence
SHARPNESS = 14
UNRELATED = 0.2  # up to this likeness a photo has no vote, however many rejections there are
SURER = 3.0  # the power of the odds by which a photo must outdo the rejected ones to keep the word


@dataclass(frozen=True)
class Veto:
    """A vote among the K training photos on which the owner has decided one of V words."""

    photos: Rows  # (K,)
    words: Rows  # (V,): those that were ever rejected
    against: Floats  # (K, V)
    behind: Floats  # (K, V)
    mistaken: Floats  # (V,): the log odds that the word usually had where it was rejected
    power: (
        Floats  # (V,): a private word's threshold heeds its rejections already, so only a clear vote counts
    )

    @classmethod
    def fit(cls, sample: Sample, words: Rows, likeness: Floats, degrees: Floats) -> Veto:
        """From held-out degrees (N, W), and the likeness (N, N), which is 0 within a burst."""
        against, behind = sample.shares(sample.negative[:, words]), sample.shares(sample.positive[:, words])
        photos, count = np.flatnonzero((against + behind).any(axis=1)), against.sum(axis=0)
        mistaken = (np.maximum(logit(degrees[:, words]), 0) * against).sum(axis=0) / count
        # Many rejections make a vote surer, but don't widen it. One or two reach only their near neighbours.
        scale = np.minimum(count / 3, 1) ** 2 * np.minimum(4 / count, 1) ** 0.7
        # The more alike the rejected photos are, the more a photo must be like them.
        some = against[photos]
        alike = (likeness[np.ix_(photos, photos)] @ some * some).sum(axis=0) / np.maximum(
            count * (count - 1), 1
        )
        scale *= np.exp(-SHARPNESS * np.clip(alike - NEAR - 0.03, 0, 0.25))
        power = np.where(sample.known[words], 1, 2).astype(np.float32)
        return cls(photos, words, against[photos] * scale, behind[photos] * scale, mistaken, power)

    def votes(self, likeness: Floats) -> Floats:
        """(N, K), from the likeness to every training photo (N, J)."""
        votes = np.exp(SHARPNESS * (likeness[:, self.photos] - NEAR))
        return np.maximum(votes - np.float32(np.exp(SHARPNESS * (UNRELATED - NEAR))), 0)

    def term(self, likeness: Floats, degrees: Floats) -> Floats:
        """(N, W), from 0 to 1: the share of each degree that goes."""
        votes, falls = self.votes(likeness), np.zeros_like(degrees)
        against, behind = votes @ self.against, votes @ self.behind
        # A real dog is somewhat like the fox that was taken for one, but it is far more clearly a dog.
        own = np.exp(SURER * np.maximum(logit(degrees[:, self.words]) - self.mistaken, 0))
        falls[:, self.words] = (np.maximum(against - behind, 0) / (against + behind + own)) ** self.power
        return falls
