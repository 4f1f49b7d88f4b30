"""What a training did, word by word, and what it offers."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from fuzzytagger.library.advice import Advice, Loss
from fuzzytagger.library.learn.examples import Teaching
from fuzzytagger.library.learn.rescore import Rescored
from fuzzytagger.model.store import TaughtWords
from fuzzytagger.model.verdict import Verdict
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

# An unattended retraining waits if it would take a word from more photos than this, and this share of them.
MAX_LOST, MAX_LOST_SHARE = 5, 0.1
LABEL = "it is a label, which goes to no other photo until you use `tagger teach`"
STOPPED = "you stopped learning it"


@dataclass(frozen=True)
class WordLesson:
    word: str
    examples: int  # photos that the owner gave it
    rejections: int
    learned: bool
    note: str  # in plain words; empty for a word that only changed along with others
    gained: int  # photos
    lost: int
    started: bool = False  # from this training on, it spreads
    asked: bool = False  # the owner has just corrected or named it


@dataclass(frozen=True)
class Lesson:
    words: tuple[WordLesson, ...]  # those that changed most first
    photos: int  # that have an owner's keyword or a rejection
    rescored: Rescored
    advice: Advice = field(default_factory=Advice)

    @property
    def changed(self) -> int:
        """The photos whose keywords changed, or would."""
        return self.rescored.changed


@dataclass(frozen=True)
class Findings:
    """A training's verdicts, beside what the owner has said. Words in `taught` and `asked` go by name."""

    vocabulary: Vocabulary
    teaching: Teaching
    verdicts: Mapping[str, Verdict]
    taught: TaughtWords
    started: Collection[str]
    asked: Collection[str]

    def lesson(self, rescored: Rescored, waiting: list[Loss]) -> Lesson:
        labels = self.teaching.photos.values()
        positive = Counter(word for each in labels for word in each.positive)
        negative = Counter(word for each in labels for word in each.negative)
        words = []
        for word in {*self.verdicts, *rescored.gained, *rescored.lost}:
            name, verdict = self.vocabulary.name(word), self.verdicts.get(word)
            learned, note = bool(verdict and verdict.used), verdict.value if verdict else ""
            if learned and self._is_label(name):
                learned, note = False, STOPPED if name in self.taught.stopped else LABEL
            counts = positive[word], negative[word], learned, note, rescored.gained[word], rescored.lost[word]
            words.append(
                WordLesson(self.vocabulary.label(word), *counts, name in self.started, name in self.asked)
            )
        words.sort(key=lambda w: (not w.note, -w.gained - w.lost, -w.examples, w.word))
        offered = [
            word
            for word in sorted(self.verdicts, key=lambda w: (-positive[w], w))
            if self._could_be_learned(word)
        ]
        wrong = [
            w
            for w, verdict in self.verdicts.items()
            if verdict is Verdict.MOSTLY_WRONG and w in self.vocabulary
        ]
        advice = Advice(offered, sorted(map(self.vocabulary.label, wrong)), waiting)
        return Lesson(
            tuple(words), sum(bool(each.positive or each.negative) for each in labels), rescored, advice
        )

    def _is_label(self, name: str) -> bool:
        return name not in self.vocabulary and name not in self.taught.learning

    def _could_be_learned(self, word: str) -> bool:
        name = self.vocabulary.name(word)
        is_open = self._is_label(name) and name not in self.taught.stopped
        return (
            is_open and self.verdicts[word] is Verdict.LEARNED and not self.teaching.names_an_occasion(word)
        )


def only_changes(vocabulary: Vocabulary, rescored: Rescored) -> Lesson:
    """For a change of model without a training."""
    changes = sorted(
        {*rescored.gained, *rescored.lost}, key=lambda w: (-rescored.gained[w] - rescored.lost[w], w)
    )
    words = (
        WordLesson(vocabulary.label(w), 0, 0, False, "", rescored.gained[w], rescored.lost[w])
        for w in changes
    )
    return Lesson(tuple(words), 0, rescored)


def large_losses(vocabulary: Vocabulary, rescored: Rescored) -> list[Loss]:
    return [
        Loss(vocabulary.label(word), lost, rescored.had[word])
        for word, lost in rescored.lost.most_common()
        if lost > max(MAX_LOST, MAX_LOST_SHARE * rescored.had[word])
    ]
