"""CMRM and FCMRM (Alkaoud, AshShohail and Ben Ismail, 2014) as keyword models."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.errors import TaggerError
from fuzzytagger.fuzzy.cmeans import Collapse, cmeans, memberships
from fuzzytagger.fuzzy.relevance import Relevance
from fuzzytagger.model.interface import Reason
from fuzzytagger.model.papers.model import PaperModel, State
from fuzzytagger.vision.interface import FeatureSet, TextEmbedding
from fuzzytagger.vision.moments import ColourMoments
from fuzzytagger.vision.regions import Regions, unit

log = logging.getLogger(__name__)

COMPONENTS = 128  # an embedding is reduced to this many
SAMPLE = 120_000  # the most regions that c-means sees
REGIONS_A_BLOB = 8  # a small library has fewer blobs, or each would be one photo's own
LEAST_TEMPER = 0.15
SHOWN = 3


@dataclass(frozen=True)
class RelevanceSettings:
    blobs: int = 300
    alpha: float = 0.1
    beta: float = 0.7
    m: float = 1.3
    fuzzy_query: bool = True  # the paper sends each region of a query to its nearest blob
    temper: float = 1.0  # the likelihood is raised to this power
    rarity: float = 0.0  # a word's score is divided by its frequency to this power
    seed: int = 0

    def __post_init__(self) -> None:
        if not (0 <= self.alpha <= 1 and 0 <= self.beta <= 1 and 0 <= self.rarity <= 1):
            raise TaggerError("alpha, beta and rarity must be from 0 to 1.")
        if not (1 <= self.blobs <= 10_000 and 1 < self.m <= 10 and 0 < self.temper <= 10 and self.seed >= 0):
            raise TaggerError(
                "blobs must be 1 to 10,000, m in (1, 10], temper in (0, 10] and seed 0 or more."
            )


FOR_EMBEDDINGS = RelevanceSettings(blobs=1500, m=1.1, temper=0.5, rarity=0.5)  # chosen on SigLIP's vectors


class Fcmrm(PaperModel):
    name = "fcmrm"
    crisp = False
    settings: RelevanceSettings

    def __init__(self, features: FeatureSet | None = None, settings: RelevanceSettings | None = None) -> None:
        super().__init__()
        self.features = features or ColourMoments()
        defaults = FOR_EMBEDDINGS if isinstance(self.features, TextEmbedding) else RelevanceSettings()
        self.settings = settings or defaults

    def _fit_code(self, regions: Regions, words: Sequence[str]) -> State:
        vectors = regions.vectors[_counted(regions)]
        vectors = vectors[np.random.default_rng(self.settings.seed).permutation(len(vectors))[:SAMPLE]]
        space = _fit_space(vectors)
        points = _project(vectors, space)
        blobs, m = min(self.settings.blobs, max(len(points) // REGIONS_A_BLOB, 2)), self.settings.m
        while True:
            try:
                centroids = cmeans(points, blobs, m, seed=self.settings.seed)
                return {**space, "centroids": centroids, "m": np.array(m)}
            except Collapse as collapse:
                m = round((1 + m) / 2, 6)
                log.warning("%s; trying %s", collapse, m)

    def _encode(self, regions: Regions) -> NDArray[np.float32]:
        """(N, 2, blobs): #(b, J) and, by equation 9, f(b, J)."""
        fuzzy = self._memberships(regions)
        nearest = (np.arange(fuzzy.shape[-1]) == fuzzy.argmax(axis=-1)[..., None]) & (fuzzy > 0)
        counts = nearest.sum(axis=1, dtype=np.float32)
        return np.stack([counts, counts if self.crisp else fuzzy.sum(axis=1)], axis=1)

    def _associate(self, codes: NDArray[np.float32], truth: NDArray[np.bool_]) -> State:
        # "No keyword" is one more word, or a photo like the unlabelled ones would have to be given some word.
        words = np.column_stack([truth, ~truth.any(axis=1)])
        model = Relevance.fit(codes[:, 1], words, self.settings.alpha, self.settings.beta, codes[:, 0].sum(0))
        boost = np.maximum(truth.sum(axis=0), 1, dtype=np.float32) ** -self.settings.rarity
        # Equation 3 heeds little but the nearest photo. The fewer are labelled, the more must have a say.
        temper = np.array(self.settings.temper * max(truth.any(axis=1).mean(), LEAST_TEMPER))
        tables = {"of_words": model.words, "of_blobs": model.blobs, "truth": truth}
        return {**tables, "boost": boost, "temper": temper}

    def _score(self, learned: State, codes: NDArray[np.float32]) -> NDArray[np.float32]:
        model = Relevance(learned["of_words"], learned["of_blobs"])
        scores = model.annotate(codes[:, int(self.settings.fuzzy_query)], float(learned["temper"]))
        boosted: NDArray[np.float32] = (
            scores[:, :-1] * learned["boost"] * codes[:, 0].any(axis=1, keepdims=True)
        )
        return boosted

    def _reasons(self, photo: Regions, column: int) -> list[Reason]:
        state, query = self._state, self._encode(photo)[:, int(self.settings.fuzzy_query)]
        posterior = Relevance(state["of_words"], state["of_blobs"]).posterior(query, float(state["temper"]))[
            0
        ]
        has_word = state["truth"][:, column]
        share, parts = float(posterior[has_word].sum()), posterior * has_word
        best = [row for row in np.argsort(-parts)[:SHOWN] if parts[row] > share / 20]
        keys = tuple(filter(None, (str(state["keys"][row]) for row in best)))
        text = f"your photos with this word hold {share:.0%} of its likeness to all the examples"
        reasons = [Reason("examples", text, share, photos=keys)]

        # A region counts for the word as far as its blobs are likelier in those photos than in any.
        degrees = self._memberships(photo, crisp=self.crisp or not self.settings.fuzzy_query)[0]
        lift = degrees @ (parts / share @ state["of_blobs"] - state["of_blobs"].mean(axis=0))
        lift = np.maximum(lift, 0)
        for region in np.argsort(-lift)[: min(SHOWN, np.count_nonzero(lift))]:
            blobs = [blob for blob in np.argsort(-degrees[region])[:SHOWN] if degrees[region, blob] >= 0.02]
            listed = ", ".join(f"blob {blob} ({degrees[region, blob]:.2f})" for blob in blobs) or "many blobs"
            weight = share * float(lift[region] / lift.sum())
            reasons.append(
                Reason("blob", f"it belongs to {listed}, as parts of those photos do", weight, int(region))
            )
        return reasons

    def _memberships(self, regions: Regions, crisp: bool = False) -> NDArray[np.float32]:
        """(N, regions, blobs), with zeros for the regions that don't count."""
        m = 1 if crisp else float(self._state["m"])
        found = memberships(_project(regions.vectors, self._state), self._state["centroids"], m)
        found *= _counted(regions)[..., None]
        return found


