"""The journal: every correction, undo, retraining and change to the tree, and how to revert each."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from fuzzytagger import storage
from fuzzytagger.index import documents
from fuzzytagger.index.database import Database
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.decisions import Difference
from fuzzytagger.keywords.renaming import Move
from fuzzytagger.keywords.word import Source, Word

FORMAT = 2  # the first had no changes to the tree
# The oldest entries go once either limit is passed. The newest stays, however large it is.
MAX_ENTRIES = 10_000
MAX_PHOTO_CHANGES = 200_000

SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    number INTEGER PRIMARY KEY AUTOINCREMENT, time TEXT, author TEXT, action TEXT, word TEXT, photos INTEGER,
    reverts INTEGER, reverted_by INTEGER, model TEXT
);
CREATE TABLE IF NOT EXISTS changes (
    serial INTEGER PRIMARY KEY, number INTEGER, id INTEGER, path BLOB, fingerprint TEXT, change TEXT
);
CREATE TABLE IF NOT EXISTS tree_changes (
    number INTEGER PRIMARY KEY, new_word TEXT, finished INTEGER, change TEXT
);
CREATE INDEX IF NOT EXISTS changes_by_entry ON changes (number);
CREATE INDEX IF NOT EXISTS changes_by_photo ON changes (id);
"""
_CORRECTION = "(SELECT model FROM entries WHERE entries.number = changes.number) IS NULL"


class Action(StrEnum):
    ADD = "add"
    LABEL = "label"  # an add to folders, which is no request to learn the word
    REMOVE = "remove"
    WITHDRAW = "withdraw"
    DOUBT = "unsure"  # a word of the owner's left a file, perhaps by accident
    UNDO = "undo"
    RETRAIN = "retrain"
    TEACH = "teach"  # a retraining that starts to learn one word
    STOP = "stop"  # and one that stops
    ROLLBACK = "rollback"
    RENAME = "rename"
    BLOCK = "block"
    UNBLOCK = "unblock"
    IMPORT = "import"  # its word is the name of the list's file
    REVERT = "revert"


class Author(StrEnum):
    COMMAND = "command"  # or a Python program
    PAGE = "page"
    DAEMON = "daemon"
    DARKTABLE = "darktable"
    OTHER_PROGRAM = "another program"


class JournalEntry(NamedTuple):
    number: int
    time: str  # local, as in 2023-06-14T09:30:00
    author: Author
    action: Action
    word: str
    photos: int  # how many it changed
    reverts: int | None  # the entry that it took back
    reverted_by: int | None
    model: str | None  # the trained model that it put in use
    new_word: str | None = None  # None unless it changed the tree; what a rename made of its word


class PhotoChange(NamedTuple):
    id: int
    path: str
    fingerprint: str
    before: tuple[Word, ...] = ()  # the words that it took away or altered
    after: tuple[Word, ...] = ()  # the decided words that it left in their place, or a model's new words
    undone: bool | None = None  # whether the photo was undone afterwards, if that is what changed
    moves: tuple[Move, ...] = ()  # what a rename made of its keywords

    def is_of(self, entry: Entry) -> bool:
        """Ids start again in an index that was lost, so one alone does not show that it is the same photo."""
        return entry.id == self.id and (self.fingerprint == entry.fingerprint or self.path == entry.path)

    @property
    def is_of_predictions(self) -> bool:
        return all(word.source is Source.MODEL for word in (*self.before, *self.after))

    @property
    def leaves(self) -> set[str]:
        return {word.leaf for word in (*self.before, *self.after)}


class TreeChange(NamedTuple):
    """All that it takes to finish a change to the keyword tree, or to take it back."""

    difference: Difference  # to the owner's decisions
    photos: Sequence[PhotoChange] = ()  # to their decided words
    predictions: Sequence[str] | None = ()  # the names whose photos are to be judged again, or None for all
    learned: Sequence[str] = ()  # the old and the new spelling of a learned word, unless it was merged


