"""Carrying out a change to the tree that the journal holds. Each step can be repeated after a kill."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.index.journal import Action, JournalEntry, PhotoChange, TreeChange
from fuzzytagger.keywords import changes
from fuzzytagger.keywords.contents import FILE
from fuzzytagger.keywords.word import Word, statuses
from fuzzytagger.library.gate import WRITE_LIMIT, Access
from fuzzytagger.library.learn.rescore import rescore
from fuzzytagger.library.report import Each, Report, Tally
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.sync import Sync

PAGES_AT_ONCE = 16  # the index is locked for no longer than these take


@dataclass(frozen=True)
class Applying:
    sync: Sync
    entry: JournalEntry
    change: TreeChange
    each: Each | None = None

    def run(self) -> Report:
        sync, number = self.sync, self.entry.number
        sync.models.decide(lambda decisions: decisions.after(self.change.difference))
        if reverted := sync.journal.entry(self.entry.reverts or 0):
            with sync.index.writing():
                sync.journal.note_reverted(reverted, number)
        renamed = self._rename_in_index()
        owners, ours = self._write(renamed), self._judge_again()
        predicted = (change.id for change in sync.journal.changes(number) if change.is_of_predictions)
        photos = len({*predicted, *(entry.id for entry in renamed)})
        errors, notes = [*owners.errors, *ours.errors], [*owners.notes, *ours.notes]
        return Report(photos, photos, owners.written + ours.written, errors=errors, notes=notes, entry=number)

    def _rename_in_index(self) -> list[Entry]:
        """The index comes first, so that a file means the same to it before and after it is written."""
        index, by_id, renamed = self.sync.index, {change.id: change for change in self.change.photos}, []
        for ids in index.pages_of(by_id, PAGES_AT_ONCE):
            with index.writing():
                for entry, change in with_entries(index, [by_id[id] for id in ids]):
                    if _has(entry, change.before):
                        index.put(_renamed(entry, change))
                    if entry.state != "deleted" and not is_overtaken(entry, change):
                        renamed.append(entry)
        return renamed

    def _write(self, renamed: Sequence[Entry]) -> Report:
        sync, tally = self.sync, Tally(self.each)
        present = (Path(entry.path) for entry in renamed if entry.state == "present")
        for outcome in sync.run(present, Request(Access.CORRECTION)):
            tally.add(replace(outcome, repeated=False))
        entries = sync.index.by_ids(entry.id for entry in renamed)  # a write may have found a drive away
        if offline := sum(entry.state == "offline" for entry in entries):
            tally.report.notes.append(f"Photos that are offline ({offline:,}) follow when they are back.")
        written = [entry for entry in entries if entry.state == "present"]
        if kept := [e.path for e in written if e.keywords.place(FILE).has_old_words and not e.error]:
            where = "the index has" if sync.gate.writes_nothing else "their sidecars have"
            tally.report.notes.append(
                f"Photos that we may not write ({len(kept):,}, such as {kept[0]}) keep the old word inside; "
                f"{where} the new one."
            )
        return tally.report

    def _judge_again(self) -> Report:
        sync, names = self.sync, self.change.predictions
        ids = None if names is None else sync.index.find.predicted(names)
        # A list may respell most of the words that we give, and nobody should have to wait for that.
        deferred = ids if ids and len(ids) > WRITE_LIMIT and self._is_of_a_list(self.entry) else []
        if ids is None or deferred:
            sync.models.decide(lambda decisions: replace(decisions, revision=self.entry.number))
        if deferred:
            return Report(
                notes=[f"`tagger tag` respells the predictions in {len(deferred):,} photos' files."]
            )
        reverted = sync.journal.changes(self.entry.reverts) if self.entry.reverts else []
        earlier = [change for change in reverted if change.is_of_predictions]
        if ids == [] and not earlier:
            return Report()
        return rescore(sync, photos=ids, each=self.each, record=self._record, taking_back=earlier).writes

    def _record(self, photos: list[PhotoChange]) -> None:
        with self.sync.index.writing():
            self.sync.journal.extend(self.entry.number, photos)

    def _is_of_a_list(self, entry: JournalEntry) -> bool:
        reverted = self.sync.journal.entry(entry.reverts or 0)
        return self._is_of_a_list(reverted) if reverted else entry.action is Action.IMPORT


def with_entries(index: Index, photos: Sequence[PhotoChange]) -> Iterator[tuple[Entry, PhotoChange]]:
    return ((entry, each) for each in photos for entry in index.by_ids([each.id]) if each.is_of(entry))


def is_overtaken(entry: Entry, change: PhotoChange) -> bool:
    """Whether a photo's words are neither as a change expects to find them, nor as it leaves them."""
    return not (_has(entry, change.before) or (change.after and _has(entry, change.after)))


def _has(entry: Entry, words: Sequence[Word]) -> bool:
    return statuses(words) <= statuses(entry.keywords.decided)


def _renamed(entry: Entry, change: PhotoChange) -> Entry:
    keys = {word.key for word in (*change.before, *change.after)}
    old = [word for word in entry.keywords.decided if word.key in keys]
    return entry._replace(keywords=changes.rename(entry.keywords, old, change.after, change.moves))
