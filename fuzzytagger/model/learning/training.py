"""One training: fit the terms, weigh them for each word, judge the word, and learn its mistakes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

import numpy as np

from fuzzytagger.model.day_one import NEEDED, DayOne
from fuzzytagger.model.interface import Examples
from fuzzytagger.model.learning.arrays import Floats, columns_of, pick
from fuzzytagger.model.learning.fitting import Fit, Prior, fit
from fuzzytagger.model.learning.learned import Learned, TrainedModel, first_term
from fuzzytagger.model.learning.mistakes import Mistakes, is_mostly_wrong, learn_mistake
from fuzzytagger.model.learning.sample import MAX_WORDS, Sample
from fuzzytagger.model.learning.space import Space
from fuzzytagger.model.learning.terms import TERMS
from fuzzytagger.model.odds import sigmoid
from fuzzytagger.model.verdict import Verdict

DAY_ONE_WEIGHTS = 0.2, 0.4  # for a word with a few examples, and for a complete one
OFFSETS = -0.5, -1.5  # likewise
PRACTICE = 2.0  # log odds that are added from five examples to fourteen, as their mean grows surer
REJECTION = 0.2  # what one counts for beside an example, since the owner corrects the hardest cases
STRANGERS = 20, 0.3  # so many, and this share of the library
MIN_LIFT = 0.65  # see `Fit.lift`
OF_A_PERSON = np.array(["portrait", "selfie", "child"])


def train(
    examples: Examples, day_one: DayOne, using: Collection[str]
) -> tuple[TrainedModel | None, dict[str, Verdict]]:
    """What was learned, if there is anything to learn from, and the verdict on each of the owner's words."""
    words, verdicts = _screen(examples, day_one)
    if not words or not examples.regions.vectors.any():
        return None, verdicts | dict.fromkeys(words, Verdict.TOO_FEW)
    sample = Sample.of(examples, words)
    photos, columns = examples.regions[sample.rows], columns_of(np.array(words), day_one.words)
    space = Space.fit(photos.vectors[:, 0].copy())
    look = space.look(space.photos, *day_one.look(photos))
    terms, held_out = zip(*(kind.fit(sample, look) for kind in TERMS.values()), strict=True)
    values = np.stack([first_term(look.confidences, columns), *held_out], axis=2)
    usual = np.array([DAY_ONE_WEIGHTS, *(kind.usual_weights for kind in TERMS.values())], np.float32)
    usual *= np.array([name in using for name in ("day one", *TERMS)])[:, None]
    of_person = pick(look.confidences, columns_of(OF_A_PERSON, day_one.words)).max(axis=1) > 0.45

    fits, spreads, mistakes = [], [], []
    for number, word in enumerate(words):
        positive, negative = sample.positive[:, number], sample.negative[:, number]
        fits.append(fitted := _weigh(sample, number, values[:, number], usual))
        count = round(sample.shares(positive).sum())
        if columns[number] < 0 and of_person[positive].sum() > positive.sum() / 2:
            verdict = Verdict.PERSON
        elif count < 2:
            verdict = Verdict.LOOK_ALIKES if positive.sum() > 1 else Verdict.TOO_FEW
        else:
            # Among more photos, a few that were drawn at random can be more alike by chance.
            is_told = fitted.lift >= MIN_LIFT * max(1, np.log(sample.stands_for.sum()) / (count + 1))
            verdict = Verdict.LEARNED if is_told else Verdict.UNPREDICTABLE
        spreads.append(verdict is Verdict.LEARNED)
        chances = sigmoid(values[:, number] @ fitted.weights + fitted.offset) * spreads[-1]
        given = positive | (np.maximum(chances, pick(look.confidences, columns[number])) >= NEEDED)
        mistakes.append(mistake := learn_mistake(sample, look, number, given, using))
        if is_mostly_wrong(sample, number, given):
            verdict = Verdict.MOSTLY_WRONG
        elif negative.any() and columns[number] >= 0 and verdict in (Verdict.TOO_FEW, Verdict.UNPREDICTABLE):
            reaches = mistake.direction.any() or mistake.rule[0] >= 0
            verdict = Verdict.WITHHELD if reaches else Verdict.WITHHELD_FROM_LOOK_ALIKES
        verdicts[word] = verdict

    weights, offsets, coverage, _ = (np.array(each, np.float32) for each in zip(*fits, strict=True))
    directions, mistake_offsets, rules = map(np.array, zip(*mistakes, strict=True))
    learned = Learned(
        np.array(words),
        np.array([examples.keys[row] if examples.keys else "" for row in sample.rows]),
        sample.positive,
        sample.negative,
        np.array(day_one.blob_names),
        np.array(day_one.words),
        space,
        weights,
        offsets,
        coverage,
        np.array(spreads),
        np.array([verdicts[word].used for word in words]),
        Mistakes(directions, mistake_offsets.astype(np.float32), rules),
    )
    return TrainedModel(day_one, learned, terms), verdicts


def _screen(examples: Examples, day_one: DayOne) -> tuple[list[str], dict[str, Verdict]]:
    """The words worth a look at the pixels, and why the others are left alone."""
    counts = Counter(word for words in examples.positive for word in words)
    corrected = {word for words in (*examples.taught, *examples.negative) for word in words}
    ranked = sorted({*counts, *corrected}, key=lambda word: (word not in corrected, -counts[word], word))
    candidates = [word for word in ranked if counts[word] > 1 or word in day_one.vocabulary]
    left = dict.fromkeys(ranked, Verdict.TOO_FEW) | dict.fromkeys(candidates, Verdict.TOO_MANY)
    return sorted(candidates[:MAX_WORDS]), left


def _weigh(sample: Sample, word: int, terms: Floats, usual: Floats) -> Fit:
    """From a word's held-out terms (N, terms), and their usual weights (terms, 2)."""
    examples, rejections = (sample.shares(side[:, word]) for side in (sample.positive, sample.negative))
    if not examples.any():
        return Fit(0 * usual[:, 0], 0, 0, 0)
    completeness = float(sample.completeness[word])
    mixture = np.array([1 - completeness, completeness])
    offset = mixture @ OFFSETS + PRACTICE * mixture[0] * np.clip(np.log(examples.sum() / 5), 0, 1)
    strangers = STRANGERS[0] + STRANGERS[1] * sample.stands_for.sum()
    prior = Prior(usual @ mixture, offset, strangers, completeness)
    others = sample.stands_for * sample.shares(~sample.positive[:, word])
    return fit(terms, examples, others, prior, REJECTION * rejections)
