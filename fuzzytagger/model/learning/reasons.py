"""Why the default model gives or withholds a word, read off the same numbers that decided it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.model.interface import Reason
from fuzzytagger.model.learning.arrays import Floats
from fuzzytagger.model.learning.blend import DAY_ONE, FAR, FCMRM, LIKENESS, REGIONS, RIDGE
from fuzzytagger.model.learning.context import Context
from fuzzytagger.model.learning.learned import Opinion, Tutored
from fuzzytagger.model.odds import logit
from fuzzytagger.model.seen import seen
from fuzzytagger.vision.regions import Regions

if TYPE_CHECKING:
    from fuzzytagger.model.day_one import DayOne
    from fuzzytagger.model.verdict import Verdict

COUNTED = 0.1  # log odds; less is not worth telling
PHOTOS = 3


def reasons(
    day_one: DayOne, tutored: Tutored | None, regions: Regions, word: str, verdict: Verdict | None
) -> list[Reason]:
    """A learned reason's weight is the log odds that it adds, beside those of a typical photo."""
    photo = Regions.stack([regions]) if regions.vectors.ndim == 2 else regions
    found = seen(day_one, photo, word)
    unused = (
        [Reason("training", f"it was not learned: {verdict.value}")] if verdict and not verdict.used else []
    )
    if not tutored or word not in tutored.words or not regions.vectors.any():
        return found + unused
    opinion = tutored.opinion(photo)
    column, blend = tutored.words.index(word), tutored.learned.blend
    first = float(opinion.view.degrees[0, column]) if column < len(day_one.words) else 0.0
    for learned in np.flatnonzero((tutored.columns == column) & blend.used)[:1].tolist():
        # The higher of the two degrees is the word's, so the lower counts only where both fall short.
        degree = float(blend.degrees(opinion.terms)[0, learned])
        if first < 0.5 or degree > first:
            taught = sorted(_taught(tutored, opinion, learned), key=lambda reason: -abs(reason.weight))
            heeded = any(reason.kind == "day one" for reason in taught)
            found = taught + (found if degree < 0.5 or heeded else [])
    vetoes = list(_vetoes(tutored, opinion, column))
    return vetoes + found + (unused if first < 0.5 else [])


def _taught(tutored: Tutored, opinion: Opinion, word: int) -> Iterator[Reason]:
    learned, terms = tutored.learned, opinion.terms[:, 0, word]
    blend, examples = learned.blend, learned.relevance.words[:, word]
    weights = (blend.weights[:, word] * (terms - blend.usual[:, word])).tolist()
    counted = [abs(weight) >= COUNTED for weight in weights]
    held_back = terms[LIKENESS] < blend.floors[word]

    if counted[LIKENESS] or held_back or blend.evidence(opinion.terms)[0, word] < 0:
        others = blend.evidence(opinion.terms)[0, word] - blend.weights[LIKENESS, word] * terms[LIKENESS]
        needed = max(-others / max(blend.weights[LIKENESS, word], 1e-6), blend.floors[word])
        text = f"its likeness to your examples is {terms[LIKENESS]:.2f}"
        if 0 < needed < 1:
            text += f", where {needed:.2f} is needed"
        yield Reason("examples", text, weights[LIKENESS], 0, _photos(tutored, opinion.likeness[0] * examples))
    if counted[REGIONS]:
        region = int((opinion.view.regions[0] @ learned.regions.means[word]).argmax())
        place = f"region {region}" if region else "the whole photo"
        text = f"{place} is most like what your examples show (likeness {terms[REGIONS]:.2f})"
        yield Reason("region", text, weights[REGIONS], region)
    if counted[RIDGE]:
        pulls = learned.ridge.pulls(opinion.likeness, word)[0] * np.sign(weights[RIDGE])
        side = "have" if weights[RIDGE] > 0 else "lack"
        yield Reason(
            "examples", f"photos like it {side} the word", weights[RIDGE], None, _photos(tutored, pulls)
        )
    if counted[FCMRM]:
        twins, shares = opinion.view.twins(opinion.likeness), np.zeros(len(examples), np.float32)
        nearest, posterior = learned.relevance.posterior(learned.space, opinion.view, opinion.likeness, twins)
        shares[nearest[0]] = posterior[0]
        text = f"of your photos with the same blobs, {terms[FCMRM] ** 2:.0%} have the word"
        yield Reason("blob", text, weights[FCMRM], None, _photos(tutored, shares * examples))
    if counted[FAR] and weights[FAR] > 0:
        yield Reason("rule", _rule(tutored, learned.adding, opinion, word, "then"), weights[FAR])
    if counted[DAY_ONE]:
        text = f"the word's meaning fits it {'better' if weights[DAY_ONE] > 0 else 'worse'} than most photos"
        yield Reason("day one", text, weights[DAY_ONE])


def _vetoes(tutored: Tutored, opinion: Opinion, column: int) -> Iterator[Reason]:
    """The veto that weighs on a word, which may be that of its parent or of one of its kinds."""
    falls = list(tutored.vetoes(opinion))
    word, fall = max(
        ((w, float(f[0])) for w, c, f in falls if c == column), key=lambda v: v[1], default=(0, 0)
    )
    degree = tutored.degrees(opinion)[:, column]
    weight = float((logit(degree) - logit(degree / max(1 - fall, 1e-6)))[0])
    if weight > -COUNTED:
        return
    learned = tutored.learned
    if opinion.rules[0, word] > opinion.rejections[0, word]:
        yield Reason("rule", _rule(tutored, learned.vetoing, opinion, word, "then not"), weight)
    else:
        votes = np.zeros(len(learned.keys), np.float32)
        against = learned.veto.against[:, learned.veto.words == word][:, 0]
        votes[learned.veto.photos] = learned.veto.votes(opinion.likeness)[0] * against
        text = f"it is like photos that you took {_quote(tutored, learned.words[word])} from"
        yield Reason("rejections", text, weight, None, _photos(tutored, votes))


def _rule(tutored: Tutored, context: Context, opinion: Opinion, word: int, then: str) -> str:
    terms, confidence = context.strongest(opinion.view.degrees, word, tutored.seen)
    scene, label = " and ".join(_quote(tutored, term) for term in terms), tutored.learned.words[word]
    return f"rule: if a photo shows {scene}, {then} {_quote(tutored, label)} (confidence {confidence:.2f})"


def _quote(tutored: Tutored, name: str) -> str:
    return f"“{tutored.day_one.vocabulary.label(str(name))}”"


def _photos(tutored: Tutored, weights: Floats) -> tuple[str, ...]:
    best = np.argsort(-weights, kind="stable")[:PHOTOS]
    best = best[weights[best] > max(weights.max() / 10, 0)]
    return tuple(key for key in tutored.learned.keys[best].tolist() if key)
