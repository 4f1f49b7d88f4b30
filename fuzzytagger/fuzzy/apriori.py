"""Mining fuzzy association rules: algorithms 1 and 2 of the FAR paper."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.fuzzy.pruning import split_gain
from fuzzytagger.fuzzy.rules import NO_TERM, Rules, by_term, conjoin


def mine(
    memberships: NDArray[Any],
    consequents: NDArray[Any],
    *,
    support: float,
    confidence: float,
    longest: int = 2,
    per_keyword: bool = True,
    least: float = 0.0,
    attributes: NDArray[Any] | None = None,
    known: NDArray[np.bool_] | None = None,
    limit: int = 200,
) -> Rules:
    """The rules from terms (N, T) to consequents (N, W), both in 0..1, with enough support and confidence.

    support: a share of the transactions that have the consequent if `per_keyword`, or else of all.
    least: the fewest transactions that support a rule, whatever their share.
    attributes: (T,), each term's attribute. An antecedent has no two terms of one attribute.
    known: (N, W), the transactions that count for each consequent, if not all.
    limit: for each consequent and length, this many itemsets become rules and this many are extended,
        those with the most information gain. So there are never more than `limit` × T candidates.
    """
    table = by_term(memberships)
    attributes = np.arange(len(table) - 1) if attributes is None else attributes
    found: list[tuple[NDArray[Any], ...]] = [(np.empty((0, longest)), np.empty(0), np.empty(0), np.empty(0))]
    for column in range(consequents.shape[1]):
        counted = table if known is None else table[:, known[:, column]]
        truth = consequents[slice(None) if known is None else known[:, column], column].astype(np.float32)
        needed = max(support * (truth.sum() if per_keyword else len(truth)), least, 1e-6)
        for itemsets, hits, fired in _frequent(counted, truth, attributes, needed, longest, limit):
            kept = np.flatnonzero(hits >= confidence * fired)[:limit]
            terms = np.full((len(kept), longest), NO_TERM)
            terms[:, : itemsets.shape[1]] = itemsets[kept]
            found.append(
                (terms, np.full(len(kept), column), hits[kept] / len(truth), hits[kept] / fired[kept])
            )
    antecedents, columns, supports, confidences = map(np.concatenate, zip(*found, strict=True))
    return Rules(
        antecedents.astype(np.int32),
        columns.astype(np.int32),
        supports.astype(np.float32),
        np.minimum(confidences, 1).astype(np.float32),
    )


def _frequent(
    table: NDArray[np.float32],
    truth: NDArray[np.float32],
    attributes: NDArray[Any],
    needed: float,
    longest: int,
    limit: int,
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.float32]]]:
    """For each length, one consequent's frequent itemsets (F, length), the most informative first.

    With them come their fuzzy counts among the transactions that have the consequent, and among all.
    """
    examples = np.flatnonzero(truth)
    hits = table[:-1, examples] @ truth[examples]
    terms = np.flatnonzero(hits >= needed)  # no itemset is frequent unless each of its terms is
    table, attributes = table[terms], attributes[terms]
    positive = table[:, examples]
    itemsets, hits, fired = np.arange(len(terms))[:, None], hits[terms], table.sum(axis=1)
    while len(itemsets):
        order = np.argsort(-split_gain(hits, fired, truth.sum(), len(truth)), kind="stable")
        yield terms[itemsets[order]], hits[order], fired[order]
        if itemsets.shape[1] == longest:
            return
        seeds = itemsets[order[:limit]]
        # The product as "and" makes counting every seed with every term one matrix product.
        counts = (conjoin(positive, seeds) * truth[examples]) @ positive.T
        repeats = (attributes[seeds][:, :, None] == attributes).any(axis=1)
        seed, term = np.nonzero((counts >= needed) & ~repeats)
        itemsets, first = _unique(np.sort(np.column_stack([seeds[seed], term]), axis=1))
        seed, term = seed[first], term[first]
        hits, fired = counts[seed, term], (conjoin(table, seeds) @ table.T)[seed, term]


def _unique(rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The distinct rows and their places, several times as fast as `np.unique` along an axis."""
    order = np.lexsort(rows.T)
    first = order[np.diff(rows[order], axis=0, prepend=-1).any(axis=1)]
    return rows[first], first
