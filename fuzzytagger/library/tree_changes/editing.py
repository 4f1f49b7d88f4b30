"""Making a change to the tree, finishing one that was interrupted, and taking one back.

A change is entered in the journal whole before anything else is touched. So after a kill the next command
finishes it, as the same entry.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.journal import Action, Author, JournalEntry, PhotoChange, TreeChange
from fuzzytagger.index.query.engine import Engine
from fuzzytagger.keywords.decisions import Decisions, reverse
from fuzzytagger.keywords.paths import leaf_of
from fuzzytagger.keywords.renaming import Move
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.library.learn.rescore import write_pending
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.report import Each, Outcome, Report, Tally
from fuzzytagger.library.reverting import OVERTAKEN
from fuzzytagger.library.sync.sync import Sync
from fuzzytagger.library.tree import learned
from fuzzytagger.library.tree_changes.applying import Applying, is_overtaken, with_entries


class Plan(NamedTuple):
    word: str
    new_word: str
    decisions: Decisions  # as they are afterwards
    photos: Sequence[PhotoChange] = ()
    learned: Sequence[str] = ()  # see `TreeChange`
    parts_words: bool = False  # it takes back a merge, so any photo may gain one of them
    notes: Sequence[str] = ()  # for the report


@dataclass(frozen=True)
class Editing:
    sync: Sync
    author: Author
    marker: Path  # see `Places.unfinished`

    def make(self, action: Action, planning: Callable[[], Plan], each: Each | None = None) -> Report:
        with self._alone():
            return self._make(action, planning(), each)

    def rehearse(self, plan: Plan, each: Each | None) -> Report:
        """Go over the photos that a plan concerns, and change nothing."""
        index, vocabulary, tally = self.sync.index, self.sync.models.vocabulary, Tally(each)
        ids = {*index.find.predicted(self._respelled(plan.decisions)), *(change.id for change in plan.photos)}
        for page in index.pages_of(sorted(ids)):
            for entry, pending in index.to_show(page):
                if entry.state != "deleted":
                    tally.add(Outcome(Path(entry.path), Photo.of(entry, vocabulary, pending), changed=True))
        return _as_planned(tally.report, plan)

    def finish_interrupted(self) -> list[tuple[JournalEntry, Report]]:
        """A change that another process is still making is left to that."""
        with suppress(Timeout), self._lock.acquire(blocking=False):
            return self._finish_all()
        return []

    def revert(self, entry: JournalEntry, each: Each | None = None) -> Report:
        with self._alone():
            plan = self._reverse_of(entry)
            overtaken = [
                e for e, change in with_entries(self.sync.index, plan.photos) if is_overtaken(e, change)
            ]
            errors = [f"{photo.path}: {OVERTAKEN}" for photo in overtaken if photo.state != "deleted"]
            is_void = len(overtaken) == len(plan.photos) and plan.decisions == self._decisions
            report = Report() if errors and is_void else self._make(Action.REVERT, plan, each, entry.number)
            return replace(report, errors=[*errors, *report.errors])

    def _reverse_of(self, entry: JournalEntry) -> Plan:
        change, models = self.sync.journal.tree_change(entry.number), self.sync.models
        if not self._decisions.can_take(difference := reverse(change.difference)):
            raise TaggerError(
                f"A later change to the same words has overtaken entry {entry.number}; take that back first."
            )
        decisions, spellings = self._decisions.after(difference), change.learned[::-1]
        if spellings:  # a model that was trained since knows only the new one
            known = {key.partition("|")[0] for key in difference.get("trained", ())}
            later = set(models.store.versions(models.untrained())) - known
            decisions = learned.with_renaming(decisions, later, *spellings)
        was_merge = "merged" in difference or ("trained" in difference and not spellings)
        photos = list(map(_reversed, change.photos))
        return Plan(entry.new_word or entry.word, entry.word, decisions, photos, spellings, was_merge)

    @property
    def _decisions(self) -> Decisions:
        return self.sync.models.vocabulary.decisions

    @property
    def _lock(self) -> FileLock:
        return FileLock(self.marker.with_name("tree.lock"))

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._lock:
            self._finish_all()
            yield

    def _make(self, action: Action, plan: Plan, each: Each | None, reverts: int | None = None) -> Report:
        journal, difference = self.sync.journal, self._decisions.difference_to(plan.decisions)
        if not (difference or plan.photos or reverts):
            return Report(word=plan.word)
        names = None if self._concerns_every_photo(plan) else self._respelled(plan.decisions)
        change = TreeChange(difference, plan.photos, names, plan.learned)
        self.marker.touch()
        with self.sync.index.writing():
            number = journal.begin(
                self.author, action, plan.word, reverts=reverts, tree=change, new_word=plan.new_word
            )
        entry = journal.entry(number)
        assert entry
        report = self._conclude(Applying(self.sync, entry, change, each).run())
        self.marker.unlink()
        return _as_planned(report, plan)

    def _finish_all(self) -> list[tuple[JournalEntry, Report]]:
        journal, done = self.sync.journal, []
        for entry in journal.unfinished():
            report = Applying(self.sync, entry, journal.tree_change(entry.number)).run()
            report.errors += write_pending(self.sync).errors
            done.append((entry, self._conclude(report)))
        self.marker.unlink(missing_ok=True)
        return done

    def _conclude(self, report: Report) -> Report:
        assert report.entry
        with self.sync.index.writing():
            self.sync.journal.finish(report.entry, report.photos)
        return report

    def _concerns_every_photo(self, plan: Plan) -> bool:
        old, new = self.sync.models.vocabulary, self.sync.models.vocabulary_with(plan.decisions)
        return plan.parts_words or bool(old.blocked - new.blocked) or old.version != new.version

    def _respelled(self, decisions: Decisions) -> list[str]:
        """The predictions in the library that other decisions would respell, move, merge or block."""
        difference = self._decisions.difference_to(decisions)
        if difference.keys() <= {"listed", "synonyms", "categories"}:
            return []
        old, new = self.sync.models.vocabulary, self.sync.models.vocabulary_with(decisions)
        trained = (
            before or key.partition("|")[2] for key, (before, _) in difference.get("trained", {}).items()
        )
        named = set(map(identity, trained)) | (new.blocked - old.blocked)
        names = filter(None, Engine(self.sync.index.cache).in_use().values())
        words = dict.fromkeys(map(leaf_of, names))  # a suggested path goes by its last word
        return [word for word in words if identity(word) in named or old.path(word) != new.path(word)]


def _as_planned(report: Report, plan: Plan) -> Report:
    return replace(report, word=plan.word, new_word=plan.new_word, notes=[*plan.notes, *report.notes])


def _reversed(change: PhotoChange) -> PhotoChange:
    moves = tuple(Move(new, old) for old, new in change.moves)
    return change._replace(before=change.after, after=change.before, moves=moves)
