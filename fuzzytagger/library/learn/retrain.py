"""Learning from the owner's keywords and corrections, and going back on it.

A word outside the vocabulary spreads only once the owner has asked for that. A model is fitted on all words,
so that the others can be offered, and is stored with the list of those that it may give.
"""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.journal import Action, Author, JournalEntry, PhotoChange
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.keywords.paths import leaf_of
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.library.gate import Access
from fuzzytagger.library.learn.examples import Teaching
from fuzzytagger.library.learn.lesson import Findings, Lesson, large_losses, only_changes
from fuzzytagger.library.learn.rescore import Rescored, rescore
from fuzzytagger.library.report import Report, Tally
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.sync import Sync
from fuzzytagger.library.tree import learned
from fuzzytagger.library.tree.tree import KeywordTree
from fuzzytagger.model.film_examples import with_frames_for_films
from fuzzytagger.model.interface import Examples, JudgingModel, KeywordModel
from fuzzytagger.model.store import TaughtWords
from fuzzytagger.model.verdict import Verdict
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

MIN_ADDED = 3  # photos; adding a word to one that was missed, beside many that have it, asks for no more
GAVE_WAY = (
    "“{word}” now has your meaning, and we no longer give it in ours. `tagger teach --stop` reverses that."
)


class Order(NamedTuple):
    """What the owner asked of a training."""

    action: Action = Action.RETRAIN  # or TEACH, or STOP
    word: str = ""
    starts_added_words: bool = False
    dry_run: bool = False


