"""Turning the changes that a sync makes to photos' words into entries of the journal."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

from fuzzytagger.index.entry import Entry
from fuzzytagger.index.journal import Action, Author, Journal, PhotoChange
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.word import Source, Status, Word, statuses

_ACTIONS = {Status.OWNER: Action.ADD, Status.REJECTED: Action.REMOVE, Status.UNSURE: Action.DOUBT}


class Heading(NamedTuple):
    action: Action
    word: str = ""
    reverts: int | None = None


class Recorder:
    """With a heading, all changes make one entry. Without, each added or removed word has its own."""

    def __init__(self, journal: Journal, author: Author, heading: Heading | None = None) -> None:
        self._journal, self._author, self._heading = journal, author, heading
        self._numbers: dict[Heading, int] = {}
        self._waiting: dict[Heading, list[PhotoChange]] = defaultdict(list)

    @property
    def number(self) -> int | None:
        """That of the heading's entry, once a photo has changed."""
        return self._numbers.get(self._heading) if self._heading else None

    def note(self, entry: Entry, before: PhotoWords, after: PhotoWords) -> None:
        change = PhotoChange(entry.id, entry.path, entry.fingerprint)
        if self._heading:
            self._note_request(self._heading, change, before, after)
        elif before.decided != after.decided:
            self._note_edits(change, before, after)

    def save(self) -> None:
        """Call it with the index's lock held."""
        if not self._waiting:
            return
        with closing(self._journal):  # `tagger reindex` may replace its file while a daemon runs
            if not self._heading and self._journal.newest() not in self._numbers.values():
                self._numbers.clear()  # somebody else has made an entry since, so ours are finished
            for heading, changes in self._waiting.items():
                if heading not in self._numbers:
                    action, word, reverts = heading
                    self._numbers[heading] = self._journal.begin(self._author, action, word, reverts=reverts)
                self._journal.extend(self._numbers[heading], changes)
        self._waiting.clear()

    def _note_request(
        self, heading: Heading, change: PhotoChange, before: PhotoWords, after: PhotoWords
    ) -> None:
        """The predictions that it cost are kept too, since a word that a photo has is kept more readily."""
        if before.decided != after.decided:
            still = {word.name for word in after.predicted}
            lost = [word for word in before.predicted if word.name not in still]
            replaced = [word for word in before.decided if word not in after.words]
            new = [word for word in after.decided if word not in before.words]
            self._waiting[heading].append(change._replace(before=(*replaced, *lost), after=tuple(new)))
        elif before.undone != after.undone and (
            before.predicted or after.predicted or plan.holds_ours(before)
        ):
            self._waiting[heading].append(change._replace(undone=after.undone))

    def _note_edits(self, change: PhotoChange, before: PhotoWords, after: PhotoWords) -> None:
        """A word that only moved in the tree, or came with a file, is no correction."""
        old, new = _by_leaf(before.decided), _by_leaf(after.decided)
        for leaf in sorted(old.keys() | new.keys()):
            replaced = [word for word in old[leaf] if not statuses([word]) & statuses(new[leaf])]
            arrived = [word for word in new[leaf] if not statuses([word]) & statuses(old[leaf])]
            has_moved = [word.status for word in replaced] == [word.status for word in arrived]
            if (
                has_moved
                or any(word.source is Source.FILE for word in arrived)
                or self._has_it(change.id, arrived)
            ):
                continue
            action = _ACTIONS[arrived[0].status] if arrived else Action.WITHDRAW
            heading = Heading(action, (arrived or replaced)[0].text)
            self._waiting[heading].append(change._replace(before=tuple(replaced), after=tuple(arrived)))

    def _has_it(self, id: int, arrived: list[Word]) -> bool:
        """A kill between the journal and the index leaves a correction to be found again in the file."""
        with closing(self._journal):
            last = (
                self._journal.last_change(id)
                if any(word.source is not Source.PROGRAM for word in arrived)
                else None
            )
        return last is not None and statuses(last.after) == statuses(arrived)


def _by_leaf(words: Iterable[Word]) -> defaultdict[str, list[Word]]:
    found = defaultdict[str, list[Word]](list)
    for word in words:
        if word.source is not Source.DIGEST:
            found[word.leaf].append(word)
    return found
