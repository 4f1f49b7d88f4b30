"""The questions that the library asks of the search cache, other than the owner's queries."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fuzzytagger.index import schema
from fuzzytagger.index.cache import Cache
from fuzzytagger.index.schema import FINDABLE, IN_LIST, OWNER_DEGREE, UNWRITTEN, Work
from fuzzytagger.keywords.spelling import fold

if TYPE_CHECKING:
    from fuzzytagger.index.entry import Entry, State

# These bound the search for the photo that a file was exported from.
RECENT_PHOTOS = 1000
MAX_CANDIDATES = 32

_COLUMNS = "id, state, stamp, model, work, mode, has_facts"
_TO_READ_AGAIN = "state = 'present' AND key != '' AND work != 'failed' AND (model != ? OR NOT has_facts)"
_IN_FOLDER = "folder = ? AND state != 'deleted'"
_BELOW = "folder >= ? AND folder < ?"
_AT_OR_BELOW = f"folder = ? AND name = ? OR {_BELOW}"


class KnownPhoto(NamedTuple):
    """What a scan needs to know of an entry, which is far quicker to read than the entry itself."""

    id: int
    state: State
    stamp: str
    model: str
    work: str  # a `Work`
    mode: str  # a `Mode`
    has_facts: bool


class Counts(NamedTuple):
    photos: int
    offline: int
    pending: int
    foreign: int
    unsure: int


class Lookup:
    def __init__(self, searched: Cache) -> None:
        self._cache = searched

    # Entries.

    def twins(self, fingerprint: str) -> Iterator[Entry]:
        """The entries of one photo, at whatever paths and however it is turned."""
        return self._cache.select("key > ? AND key < ?", fingerprint, fingerprint + "~")

    def present_with_key(self, key: str) -> list[Entry]:
        return list(self._cache.select("key = ? AND state = 'present'", key))

    def with_stem(self, folder: str | Path, stem: str) -> list[Entry]:
        """The entries in a folder whose names are a stem and any suffix, deleted ones too."""
        start = os.fsencode(stem)
        condition = "folder = ? AND name >= ? AND name < ?"
        return list(self._cache.select(condition, schema.folder_bytes(folder), start, start + b"/"))

    def with_left_sidecar(self, path: str) -> Iterator[Entry]:
        """The moved photos whose sidecar is still at a path."""
        condition = "left_sidecars AND instr(document, ?)"
        return (e for e in self._cache.select(condition, json.dumps(path)) if path in e.left_sidecars)

    def taken_at(self, moment: str) -> Iterator[Entry]:
        return self._cache.select(f"taken = ? AND {FINDABLE} LIMIT ?", moment, MAX_CANDIDATES)

    def recently_predicted(self, names: Collection[str]) -> Iterator[Entry]:
        """Among the newest photos that have each word, those whose predictions include the most of them."""
        newest = "SELECT id FROM keywords WHERE folded = ? AND degree <= 1 ORDER BY id DESC LIMIT ?"
        rows = (self._cache.sql.execute(newest, (fold(name), RECENT_PHOTOS)) for name in names)
        best = Counter(id for found in rows for (id,) in found).most_common(MAX_CANDIDATES)
        return (entry for id, _ in best for entry in self._cache.select("id = ?", id))

    def failures(self) -> Iterator[Entry]:
        condition = "work != '' AND work IN (?, ?) ORDER BY folder, name"
        return self._cache.select(condition, Work.FAILED, Work.UNWRITABLE)

    # Ids.

    def findable(self) -> list[int]:
        return self._ids(FINDABLE)

    def in_order_of_key(self) -> list[int]:
        return self._ids(f"{FINDABLE} ORDER BY key, folder, name")

    def labelled(self) -> list[int]:
        """The photos that have an owner's keyword or a rejection."""
        return self._ids(f"labelled AND {FINDABLE}")

    def naming_people(self) -> list[int]:
        return self._ids(f"names_people AND {FINDABLE}")

    def outdated(self, model: str) -> list[int]:
        """The photos whose keywords another version of the model chose."""
        return self._ids(f"{FINDABLE} AND model != ?", model)

    def predicted(self, names: Collection[str]) -> list[int]:
        """The photos that have any of these words as a prediction."""
        query = f"SELECT DISTINCT id FROM keywords WHERE folded {IN_LIST} AND degree <= 1 ORDER BY id"
        rows = [*map(fold, names), *(row for name in names for row in self._cache.path_rows(name))]
        return [id for (id,) in self._cache.sql.execute(query, (json.dumps(rows),))]

    def rejecting(self, words: Collection[str]) -> list[int]:
        """The photos, deleted ones too, that reject a word of the vocabulary, or one with that digest."""
        query = f"SELECT DISTINCT id FROM rejections WHERE folded {IN_LIST}"
        return [id for (id,) in self._cache.sql.execute(query, (json.dumps(list(map(fold, words))),))]

    def offline_below(self, folder: Path) -> list[int]:
        return self._ids(f"{_BELOW} AND state = 'offline' AND key != ''", *schema.below(folder))

    def with_our_sidecar(self, path: Path, other_than: str) -> list[int]:
        """At or below a path, the photos with a sidecar that seems only ours, named in another style."""
        condition = f"({_AT_OR_BELOW}) AND state = 'present' AND our_sidecar NOT IN ('', ?)"
        return self._ids(condition, *schema.split(path), *schema.below(path), other_than)

    def holding_ours(self, path: Path, *, in_sidecars_too: bool) -> list[int]:
        """At or below a path, the photos whose files have our record."""
        holds = "(ours_inside OR our_sidecar != '')" if in_sidecars_too else "ours_inside"
        condition = f"({_AT_OR_BELOW}) AND state = 'present' AND mode = 'tagged' AND {holds}"
        return self._ids(condition, *schema.split(path), *schema.below(path))

    def keys_of(self, ids: Collection[int]) -> list[tuple[int, str]]:
        """Each with its id."""
        query = f"SELECT id, key FROM photos WHERE id {IN_LIST}"
        return self._cache.sql.execute(query, (json.dumps(list(ids)),)).fetchall()

    def at_or_below(self, path: Path) -> list[int]:
        """Deleted photos too."""
        return self._ids(_AT_OR_BELOW, *schema.split(path), *schema.below(path))

    # Yes or no.

    def has_photos(self) -> bool:
        return self._any(FINDABLE)

    def has_labels(self) -> bool:
        return self._any("labelled")

    def has_key(self, key: str) -> bool:
        return self._any("key = ?", key)

    def has_outdated(self, model: str) -> bool:
        return self._any(f"({FINDABLE} AND model != ? OR {_TO_READ_AGAIN})", model, model)

    def has_photos_below(self, folder: Path) -> bool:
        return self._any(f"{_BELOW} AND state != 'deleted'", *schema.below(folder))

    def is_public(self, word: str) -> bool:
        """Whether the owner has this keyword anywhere but in sidecars and catalogues."""
        query = "SELECT 1 FROM keywords WHERE folded = ? AND degree = ? AND NOT private"
        return bool(self._cache.sql.execute(query, (fold(word), OWNER_DEGREE)).fetchone())

    # For scans and the daemon.

    def known_at(self, path: str) -> KnownPhoto | None:
        return next(
            (known for _, known in self._known(f"{_IN_FOLDER} AND name = ?", *schema.split(path))), None
        )

    def known_in(self, folder: str) -> dict[str, KnownPhoto]:
        """By name."""
        query = f"SELECT name, {_COLUMNS} FROM photos WHERE {_IN_FOLDER}"
        rows = self._cache.sql.execute(query, (schema.folder_bytes(folder),))
        return {os.fsdecode(name): KnownPhoto(*row) for name, *row in rows}

    def names_starting(self, folder: str, start: str) -> list[str]:
        """The names of a folder's photos that start so."""
        query = f"SELECT name FROM photos WHERE {_IN_FOLDER} AND name >= ? AND name < ?"
        bounds = os.fsencode(start), os.fsencode(start) + b"\xff"
        rows = self._cache.sql.execute(query, (schema.folder_bytes(folder), *bounds))
        return [os.fsdecode(name) for (name,) in rows]

    def stamps_in(self, folder: str) -> dict[str, str]:
        """By name, and empty for a photo that is offline.

        One row for a folder costs a fraction of one for each photo, and no name holds a slash.
        """
        pair = "name || '/' || CASE state WHEN 'present' THEN stamp ELSE '' END"
        query = f"SELECT CAST(group_concat({pair}, '/') AS BLOB) FROM photos WHERE {_IN_FOLDER}"
        (joined,) = self._cache.sql.execute(query, (schema.folder_bytes(folder),)).fetchone()
        parts = iter(os.fsdecode(joined).split("/") if joined else ())
        return dict(zip(parts, parts, strict=True))

    def folders_below(self, folder: Path) -> list[str]:
        """Each folder that has entries, without a separator at its end."""
        rows = self._cache.sql.execute(
            f"SELECT DISTINCT folder FROM photos WHERE {_BELOW}", schema.below(folder)
        )
        return [os.path.dirname(os.fsdecode(found)) for (found,) in rows]

    def unwritten(self) -> dict[str, KnownPhoto]:
        """By path, the photos whose files are behind the index."""
        return dict(self._known(UNWRITTEN))

    def present_and_outdated(self, model: str) -> dict[str, KnownPhoto]:
        return dict(self._known(_TO_READ_AGAIN, model))

    def stamps_of_written(self) -> Iterator[str]:
        return (
            stamp for (stamp,) in self._cache.sql.execute(f"SELECT stamp FROM photos WHERE NOT ({UNWRITTEN})")
        )

    def generation(self) -> str:
        """A token that changes with every change to the index."""
        return str(self._cache.sql.execute("SELECT token FROM generation").fetchone()[0])

    # Others.

    def counts(self) -> Counts:
        from fuzzytagger.keywords.photo_words import Mode

        sums = "count(*), total(state = 'offline'), total(work IN (?, ?)), total(mode = ?), total(unsure)"
        query = f"SELECT {sums} FROM photos WHERE {FINDABLE}"
        row = self._cache.sql.execute(query, (Work.PENDING, Work.CORRECTED, Mode.FOREIGN)).fetchone()
        return Counts(*map(int, row))

    def keys_with_keyword(self, name: str) -> list[str]:
        """Of the photos that are present, those that have it least surely first."""
        query = """SELECT key FROM keywords JOIN photos USING (id)
            WHERE folded = ? AND state = 'present' ORDER BY degree"""
        return [key for (key,) in self._cache.sql.execute(query, (fold(name),))]

    def _ids(self, condition: str, *values: object) -> list[int]:
        return [id for (id,) in self._cache.sql.execute(f"SELECT id FROM photos WHERE {condition}", values)]

    def _any(self, condition: str, *values: object) -> bool:
        return bool(self._ids(f"{condition} LIMIT 1", *values))

    def _known(self, condition: str, *values: object) -> Iterator[tuple[str, KnownPhoto]]:
        rows = self._cache.sql.execute(
            f"SELECT folder, name, {_COLUMNS} FROM photos WHERE {condition}", values
        )
        return ((os.fsdecode(folder + name), KnownPhoto(*row)) for folder, name, *row in rows.fetchall())
