"""Fuzzy association rules, and how they fire.

A term is a fuzzy statement about a transaction, such as "saturation is high". An antecedent is true to the
product of its terms' memberships.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

CHUNK = 1 << 20  # firing strengths held at a time
NO_TERM = -1  # pads the shorter antecedents


@dataclass(frozen=True)
class Rules:
    """R rules."""

    terms: NDArray[np.int32]  # (R, longest): columns of the memberships, ascending, then NO_TERM
    consequent: NDArray[np.int32]  # (R,): a column of the consequents
    support: NDArray[np.float32]  # (R,): equation 1, a share of all transactions
    confidence: NDArray[np.float32]  # (R,): equation 2

    def __len__(self) -> int:
        return len(self.consequent)

    def __getitem__(self, rules: slice | NDArray[Any]) -> "Rules":
        return Rules(self.terms[rules], self.consequent[rules], self.support[rules], self.confidence[rules])

    def state(self, prefix: str = "rules_") -> dict[str, NDArray[Any]]:
        return {prefix + field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, state: Mapping[str, NDArray[Any]], prefix: str = "rules_") -> "Rules":
        return cls(*(state[prefix + field.name] for field in fields(cls)))

    def firing(self, memberships: NDArray[Any]) -> NDArray[np.float32]:
        """How true each antecedent is, (N, R), given the terms' memberships (N, T)."""
        return conjoin(by_term(memberships), self.terms).T

    def infer(
        self, memberships: NDArray[Any], consequents: int, weights: NDArray[Any]
    ) -> NDArray[np.float32]:
        """(N, consequents): the sum of firing × weight (R,) over each one's rules."""
        result = np.zeros((consequents, len(memberships)), np.float32)
        groups = self.by_consequent()
        step = max(CHUNK // max((len(rules) for rules in groups.values()), default=1), 1)
        for first in range(0, len(memberships), step):
            table = by_term(memberships[first : first + step])
            for consequent, rules in groups.items():
                result[consequent, first : first + step] = weights[rules] @ conjoin(table, self.terms[rules])
        return result.T

    def by_consequent(self) -> dict[int, NDArray[np.intp]]:
        """The numbers of each consequent's rules."""
        order = np.argsort(self.consequent, kind="stable")
        found, starts = np.unique(self.consequent[order], return_index=True)
        return dict(zip(found.tolist(), np.split(order, starts)[1:], strict=True))

    def in_words(self, rule: int, terms: Sequence[str], consequents: Sequence[str]) -> str:
        antecedent = " and ".join(terms[term] for term in self.terms[rule] if term != NO_TERM)
        return f"if {antecedent} then {consequents[self.consequent[rule]]}"


def by_term(memberships: NDArray[Any]) -> NDArray[np.float32]:
    """(N, T) as (T + 1, N), since rows are quick to gather. The last row is all ones, for NO_TERM."""
    table = np.ones((memberships.shape[1] + 1, len(memberships)), np.float32)
    table[:-1] = memberships.T
    return table


def conjoin(table: NDArray[np.float32], antecedents: NDArray[Any]) -> NDArray[np.float32]:
    """The truth (R, N) of antecedents (R, L), from a table that `by_term` made."""
    truth: NDArray[np.float32] = table[antecedents[:, 0]]
    for terms in antecedents.T[1:]:
        truth *= table[terms]
    return truth
