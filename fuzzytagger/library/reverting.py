"""Taking back an entry of the journal."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.journal import Action, Author, Journal, JournalEntry, PhotoChange
from fuzzytagger.keywords import changes
from fuzzytagger.keywords.paths import leaf_of
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.word import Source, Status, statuses
from fuzzytagger.library.gate import Access
from fuzzytagger.library.report import Outcome, Report, Tally
from fuzzytagger.library.sync.recorder import Heading, Recorder
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.sync import Sync

OVERTAKEN = "a later change has overtaken this one, so the photo stays as it is"
GONE = "it is no longer in the library"


def entry_to_revert(journal: Journal, number: int | None) -> JournalEntry:
    """By default the last that still stands, so that one revert after another goes back in time."""
    if number is None:
        standing = (e for e in journal.entries() if not e.reverted_by and e.action is not Action.REVERT)
        if entry := next(standing, None):
            return entry
        raise TaggerError("The journal has nothing to take back.")
    if not (entry := journal.entry(number)):
        raise TaggerError(f"The journal has no entry {number}, or no longer; `tagger log` lists them.")
    if entry.reverted_by:
        raise TaggerError(f"Entry {number} has been taken back already, by entry {entry.reverted_by}.")
    return entry


def revert(sync: Sync, author: Author, reverted: JournalEntry) -> Report:
    """Put the words that an entry changed back as they were, wherever nothing has changed them since."""
    tally, journal = Tally(), sync.journal
    by_photo: dict[int, list[PhotoChange]] = {}
    paths, overtaken = [], set[str]()
    for change in journal.changes(reverted.number):
        by_photo.setdefault(change.id, []).append(change)
    for id, (*_, change) in by_photo.items():
        found = list(filter(change.is_of, sync.index.by_ids([id])))
        if found and found[0].state != "deleted":
            paths.append(Path(found[0].path))
        else:
            tally.add(Outcome(Path(change.path), error=GONE))

    def take_back(entry: Entry) -> PhotoWords:
        words: PhotoWords | None = entry.keywords if entry.id in by_photo else None
        later = {
            leaf for change in journal.later_changes(reverted.number, entry.id) for leaf in change.leaves
        }
        for change in reversed(by_photo.get(entry.id, ())):
            words = _taken_back(words, change) if words and later.isdisjoint(change.leaves) else None
        (overtaken.discard if words else overtaken.add)(entry.path)
        return words or entry.keywords

    recorder = Recorder(journal, author, Heading(Action.REVERT, reverted.word, reverted.number))
    for outcome in sync.run(paths, Request(Access.CORRECTION, take_back, recorder)):
        if str(outcome.path) in overtaken:
            outcome = Outcome(outcome.path, error=OVERTAKEN)
        tally.add(replace(outcome, error=outcome.error or ("" if outcome.photo else GONE), repeated=False))
    number = recorder.number
    if number or not overtaken:
        with sync.index.writing():
            number = number or journal.begin(author, Action.REVERT, reverted.word, reverts=reverted.number)
            journal.note_reverted(reverted, number)
    return replace(tally.report, entry=number)


def _taken_back(words: PhotoWords, change: PhotoChange) -> PhotoWords | None:
    """None if the words are neither as the change left them, nor as it found them."""
    if change.undone is not None:
        reverse: Callable[[PhotoWords], PhotoWords] = changes.resume if change.undone else changes.undo
        return reverse(words) if words.undone == change.undone else words
    earlier = [word for word in change.before if word.source is not Source.MODEL]
    keys = {word.key for word in (*earlier, *change.after)}
    current = [word for word in words.decided if word.key in keys]
    if statuses(current) == statuses(change.after):
        return changes.restore(words, current, change.before)
    leaves = {leaf_of(key) for key in keys}
    return (
        words
        if statuses(word for word in words.decided if word.leaf in leaves) == statuses(earlier)
        else None
    )


def gains_and_losses(photos: list[PhotoChange]) -> dict[Path, tuple[list[str], list[str]]]:
    """By path, the keywords that each photo has since some changes, and those that it had before."""
    found: dict[Path, tuple[list[str], list[str]]] = {}
    for change in photos:
        before, after = (
            [word.text for word in words if word.status in (Status.OWNER, Status.PREDICTED)]
            for words in (change.before, change.after)
        )
        gained, lost = found.setdefault(Path(change.path), ([], []))
        gained += [word for word in after if word not in before]
        lost += [word for word in before if word not in after]
    return found
