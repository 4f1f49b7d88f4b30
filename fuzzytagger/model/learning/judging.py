"""Deciding, word by word and on held-out examples alone, whether what was learned is used."""

from __future__ import annotations

import numpy as np

from fuzzytagger.model.learning.arrays import Flags, Floats, Names, Rows
from fuzzytagger.model.learning.blend import (
    KINSHIP,
    LIKENESS,
    SPARSE,
    TERMS,
    Blend,
    counted,
    fit_thorough,
    sparse_offset,
)
from fuzzytagger.model.learning.sample import OCCASIONS, Sample
from fuzzytagger.model.verdict import Verdict

CONTRAST = 50  # labelled photos without a word, before their lack of it says anything
MANY = 30  # examples, before a taught word may turn out to be thorough
JUDGED = 5  # held-out photos that a change must touch before it can be called worse
RANKING = 0.8  # the least area under the ROC curve
COHERENCE = 0.06  # the least likeness among the examples of a word that the pixels tell
CHANCE = 0.23  # k photos drawn at random seldom reach this over k - 1
LOOK_ALIKE = 0.8  # the likeness within a burst
NEVER = -100.0  # an offset or a floor that no photo reaches, or misses


def may_be_thorough(sample: Sample) -> Flags:
    examples = sample.positive.sum(axis=0)
    enough = np.where(sample.taught, examples >= MANY, examples > 0)
    return np.asarray(enough & (sample.labelled.sum() - examples >= CONTRAST))


def judge(sample: Sample, terms: Floats, points: Floats, given: Flags) -> tuple[Blend, list[Verdict]]:
    """From held-out terms (terms, N, W), the photos' points, and where day one gives each word (N, W)."""
    count = len(sample.words)
    blend = Blend(
        np.zeros((len(TERMS), count), np.float32),
        np.full(count, NEVER, np.float32),
        np.full(count, NEVER, np.float32),
        np.ones(count, bool),
        np.median(terms[:, :: len(sample) // 500 + 1], axis=1),
        ((sample.positive.sum(axis=0) + 1) / len(sample)).astype(np.float32),
    )
    thorough = may_be_thorough(sample)
    for words in (thorough & sample.known, thorough & ~sample.known):  # a private word has no day-one term
        if words.any():
            blend.weights[:, words], blend.offsets[words] = fit_thorough(sample, terms, words)
    evidence, shares = blend.evidence(terms), sample.shares(sample.positive)
    recall = ((evidence > 0) * shares).sum(axis=0) / np.maximum(shares.sum(axis=0), 1)
    thorough &= ~sample.taught | (recall >= 0.4)  # or else the owner has taught it on a part of its photos

    verdicts = []
    for word in range(count):
        rows = np.flatnonzero(sample.positive[:, word])
        if thorough[word] and sample.known[word]:
            verdict = Verdict.LEARNED
        else:
            verdict = _predictable(sample, word, rows, points)
        if verdict is Verdict.LOOK_ALIKES:
            blend.weights[:, word] = 0
            blend.weights[LIKENESS, word] = SPARSE.sum()
            blend.offsets[word] = -SPARSE.sum() * LOOK_ALIKE * KINSHIP
        elif len(rows):
            if not thorough[word]:
                blend.weights[:, word] = SPARSE
                blend.offsets[word] = sparse_offset(sample, word, terms[:, :, word], given[:, word])
            elif not sample.known[word]:
                # The library's other dogs may all be unlabelled, and so have had little say in the weights.
                blend.floors[word] = KINSHIP * np.average(
                    terms[LIKENESS, rows, word], weights=shares[rows, word]
                )
        if verdict is Verdict.LEARNED and thorough[word] and not _parts(sample, word, evidence[:, word]):
            verdict = Verdict.UNPREDICTABLE
        verdicts.append(verdict)

    added = (blend.degrees(terms) >= 0.5) & ~given
    against = np.where(thorough, counted(sample) * ~sample.positive, sample.shares(sample.negative))
    right, wrong = (added * shares).sum(axis=0), (added * against).sum(axis=0)
    # Rejections of a sparse private word are the hardest cases by choice, and without it there is no word.
    worse = (thorough | sample.known) & is_worse(right, wrong)
    verdicts = [Verdict.NO_BETTER if bad and v.used else v for v, bad in zip(verdicts, worse, strict=True)]
    blend.used[:] = [verdict.used for verdict in verdicts]
    return blend, verdicts


def is_worse(mended: Floats, broken: Floats) -> Flags:
    return np.asarray((mended + broken >= JUDGED) & (broken > mended))


def _predictable(sample: Sample, word: int, rows: Rows, points: Floats) -> Verdict:
    """Whether the pixels tell a word: its examples must be more like one another than like other photos."""
    bursts = sample.bursts[rows]
    if len(rows) < 2:
        return Verdict.TOO_FEW
    if len(set(bursts)) == 1:
        return Verdict.LOOK_ALIKES if sample.taught[word] and len(rows) > 2 else Verdict.TOO_FEW
    # A few other photos may all show the subject too, so they count for less.
    others = ~sample.positive[:, word]
    background = others.astype(np.float32) @ points / (others.sum() + 10)
    some = rows[:: len(rows) // 400 + 1]
    likeness = points[some] @ points[some].T - max(float((points[some] @ background).mean()), 0)
    apart = sample.bursts[some, None] != sample.bursts[some]
    if not _cohere(likeness, apart, sample.bursts[some]):
        return Verdict.UNPREDICTABLE
    if sample.known[word] or sample.taught[word]:
        return Verdict.LEARNED
    # One day's folders, such as ceremony and reception, are one occasion. But photos without a date
    # all take the day on which they were copied, and then only their folders tell them apart.
    undated = np.isin(sample.days[others], sample.days[some]).sum() >= others.sum() / 2
    for occasions in (sample.days[some], sample.folders[some])[: 2 if undated else 1]:
        stated = occasions != ""
        across = apart & (occasions[:, None] != occasions) & stated & stated[:, None]
        if len(set(occasions[stated])) >= OCCASIONS and _cohere(likeness, across, occasions):
            return Verdict.LEARNED
    return Verdict.ONE_OCCASION


def _cohere(likeness: Floats, apart: Flags, groups: Rows | Names) -> bool:
    """Whether most groups of examples are like the others, by more than a random choice would be."""
    member = np.unique(groups, return_inverse=True)[1]
    pairs = apart / np.bincount(member)[member]
    sums, counts = np.bincount(member, (likeness * pairs).sum(axis=1)), np.bincount(member, pairs.sum(axis=1))
    means = sums[counts > 0] / counts[counts > 0]
    return len(means) > 1 and bool(np.median(means) >= max(COHERENCE, 0.02 + CHANCE / (len(means) - 1)))


def _parts(sample: Sample, word: int, evidence: Floats) -> bool:
    """Whether a word's examples rank above the other labelled photos. One that is on most photos need not."""
    positive = sample.positive[:, word]
    others = np.sort(evidence[sample.labelled & ~positive])
    return bool(np.searchsorted(others, evidence[positive]).mean() >= RANKING * len(others))


def spare_vetoes(sample: Sample, degrees: Floats, falls: Floats) -> Flags:
    """The words whose held-out veto would take them from more of the owner's photos than it should."""
    lost = (degrees >= 0.5) & (degrees * (1 - falls) < 0.5)
    mended, broken = ((lost * sample.shares(side)).sum(axis=0) for side in (sample.negative, sample.positive))
    return is_worse(mended, broken)
