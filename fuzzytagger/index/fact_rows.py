"""An entry's names, texts and areas as rows of the search cache."""

import os
import sqlite3
from collections.abc import Sequence

from fuzzytagger.facts import NO_FACTS
from fuzzytagger.geography import gazetteer
from fuzzytagger.geography.area import Area
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.schema import TEXT_COLUMNS, split
from fuzzytagger.index.terms import terms_of, terms_of_all, terms_of_folder
from fuzzytagger.keywords.paths import PLACES
from fuzzytagger.keywords.spelling import identity


def put_facts(sql: sqlite3.Connection, entry: Entry, before: Entry) -> None:
    """Only rows that differ from those of the entry `before` are written. Call it after changing `photos`."""
    if (texts := _texts(entry)) != (old_texts := _texts(before)):
        if old_texts:
            sql.execute("DELETE FROM texts WHERE rowid = ?", (entry.id,))
        if texts:
            values = entry.id, *(terms_of_all(texts[column]) for column in TEXT_COLUMNS)
            sql.execute(
                f"INSERT INTO texts (rowid, {', '.join(TEXT_COLUMNS)}) VALUES (?, ?, ?, ?, ?, ?)", values
            )
    old, new = _areas(before), _areas(entry)
    for area in old - new:
        sql.execute("DELETE FROM located WHERE area = ? AND id = ?", (area.key, entry.id))
        if not _has_photos(sql, area):
            sql.execute("DELETE FROM area_names WHERE area = ?", (area.key,))
    for area in new - old:
        if not _has_photos(sql, area):
            names = set(map(terms_of, {area.name, *gazetteer.names(area.key)})) - {""}
            sql.executemany("REPLACE INTO area_names VALUES (?, ?)", [(name, area.key) for name in names])
        sql.execute("REPLACE INTO located VALUES (?, ?)", (area.key, entry.id))
    if entry.path != before.path:
        _put_folder(sql, entry.path, before.path)


def _put_folder(sql: sqlite3.Connection, path: str, old_path: str) -> None:
    if old_path:
        is_empty = "NOT EXISTS (SELECT 1 FROM photos WHERE folder = :folder)"
        sql.execute(
            f"DELETE FROM folders WHERE folder = :folder AND {is_empty}", {"folder": split(old_path)[0]}
        )
    folder = split(path)[0]
    if path and not sql.execute("SELECT 1 FROM folders WHERE folder = ?", (folder,)).fetchone():
        terms = terms_of_folder(os.path.dirname(path))
        sql.execute("INSERT INTO folders VALUES (?, ?)", (folder, f" {terms} "))


def _has_photos(sql: sqlite3.Connection, area: Area) -> bool:
    return bool(sql.execute("SELECT 1 FROM located WHERE area = ?", (area.key,)).fetchone())


def _is_findable(entry: Entry) -> bool:
    return entry.state != "deleted" and bool(entry.fingerprint)


def _areas(entry: Entry) -> set[Area]:
    return set(entry.facts.areas) if entry.facts and _is_findable(entry) else set()


def _texts(entry: Entry) -> dict[str, Sequence[str]]:
    if not _is_findable(entry):
        return {}
    facts, paths = entry.facts or NO_FACTS, (word.path for word in entry.keywords.owner)
    in_tree = (level for path in paths if identity(path[0]) in PLACES for level in path[1:])
    return {
        "place": [*facts.place_fields, *in_tree],
        "person": entry.people,
        "text": [facts.title, facts.caption, *facts.other_texts],
        "name": [os.path.basename(entry.path)],
        "camera": [facts.camera, facts.lens],
    }