class Journal(Database):
    """Write to it with the index's lock held."""

    @classmethod
    def at(cls, folder: Path) -> "Journal":
        """Its file is made by the first entry."""
        return cls(folder / "journal.sqlite")

    def begin(
        self,
        author: Author,
        action: Action,
        word: str = "",
        *,
        reverts: int | None = None,
        model: str | None = None,
        tree: TreeChange | None = None,
        new_word: str = "",
    ) -> int:
        """Start an entry, and return its number. A change to the `tree` is entered before it is made."""
        if not self._exists():
            self.create(SCHEMA, FORMAT)
        row = (time.strftime("%Y-%m-%dT%H:%M:%S"), author, action, word, reverts, model)
        with self.sql:
            cursor = self.sql.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, 0, ?, NULL, ?)", row)
            number = cursor.lastrowid
            assert number
            self._drop_oldest(number)
            if tree:
                stored = json.dumps(tree._replace(photos=()))
                self.sql.execute("INSERT INTO tree_changes VALUES (?, ?, 0, ?)", (number, new_word, stored))
                self._add_changes(number, tree.photos)
        return number

    def extend(self, number: int, changes: Sequence[PhotoChange]) -> None:
        with self.sql:
            self._add_changes(number, changes)

    def tree_change(self, number: int) -> TreeChange:
        (stored,) = self.sql.execute("SELECT change FROM tree_changes WHERE number = ?", (number,)).fetchone()
        decided = [change for change in self.changes(number) if not change.is_of_predictions]
        return TreeChange(*json.loads(stored))._replace(photos=decided)

    def unfinished(self) -> list[JournalEntry]:
        return list(self._entries("NOT finished ORDER BY number"))

    def finish(self, number: int, photos: int) -> None:
        with self.sql:
            self.sql.execute("UPDATE tree_changes SET finished = 1 WHERE number = ?", (number,))
            self.sql.execute("UPDATE entries SET photos = ? WHERE number = ?", (photos, number))

    def note_reverted(self, entry: JournalEntry, by: int) -> None:
        """If the entry was a revert itself, what it took back stands again, and so on down the chain."""
        earlier: JournalEntry | None = entry
        with self.sql:
            for reverted_by in cycle([by, None]):
                if not earlier:
                    break
                self.sql.execute(
                    "UPDATE entries SET reverted_by = ? WHERE number = ?", (reverted_by, earlier.number)
                )
                earlier = self.entry(earlier.reverts or 0)

    def forget(self, ids: Iterable[int]) -> None:
        if self._exists():
            with self.sql:
                self.sql.executemany("DELETE FROM changes WHERE id = ?", [(id,) for id in ids])

    def entries(self) -> Iterator[JournalEntry]:
        """The newest first."""
        return self._entries("1 ORDER BY number DESC")

    def entry(self, number: int) -> JournalEntry | None:
        return next(self._entries("number = ?", number), None) if 0 < number < 2**63 else None

    def changes(self, number: int, limit: int = -1) -> list[PhotoChange]:
        return self._changes("number = ? ORDER BY serial LIMIT ?", number, limit)

    def newest(self) -> int:
        return next((entry.number for entry in self._entries("1 ORDER BY number DESC LIMIT 1")), 0)

    def last_change(self, id: int) -> PhotoChange | None:
        return next(iter(self._changes(f"id = ? AND {_CORRECTION} ORDER BY serial DESC LIMIT 1", id)), None)

    def later_changes(self, number: int, id: int) -> list[PhotoChange]:
        """What corrections after this one did to a photo, leaving out those that cancel each other."""
        standing = "SELECT number FROM entries WHERE number > ? AND reverted_by IS NULL AND reverts IS NULL"
        return self._changes(f"id = ? AND {_CORRECTION} AND number IN ({standing})", id, number)

    def _exists(self) -> bool:
        if not self.path.exists() or not (found := self.format):
            return False
        storage.check_format(self.path, found, FORMAT)
        if found < FORMAT:
            self.create(SCHEMA, FORMAT)
        return True

    def _add_changes(self, number: int, changes: Sequence[PhotoChange]) -> None:
        rows = [(number, c.id, os.fsencode(c.path), c.fingerprint, _change_as_json(c)) for c in changes]
        self.sql.executemany("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)", rows)
        self.sql.execute("UPDATE entries SET photos = photos + ? WHERE number = ?", (len(changes), number))

    def _entries(self, condition: str, *values: object) -> Iterator[JournalEntry]:
        query = (
            f"SELECT entries.*, new_word FROM entries LEFT JOIN tree_changes USING (number) WHERE {condition}"
        )
        rows = self.sql.execute(query, values).fetchall() if self._exists() else []
        return (JournalEntry(row[0], row[1], Author(row[2]), Action(row[3]), *row[4:]) for row in rows)

    def _changes(self, condition: str, *values: object) -> list[PhotoChange]:
        if not self._exists():
            return []
        rows = self.sql.execute(
            f"SELECT id, path, fingerprint, change FROM changes WHERE {condition}", values
        )
        return [_to_change(id, path, fingerprint, json.loads(text)) for id, path, fingerprint, text in rows]

    def _drop_oldest(self, newest: int) -> None:
        query = """SELECT number FROM changes WHERE serial <= (SELECT max(serial) FROM changes) - ?
            ORDER BY serial DESC LIMIT 1"""
        (overflowing,) = self.sql.execute(query, (MAX_PHOTO_CHANGES,)).fetchone() or (0,)
        last = min(max(overflowing, newest - MAX_ENTRIES), newest - 1)
        for table in ("changes", "tree_changes", "entries"):
            self.sql.execute(f"DELETE FROM {table} WHERE number <= ?", (last,))


def _change_as_json(change: PhotoChange) -> str:
    before, after = (list(map(documents.from_word, words)) for words in (change.before, change.after))
    return json.dumps([before, after, change.undone, *change.moves], separators=(",", ":"))


def _to_change(id: int, path: bytes, fingerprint: str, stored: list[Any]) -> PhotoChange:
    before, after = (tuple(map(documents.to_word, words)) for words in stored[:2])
    moves = tuple(Move(tuple(old), tuple(new)) for old, new in stored[3:])
    return PhotoChange(id, os.fsdecode(path), fingerprint, before, after, stored[2], moves)
