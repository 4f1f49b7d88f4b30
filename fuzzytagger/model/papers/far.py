"""Fuzzy association rules, pruned by information gain (Li, Li, Yan and Zhang, 2016), as a keyword model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.errors import TaggerError
from fuzzytagger.fuzzy.apriori import mine
from fuzzytagger.fuzzy.partitions import LEVELS
from fuzzytagger.fuzzy.pruning import prune, prune_weak, published_gain, rule_gain
from fuzzytagger.fuzzy.rules import NO_TERM, Rules
from fuzzytagger.model.interface import Reason
from fuzzytagger.model.metrics import top_words
from fuzzytagger.model.papers.model import MOST, PaperModel, State
from fuzzytagger.model.papers.terms import DescriptorTerms, WordTerms
from fuzzytagger.vision.descriptors import Descriptors
from fuzzytagger.vision.interface import FeatureSet, TextEmbedding
from fuzzytagger.vision.regions import Regions

PRUNINGS = ("weak", "published", "tree", "none")
FEWEST = 3  # keywords a photo, in the paper
SHOWN = 5


@dataclass(frozen=True)
class FarSettings:
    k: int = 6  # triangles an attribute
    support: float = 0.05
    confidence: float = 0.01
    per_keyword: bool = True  # support is a share of the word's photos; in the paper, of all photos
    longest: int = 5  # terms an antecedent
    limit: int = 100  # itemsets kept for each word and length
    pruning: str = "weak"
    weak: float = 0.3  # a rule is weak below this share of the gain of its word's best rule
    rarity: float = 0.5  # a word's score is divided by its frequency to this power

    def __post_init__(self) -> None:
        if self.pruning not in PRUNINGS:
            raise TaggerError(f"pruning must be one of {', '.join(PRUNINGS)}.")
        if not all(0 <= share <= 1 for share in (self.support, self.confidence, self.weak, self.rarity)):
            raise TaggerError("support, confidence, weak and rarity must be from 0 to 1.")
        if not (self.k in LEVELS and 1 <= self.longest <= 10 and 1 <= self.limit <= 5000):
            raise TaggerError("k must be from 3 to 8, longest from 1 to 10, and limit from 1 to 5,000.")


FOR_EMBEDDINGS = FarSettings(confidence=0.1, longest=2, weak=0.5, rarity=0.25)  # chosen on SigLIP's vectors


class Far(PaperModel):
    name = "far"
    settings: FarSettings
    _terms: WordTerms | DescriptorTerms

    def __init__(self, features: FeatureSet | None = None, settings: FarSettings | None = None) -> None:
        super().__init__()
        self.features = features or Descriptors()
        if isinstance(self.features, TextEmbedding):
            self.settings, self._terms = settings or FOR_EMBEDDINGS, WordTerms(self.features)
        else:
            self.settings, self._terms = settings or FarSettings(), DescriptorTerms(self.features)

    @property
    def rule_counts(self) -> tuple[int, int]:
        """How many rules there were before pruning, and after."""
        return (int(self._state["mined"]), len(self._state["weights"])) if self._state else (0, 0)

    def annotate(self, regions: Regions) -> NDArray[np.bool_]:
        """The paper's 3 to 5 keywords (N, W) whose rules fire. The last two need half the best score."""
        scores = self.scores(regions)
        strong = 2 * scores >= scores.max(axis=1, keepdims=True, initial=0)
        given: NDArray[np.bool_] = (top_words(scores, FEWEST) | top_words(scores, MOST) & strong) & (
            scores > 0
        )
        return given

    def rules_in_words(self) -> Iterator[str]:
        """Every rule that pruning kept, word by word, the weightiest first."""
        if self._state:
            rules, names = Rules.restore(self._state), self._terms.names(self._state)
            for rule in np.lexsort([-self._state["weights"], rules.consequent]):
                measures = f"support {rules.support[rule]:.2g}, confidence {rules.confidence[rule]:.2f}"
                yield f"{rules.in_words(rule, names, self.words)} ({measures})"

    def _fit_code(self, regions: Regions, words: Sequence[str]) -> State:
        return self._terms.fit(regions, words, self.settings.k)

    def _encode(self, regions: Regions) -> NDArray[np.float32]:
        return self._terms.memberships(regions, self._state)

    def _associate(self, codes: NDArray[np.float32], truth: NDArray[np.bool_]) -> State:
        views, mined = [], 0
        for view in range(codes.shape[1]):
            memberships = codes[:, view].reshape(len(codes), -1)
            rules = self._mine(memberships, codes.shape[-1], truth)
            mined += len(rules)
            rules = self._prune(rules, memberships, truth)
            terms = np.where(rules.terms == NO_TERM, NO_TERM, rules.terms + view * memberships.shape[1])
            views.append({**replace(rules, terms=terms).state(), "weights": self._weigh(rules, truth)})
        return {name: np.concatenate([view[name] for view in views]) for name in views[0]} | {
            "mined": np.array(mined)
        }

    def _mine(self, memberships: NDArray[np.float32], levels: int, truth: NDArray[np.bool_]) -> Rules:
        return mine(
            memberships,
            truth,
            support=self.settings.support,
            confidence=self.settings.confidence,
            longest=self.settings.longest,
            per_keyword=self.settings.per_keyword,
            attributes=np.arange(memberships.shape[1]) // levels,
            limit=self.settings.limit,
        )

    def _prune(self, rules: Rules, memberships: NDArray[np.float32], truth: NDArray[np.bool_]) -> Rules:
        match self.settings.pruning:
            case "weak":
                return prune_weak(rules, truth, self.settings.weak)
            case "published":
                return rules[published_gain(rules, memberships, truth) > 0]  # algorithm 3
            case "tree":
                return prune(rules, memberships, truth)
        return rules

    def _weigh(self, rules: Rules, truth: NDArray[np.bool_]) -> NDArray[Any]:
        """A word's score is the mean of its rules' firing × confidence, in which each counts by its gain."""
        gain = np.maximum(rule_gain(rules, truth), 1e-9)
        share = gain / np.bincount(rules.consequent, gain)[rules.consequent]
        frequency = truth.mean(axis=0)[rules.consequent]
        return np.asarray(share * rules.confidence / frequency**self.settings.rarity, np.float32)

    def _score(self, learned: State, codes: NDArray[np.float32]) -> NDArray[np.float32]:
        memberships = codes.reshape(len(codes), -1)
        return Rules.restore(learned).infer(memberships, len(self.words), learned["weights"])

    def _reasons(self, photo: Regions, column: int) -> list[Reason]:
        rules, names = Rules.restore(self._state), self._terms.names(self._state)
        its_own = rules.consequent == column
        rules = rules[its_own]
        firing = rules.firing(self._encode(photo).reshape(1, -1))[0]
        parts = firing * self._state["weights"][its_own]
        if not parts.any():
            return [Reason("rule", "none of its rules fires")]
        reasons = []
        for rule in np.argsort(-parts)[: min(SHOWN, np.count_nonzero(parts))]:
            text = rules.in_words(rule, names, self.words)
            text += f" (true to {firing[rule]:.2f}, confidence {rules.confidence[rule]:.2f})"
            region = self._terms.region(photo, self._state, rules.terms[rule][rules.terms[rule] != NO_TERM])
            reasons.append(Reason("rule", text, float(parts[rule]), region))
        return reasons
