"""What the owner's corrections did to a word in one photo. Only what changed the result is named."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fuzzytagger.model.day_one import NEEDED
from fuzzytagger.model.interface import Reason
from fuzzytagger.model.learning.arrays import Flags
from fuzzytagger.model.learning.learned import Evidence, TrainedModel
from fuzzytagger.model.odds import logit
from fuzzytagger.vision.regions import Regions

PHOTOS = 3


def reasons(model: TrainedModel, photo: Regions, word: str, first: list[Reason]) -> list[Reason]:
    """For a stack of one photo. `first` are day one's reasons, which stay unless examples overruled it."""
    evidence, column = model.evidence(photo), model.words.index(word)
    before, found = float(evidence.first[0, column]) if column < evidence.first.shape[1] else 0.0, first
    for own in np.flatnonzero((model.columns == column) & model.learned.copied)[:1].tolist():
        if before < NEEDED and (taught := float(model.taught(evidence)[0, own])) >= before:
            before, found = taught, [*_for(model, evidence, own), *(first if taught < NEEDED else [])]
    falls = model.falls(evidence)[0]
    causes = [each for each, columns in model.falling.items() if column in columns and falls[each]]
    if causes and before >= NEEDED:
        return [_against(model, evidence, max(causes, key=falls.__getitem__)), *found]
    return found


def _for(model: TrainedModel, evidence: Evidence, word: int) -> Iterator[Reason]:
    """The weightiest term, and any other without which the word would not have been given."""
    examples, terms = _photos(model, evidence, model.learned.positive[:, word]), evidence.terms[0, word]
    lead = float(terms.sum() + model.learned.offsets[word] - logit(NEEDED))
    if evidence.like_example[0, word]:
        yield Reason("examples", "it is nearly the same as a photo that you gave the word", 1, None, examples)
    elif lead < 0 or not model.learned.spreads[word]:
        yield Reason("examples", "it is not enough like your examples", -1, None, examples)
    else:
        texts = ["it fits the word's own meaning", *(term.says for term in model.terms)]
        for term in np.argsort(-terms)[: max((terms > lead).sum(), 1)].tolist():
            figures = f"that adds {terms[term]:.1f} to the log odds, which are {lead:.1f} more than needed"
            yield Reason("examples", texts[term], float(terms[term]), None, examples, figures)
            examples = ()


def _against(model: TrainedModel, evidence: Evidence, word: int) -> Reason:
    learned, label = model.learned, model.day_one.vocabulary.label
    name, kind, figures = f"“{label(str(learned.words[word]))}”", "rejections", ""
    if evidence.like_rejection[0, word]:
        text = f"it is nearly the same as a photo that you took {name} from"
    elif evidence.excepted[0, word] > 0.5 >= evidence.mistaken[0, word]:
        shown = [f"“{label(learned.known[term])}”" for term in learned.mistakes.rules[word] if term >= 0]
        kind, text = "rule", f"your corrections say: not {name} where there is {' and '.join(shown)}"
    elif learned.mistakes.directions[word].any():
        text = f"it is like photos that you took {name} from"
        figures = f"the chance that it is the same mistake is {evidence.mistaken[0, word]:.0%}"
    else:
        text = f"you took {name} from nearly all the photos that had it"
    return Reason(kind, text, -1, None, _photos(model, evidence, learned.negative[:, word]), figures)


def _photos(model: TrainedModel, evidence: Evidence, among: Flags) -> tuple[str, ...]:
    """The keys of those training photos that are most like this one."""
    rows = np.flatnonzero(among)
    best = rows[np.argsort(-evidence.look.likeness[0, rows], kind="stable")[:PHOTOS]]
    return tuple(key for key in model.learned.keys[best].tolist() if key)
