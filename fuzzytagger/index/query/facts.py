"""Finding photos by their names, texts and areas."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from fuzzytagger.index.query.tree import Fact
from fuzzytagger.index.schema import FINDABLE, IN_LIST
from fuzzytagger.index.terms import BOUNDARY, terms_of, terms_of_folder


class FactFinder:
    """`roots` gives the folders that were tagged."""

    def __init__(self, sql: sqlite3.Connection, roots: Callable[[], Sequence[Path]] = tuple) -> None:
        self._sql, self._roots = sql, roots

    def ids(self, fact: Fact) -> set[int]:
        """SQLite hands a list over as JSON several times as quickly as row by row."""
        queries = (each for kind in fact.kinds for each in self._queries(fact, kind))
        lists = (
            self._sql.execute(f"SELECT json_group_array(id) FROM ({q})", (value,)) for q, value in queries
        )
        return set[int]().union(*(json.loads(found.fetchone()[0]) for found in lists))

    def narrowed(self, fact: Fact) -> Fact:
        """With only those kinds in which some photo has it."""
        return fact._replace(kinds=tuple(kind for kind in fact.kinds if self._is_in(fact, kind)))

    def is_area(self, text: str) -> bool:
        """Whether it is the whole name of a town, region or country in which some photo was taken."""
        return bool(
            self._sql.execute("SELECT 1 FROM area_names WHERE terms = ?", (terms_of(text),)).fetchone()
        )

    def terms_starting(self, letter: str) -> set[str]:
        """The terms of all facts, and the names of areas, that start with a letter."""
        self._sql.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(main, texts, row)")
        query = """SELECT term FROM temp.terms WHERE term >= :first AND term < :last
            UNION SELECT terms FROM area_names WHERE terms >= :first AND terms < :last"""
        rows = self._sql.execute(query, {"first": letter, "last": letter + "\U0010ffff"})
        folders = self._sql.execute("SELECT terms FROM folders WHERE instr(terms, ?)", (f" {letter}",))
        in_folders = (term for (terms,) in folders for term in terms.split() if term.startswith(letter))
        return {*(term for (term,) in rows), *in_folders}

    def _is_in(self, fact: Fact, kind: str) -> bool:
        return any(
            self._sql.execute(f"{query} LIMIT 1", (value,)).fetchone()
            for query, value in self._queries(fact, kind)
        )

    def _queries(self, fact: Fact, kind: str) -> Iterator[tuple[str, object]]:
        """SQL for the ids of the photos that have it in one kind of fact, each with its one value."""
        texts = [fact.text] if kind in ("place", "person") else [fact.text, *fact.other_forms]
        if not (phrases := sorted(set(map(terms_of, texts)) - {""})):
            return
        if kind == "folder":
            for folder in self._folders(phrases):
                yield f"SELECT id FROM photos WHERE folder = ? AND {FINDABLE}", folder
            return
        if kind == "place":  # an area has its whole name, or Wales would find New South Wales
            yield (
                f"SELECT id FROM area_names JOIN located USING (area) WHERE terms {IN_LIST}",
                json.dumps(phrases),
            )
        either = " OR ".join(f'"{phrase}"' for phrase in phrases)  # terms hold no quotation marks
        yield "SELECT rowid AS id FROM texts WHERE texts MATCH ?", f"{kind} : ({either})"

    def _folders(self, phrases: list[str]) -> Iterator[bytes]:
        for phrase in (f" {each} " for each in phrases):
            rows = self._sql.execute("SELECT folder, terms FROM folders WHERE instr(terms, ?)", (phrase,))
            for folder, terms in rows.fetchall():
                if phrase in terms.removeprefix(self._above_library):
                    yield folder

    @cached_property
    def _above_library(self) -> str:
        """The terms of the levels above the folder that holds all photos. They say nothing of any."""
        ends = self._sql.execute("SELECT min(folder) FROM folders UNION SELECT max(folder) FROM folders")
        folders = [*(Path(os.fsdecode(folder)) for (folder,) in ends), *self._roots()]
        holding_all = (above for above in folders[0].parents if all(above in f.parents for f in folders))
        return f" {terms_of_folder(str(next(holding_all, '')))} {BOUNDARY}"