class Cmrm(Fcmrm):
    """The same centroids, as the paper has it, with each region wholly in its nearest blob."""

    name = "cmrm"
    crisp = True


def _counted(regions: Regions) -> NDArray[np.bool_]:
    """The regions (N, R) that each photo has. As in the paper, the whole photo is none, unless embedded."""
    present = np.asarray(regions.vectors.any(axis=-1))
    if regions.vectors.shape[-1] <= COMPONENTS:
        present[:, 0] &= ~present[:, 1:].any(axis=1)
    return present


def _fit_space(vectors: NDArray[Any]) -> State:
    """A few descriptors are standardised. An embedding is reduced to its principal components."""
    if vectors.shape[1] <= COMPONENTS:
        spread = vectors.std(axis=0, dtype=np.float64)
        mean, axes = vectors.mean(axis=0, dtype=np.float64), np.diag(1 / np.where(spread > 1e-6, spread, 1))
    else:
        directions = unit(vectors)
        mean = directions.mean(axis=0)
        directions -= mean
        axes = np.linalg.eigh(directions.T @ directions)[1][:, -COMPONENTS:]
    return {"mean": mean.astype(np.float32), "axes": axes.astype(np.float32)}


def _project(vectors: NDArray[Any], space: State) -> NDArray[np.float32]:
    flat = vectors.reshape(-1, vectors.shape[-1])
    if flat.shape[1] <= COMPONENTS:
        points = (flat - space["mean"]) @ space["axes"]
    else:
        points = unit((unit(flat) - space["mean"]) @ space["axes"])
    return np.asarray(points, np.float32).reshape(*vectors.shape[:-1], -1)
