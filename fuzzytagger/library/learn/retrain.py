"""Learning from the owner's keywords and corrections, and going back on it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.journal import Action, Author, JournalEntry
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.library.gate import Access
from fuzzytagger.library.learn.examples import Teaching
from fuzzytagger.library.learn.rescore import Rescored, rescore
from fuzzytagger.library.report import Report, Tally
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.sync import Sync
from fuzzytagger.model.interface import Examples, JudgingModel
from fuzzytagger.model.verdict import Verdict
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary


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


@dataclass(frozen=True)
class Training:
    sync: Sync
    author: Author

    def retrain(self, dry_run: bool = False, reverts: JournalEntry | None = None) -> Lesson:
        """Fit a new model on the stored vectors and bring the library up to it. A dry run changes nothing."""
        models = self.sync.models
        teaching, model = Teaching(self.sync.index, models.vocabulary), models.untrained()
        if examples := self._examples(
            teaching, Vectors.open(self.sync.index, model.features.version), dry_run
        ):
            model.fit(examples)
        elif teaching.statements():
            raise TaggerError(
                "This model has not looked at your labelled photos yet; `tagger tag` does that."
            )
        del examples
        positive = Counter(word for labels in teaching.photos.values() for word in labels.positive)
        negative = Counter(word for labels in teaching.photos.values() for word in labels.negative)
        known = set(model.words)
        # Only some models judge their words. Any other has learned those that it knows.
        verdicts = {word: Verdict.LEARNED if word in known else Verdict.TOO_FEW for word in positive}
        verdicts |= model.verdicts if isinstance(model, JudgingModel) else {}
        verdicts |= dict.fromkeys(teaching.people, Verdict.PERSON)
        verdicts |= dict.fromkeys(teaching.blocked, Verdict.BLOCKED)
        if dry_run:
            rescored = rescore(self.sync, model, after_training=True)
        else:
            before = models.store.version(model)
            models.store.save(model)
            models.store.note_examples(model, teaching.statements())
            del model  # the rescoring loads its own
            rescored = self._apply(Action.RETRAIN, before, reverts)
        photos = sum(bool(labels.positive or labels.negative) for labels in teaching.photos.values())
        return Lesson(_words(models.vocabulary, verdicts, positive, negative, rescored), photos, rescored)

    def rollback(self, reverts: JournalEntry | None = None) -> Lesson:
        """Put the model before the last training back in use. The owner's corrections all stay."""
        models, before = self.sync.models, self._model_in_use()
        models.store.rollback(models.untrained())
        rescored = self._apply(Action.ROLLBACK, before, reverts)
        return Lesson(_words(models.vocabulary, {}, Counter(), Counter(), rescored), 0, rescored)

    def revert(self, entry: JournalEntry) -> Report:
        """Take back an entry of the journal that changed the model. A rollback is taken back by training."""
        if entry.model != self._model_in_use():
            raise TaggerError(
                f"A later retraining has overtaken entry {entry.number}, so nothing was changed."
            )
        trained = self._was_training(entry)
        rescored = (self.rollback(entry) if trained else self.retrain(reverts=entry)).rescored
        return replace(rescored.writes, photos=rescored.changed, changed=rescored.changed)

    def new_corrections(self) -> int:
        models = self.sync.models
        noted = models.store.noted_examples(models.untrained())
        now = Teaching(self.sync.index, models.vocabulary).statements()
        return max(len(now - noted), len(noted - now))  # a changed mind is in both

    def _was_training(self, entry: JournalEntry) -> bool:
        reverted = self.sync.journal.entry(entry.reverts or 0)
        return not self._was_training(reverted) if reverted else entry.action is Action.RETRAIN

    def _model_in_use(self) -> str:
        return self.sync.models.store.version(self.sync.models.untrained())

    def _examples(self, teaching: Teaching, vectors: Vectors, dry_run: bool) -> Examples | None:
        """Vectors that turn out to be damaged are computed again first."""
        chosen = teaching.chosen(vectors)
        examples = teaching.examples(chosen, vectors)
        if (damaged := chosen.keys() - set(examples.keys)) and not dry_run:
            paths = (Path(chosen[key].entry.path) for key in sorted(damaged))
            Tally().add_all(self.sync.run(paths, Request(Access.UNATTENDED)))
            examples = teaching.examples(chosen, vectors)
        return examples if any((*examples.positive, *examples.negative)) else None

    def _apply(self, action: Action, model_before: str, reverts: JournalEntry | None) -> Rescored:
        """Enter a change of model in the journal, and bring the library up to the new one."""
        journal, model, number = self.sync.journal, self._model_in_use(), None
        if model != model_before or reverts:
            with self.sync.index.writing():
                action, reverted = (Action.REVERT, reverts.number) if reverts else (action, None)
                number = journal.begin(self.author, action, reverts=reverted, model=model)
                if reverts:
                    journal.note_reverted(reverts, number)
        rescored = rescore(self.sync, after_training=True)
        if number:
            with self.sync.index.writing():
                journal.count_photos(number, rescored.changed)
        rescored.writes.entry = number
        return rescored


def _words(
    vocabulary: Vocabulary,
    verdicts: Mapping[str, Verdict],
    positive: Counter[str],
    negative: Counter[str],
    rescored: Rescored,
) -> tuple[WordLesson, ...]:
    lessons = [
        WordLesson(
            vocabulary.label(word),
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