@dataclass(frozen=True)
class Training:
    sync: Sync
    author: Author
    folder: Path  # the library's data

    def retrain(self, order: Order) -> Lesson:
        """Fit a new model on the stored vectors and bring the library up to it. A dry run changes nothing."""
        models, before, word = self.sync.models, self.sync.models.taught(), identity(order.word)
        is_namesake = order.action is Action.TEACH and self._tree.has_namesake(order.word)
        vocabulary = models.vocabulary
        if is_namesake:  # our word gives way to the owner's, if that can be learned
            vocabulary = models.vocabulary_with(learned.with_namesake(vocabulary.decisions, word))
        stopped = before.stopped - {word} | ({word} if order.action is Action.STOP else set())
        teaching, model = Teaching(self.sync.index, vocabulary, stopped), models.untrained(vocabulary)
        self._check(order, teaching, before)
        findings = self._findings(order, teaching, self._fit(model, teaching, order.dry_run), before)
        if is_namesake and not findings.verdicts[teaching.words[word]].used:
            return findings.lesson(Rescored(), [])
        if order.dry_run or self.author is Author.DAEMON:
            trial = rescore(self.sync, (model, findings.taught))
            if order.dry_run:
                return findings.lesson(trial, [])
            if waiting := large_losses(models.vocabulary, trial):
                return self._conclude(model, teaching, findings.lesson(Rescored(), waiting))
        version = self._model_in_use()
        if is_namesake:
            models.decide(lambda decisions: learned.with_namesake(decisions, word))
        models.store.save(model, findings.taught)
        models.decide(lambda decisions: learned.without_renamings(decisions, self._model_in_use()))
        model = models.untrained()  # the rescoring loads its own
        rescored = self._apply(order, version)
        if is_namesake:
            rescored.writes.notes.append(GAVE_WAY.format(word=order.word))
        return self._conclude(model, teaching, findings.lesson(rescored, []))

    def rollback(self) -> Lesson:
        """Put the model before the last training back in use. The owner's corrections all stay."""
        models, before = self.sync.models, self._model_in_use()
        models.store.rollback(models.untrained())
        return only_changes(models.vocabulary, self._apply(Order(Action.ROLLBACK), before))

    def revert(self, entry: JournalEntry) -> Report:
        """Take back an entry of the journal that changed the model."""
        models, before = self.sync.models, self._model_in_use()
        if entry.model != before:
            hint = " `tagger teach --stop` stops a word." if entry.action is Action.TEACH else ""
            raise TaggerError(
                f"A later retraining has overtaken entry {entry.number}, so nothing was changed.{hint}"
            )
        (models.store.redo if self._went_back(entry) else models.store.rollback)(models.untrained())
        rescored = self._apply(Order(Action.REVERT), before, entry)
        return replace(rescored.writes, photos=rescored.changed, changed=rescored.changed)

    def new_corrections(self) -> int:
        models = self.sync.models
        noted = models.store.noted_examples(models.untrained())
        now = Teaching(self.sync.index, models.vocabulary, models.taught().stopped).statements()
        return max(len(now - noted), len(noted - now))  # a changed mind is in both

    @property
    def _tree(self) -> KeywordTree:
        return KeywordTree(self.sync.index, self.sync.models.vocabulary)

    def _went_back(self, entry: JournalEntry) -> bool:
        reverted = self.sync.journal.entry(entry.reverts or 0)
        return not self._went_back(reverted) if reverted else entry.action is Action.ROLLBACK

    def _check(self, order: Order, teaching: Teaching, taught: TaughtWords) -> None:
        vocabulary = teaching.vocabulary
        name = vocabulary.name(order.word)
        if order.action is Action.STOP and name in vocabulary:
            how = "`tagger revert` takes back a retraining, and `tagger block` blocks a word"
            raise TaggerError(
                f"“{order.word}” is in the vocabulary, so it needs no teaching to be given. {how}."
            )
        is_known = name in vocabulary or name in teaching.words or name in taught.learning
        if order.action is not Action.RETRAIN and not is_known:
            advice = " Name a few that show it." if order.action is Action.TEACH else ""
            raise TaggerError(f"No photo has “{order.word}” as a keyword of yours.{advice}")

    def _fit(self, model: KeywordModel, teaching: Teaching, dry_run: bool) -> dict[str, Verdict]:
        vectors = Vectors.open(self.sync.index, model.features.version)
        if examples := self._examples(teaching, vectors, dry_run):
            model.fit(with_frames_for_films(examples, model))
        elif teaching.statements():
            raise TaggerError(
                "This model has not looked at your labelled photos yet; `tagger tag` does that."
            )
        known, given = set(model.words), {w for labels in teaching.photos.values() for w in labels.positive}
        # Only some models judge their words. Any other has learned those that it knows.
        verdicts = {word: Verdict.LEARNED if word in known else Verdict.TOO_FEW for word in given}
        verdicts |= model.verdicts if isinstance(model, JudgingModel) else {}
        verdicts |= dict.fromkeys(teaching.namesakes - verdicts.keys(), Verdict.OTHER_MEANING)
        verdicts |= dict.fromkeys(teaching.people, Verdict.PERSON)
        return verdicts | dict.fromkeys(teaching.blocked, Verdict.BLOCKED)

    def _findings(
        self, order: Order, teaching: Teaching, verdicts: dict[str, Verdict], before: TaughtWords
    ) -> Findings:
        vocabulary, entries = teaching.vocabulary, list(self.sync.journal.entries())
        named = {vocabulary.name(order.word)} if order.word else set()
        private = {name for name in named if name not in vocabulary}
        learning, stopped = before.learning, before.stopped
        if order.action is Action.TEACH:
            learning, stopped = learning | private, stopped - private
        elif order.action is Action.STOP:
            learning, stopped = learning - private, stopped | private
        elif order.starts_added_words:
            learnable = {vocabulary.name(word) for word, verdict in verdicts.items() if verdict.used}
            learning |= (self._added_by_command(entries, teaching) & learnable) - stopped
        recent = takewhile(lambda entry: entry.model is None, entries)
        asked = named or {
            _name_in(entry.word, vocabulary) for entry in recent if entry.author is Author.COMMAND
        }
        taught = TaughtWords(learning, stopped)
        return Findings(vocabulary, teaching, verdicts, taught, learning - before.learning, asked)

    def _added_by_command(self, entries: list[JournalEntry], teaching: Teaching) -> set[str]:
        """The private words that `add` gave to named photos, and not to folders, on the page or elsewhere."""
        vocabulary, added = teaching.vocabulary, Counter[str]()
        for entry in reversed(entries):
            name = _name_in(entry.word, vocabulary)
            if entry.action is Action.ADD and entry.author is Author.COMMAND and not entry.reverted_by:
                added[name] += entry.photos
            elif entry.action is Action.RENAME and entry.new_word and not entry.reverted_by:
                added.update({_name_in(entry.new_word, vocabulary): added.pop(name, 0)})
            elif entry.action in (Action.TEACH, Action.STOP):  # the owner has since said what they want
                added.pop(name, None)
        having = Counter(vocabulary.name(w) for labels in teaching.photos.values() for w in labels.positive)
        return {
            w
            for w, count in added.items()
            if w not in vocabulary and count >= max(1, min(MIN_ADDED, having[w] / 2))
        }

    def _conclude(self, model: KeywordModel, teaching: Teaching, lesson: Lesson) -> Lesson:
        self.sync.models.store.note_examples(model, teaching.statements())
        lesson.advice.save(self.folder)
        return lesson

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

    def _apply(self, order: Order, model_before: str, reverts: JournalEntry | None = None) -> Rescored:
        """Enter a change of model in the journal, and bring the library up to the new one."""
        journal, index, model = self.sync.journal, self.sync.index, self._model_in_use()
        learning = self.sync.models.taught().learning
        self.sync.models.decide(lambda decisions: learned.in_step(decisions, learning, model, self._tree))
        if model == model_before and not reverts:
            return rescore(self.sync)
        with index.writing():
            reverted = reverts.number if reverts else None
            number = journal.begin(self.author, order.action, order.word, reverts=reverted, model=model)
            if reverts:
                journal.note_reverted(reverts, number)

        def record(changes: list[PhotoChange]) -> None:
            with index.writing():
                journal.extend(number, changes)

        rescored = rescore(self.sync, record=record)
        rescored.writes.entry = number
        return rescored


def _name_in(keyword: str, vocabulary: Vocabulary) -> str:
    """The name of the last word of a path."""
    return vocabulary.name(leaf_of(keyword))
