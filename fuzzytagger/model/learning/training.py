"""One training: fit every term, blend them on held-out examples, and judge each word."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.model.learning import context
from fuzzytagger.model.learning.arrays import Floats, columns_of, pick
from fuzzytagger.model.learning.blend import TERMS
from fuzzytagger.model.learning.judging import judge, may_be_thorough, spare_vetoes
from fuzzytagger.model.learning.learned import Learned, first_degrees
from fuzzytagger.model.learning.likeness import Prototypes
from fuzzytagger.model.learning.relevance import OwnRelevance
from fuzzytagger.model.learning.ridge import Ridge
from fuzzytagger.model.learning.sample import Sample, screen
from fuzzytagger.model.learning.space import Space, View, blob_shares
from fuzzytagger.model.learning.veto import Veto
from fuzzytagger.model.odds import logit
from fuzzytagger.model.verdict import Verdict
from fuzzytagger.vision.regions import unit

if TYPE_CHECKING:
    from fuzzytagger.model.day_one import DayOne
    from fuzzytagger.model.interface import Examples

BLOBS = 384  # of day one's; a library touches few of them
BATCH = 256


def train(
    examples: Examples, day_one: DayOne, terms: Collection[str] = TERMS
) -> tuple[Learned | None, dict[str, Verdict]]:
    """What was learned, if there is anything to learn from, and the verdict on each of the owner's words."""
    seen = {name: column for column, name in enumerate(day_one.words)}
    words, taught, left = screen(examples, seen)
    if not words:
        return None, left
    sample = Sample.of(examples, words, seen, taught)
    if not len(sample):
        return None, left | dict.fromkeys(words, Verdict.TOO_FEW)
    space, view, focus = _look(sample, day_one)
    first = pick(view.degrees, columns_of(sample.words, seen))
    likeness = view.points @ view.points.T

    wholes, of_wholes = Prototypes.of_photos(sample, view.points)
    regions, of_regions = Prototypes.of_regions(sample, view.regions, focus)
    ridge, of_ridge = Ridge.fit(sample, likeness) if may_be_thorough(sample).any() else Ridge.unused(sample)
    relevance, of_relevance = OwnRelevance.fit(sample, space, view, likeness)
    adding, of_rules = context.adding(sample, seen, view.degrees)
    held_out = np.stack(
        [logit(first) * sample.known, of_wholes, of_regions, of_ridge, of_relevance, of_rules]
    )
    held_out[[name not in terms for name in TERMS]] = 0
    blend, verdicts = judge(sample, held_out, view.points, first >= 0.5)
    blend.weights[[name not in terms for name in TERMS]] = 0

    degrees, rejected = np.maximum(first, blend.degrees(held_out)), sample.negative.any(axis=0)
    apart = sample.without_own_burst(likeness, 0)
    falls = Veto.fit(sample, np.flatnonzero(rejected), apart, degrees).term(apart, degrees)
    rejected &= ~spare_vetoes(sample, degrees, falls)
    veto = Veto.fit(sample, np.flatnonzero(rejected), apart, degrees)
    vetoing = context.vetoing(sample, seen, view.degrees, degrees >= 0.5, rejected)
    learned = Learned(
        sample.words,
        sample.keys,
        view.points,
        space,
        wholes,
        regions,
        ridge,
        relevance,
        adding,
        blend,
        veto,
        vetoing,
    )
    withheld: Mapping[str, Verdict] = {
        word: Verdict.WITHHELD
        for word, verdict, vetoed in zip(words, verdicts, rejected & sample.known, strict=True)
        if vetoed and not verdict.used
    }
    return learned, {**left, **dict(zip(words, verdicts, strict=True)), **withheld}


def _look(sample: Sample, day_one: DayOne) -> tuple[Space, View, Floats]:
    """Day one's view of the sample, and the regions in which it sees each example's word (examples, R)."""
    blob_of = columns_of(sample.words, {name: column for column, name in enumerate(day_one.blob_names)})
    counts = np.empty((len(sample), len(day_one.blob_names)), np.float32)
    degrees = np.empty((len(sample), len(day_one.words)), np.float32)
    focused = []
    for start in range(0, len(sample), BATCH):
        rows = slice(start, start + BATCH)
        memberships = day_one.blobs.memberships(sample.regions.vectors[rows])
        counts[rows] = blob_shares(memberships)
        degrees[rows] = first_degrees(day_one, sample.regions[rows])
        photos, words = np.nonzero(sample.positive[rows])
        focused.append(memberships[photos, :, blob_of[words]] * (blob_of[words, None] >= 0))
    focus = np.concatenate(focused)[np.argsort(np.nonzero(sample.positive)[1], kind="stable")]
    focus[:, 0] += 1e-12  # a private word is in the whole photo
    focus /= focus.sum(axis=1, keepdims=True)

    # The blobs that are usual in the library, and above all those of each word's examples.
    decided = np.hstack([sample.positive, sample.negative]).astype(np.float32)
    of_words = decided.T @ counts / (decided.sum(axis=0)[:, None] + 3)
    matter = of_words.max(axis=0) + 10 * counts.mean(axis=0)
    blobs = np.sort(np.argsort(-matter, kind="stable")[:BLOBS])
    vectors, counts = unit(sample.regions.vectors), np.ascontiguousarray(counts[:, blobs])
    space = Space.fit(vectors, np.array(day_one.blob_names, str)[blobs], counts)
    return space, space.view(vectors, counts, degrees), focus
