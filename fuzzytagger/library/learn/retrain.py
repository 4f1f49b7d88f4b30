"""Learning from the owner's keywords and corrections, and going back on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fuzzytagger.errors import TaggerError
from fuzzytagger.library.learn.examples import Teaching
from fuzzytagger.model.learning.verdict import Verdict
from fuzzytagger.model.store import ModelStore

if TYPE_CHECKING:
    from fuzzytagger.library.learn.rescore import Rescored
    from fuzzytagger.library.library import Library


@dataclass(frozen=True)
class WordLesson:
    word: str
    examples: int  # photos that the owner gave it
    rejections: int
    learned: bool
    note: str  # in plain words; empty for a word that only changed along with others
    gained: int  # photos
    lost: int


@dataclass(frozen=True)
class Lesson:
    words: tuple[WordLesson, ...]  # those that changed most first
    photos: int  # that have an owner's keyword or a rejection
    rescored: Rescored

    @property
    def changed(self) -> int:
        """The photos whose keywords changed, or would."""
        return self.rescored.changed


def retrain(library: Library, dry_run: bool = False) -> Lesson:
    """Fit a new model on the stored vectors and bring the library up to it. A dry run changes nothing."""
    from fuzzytagger.index.vectors import Vectors

    teaching, model, store = Teaching(library), library.new_model(), ModelStore(library.places.models)
    if examples := teaching.examples(Vectors.open(library.index, model.features.version)):
        model.fit(examples)
    elif teaching.statements():
        raise TaggerError("This model has not looked at your labelled photos yet; `tagger tag` does that.")
    del examples
    positive = Counter(word for labels in teaching.photos.values() for word in labels.positive)
    negative = Counter(word for labels in teaching.photos.values() for word in labels.negative)
    known = set(model.words)
    # Only some models judge their words. Any other has learned those that it knows.
    verdicts = {word: Verdict.LEARNED if word in known else Verdict.TOO_FEW for word in positive}
    verdicts |= getattr(model, "verdicts", {})
    verdicts |= dict.fromkeys(teaching.people, Verdict.PERSON) | dict.fromkeys(
        teaching.blocked, Verdict.BLOCKED
    )
    if dry_run:
        rescored = library.rescore(model)
    else:
        store.save(model)
        store.note_examples(model, teaching.statements())
        del model
        rescored = library.rescore()
    photos = sum(bool(labels.positive or labels.negative) for labels in teaching.photos.values())
    return Lesson(_words(library, verdicts, positive, negative, rescored), photos, rescored)


def rollback(library: Library) -> Lesson:
    """Put the model before the last training back in use. The owner's corrections all stay."""
    ModelStore(library.places.models).rollback(library.new_model())
    rescored = library.rescore()
    return Lesson(_words(library, {}, Counter(), Counter(), rescored), 0, rescored)


def corrections_since_training(library: Library) -> int:
    """How many words the owner has given, rejected or taken back since the last training."""
    noted = ModelStore(library.places.models).noted_examples(library.new_model())
    now = Teaching(library).statements()
    return max(len(now - noted), len(noted - now))  # a changed mind is in both


def _words(
    library: Library,
    verdicts: Mapping[str, Verdict],
    positive: Counter[str],
    negative: Counter[str],
    rescored: Rescored,
) -> tuple[WordLesson, ...]:
    lessons = [
        WordLesson(
            library.vocabulary.label(word),
            positive[word],
            negative[word],
            word in verdicts and verdicts[word].used,
            verdicts[word].value if word in verdicts else "",
            rescored.gained[word],
            rescored.lost[word],
        )
        for word in {*verdicts, *rescored.gained, *rescored.lost}
    ]
    return tuple(sorted(lessons, key=lambda w: (not w.note, -w.gained - w.lost, -w.examples, w.word)))
