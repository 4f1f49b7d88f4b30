"""The SQLite file of places, which is built at first use and again if it is damaged."""

import logging
import sqlite3
import threading
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from fuzzytagger.errors import TaggerError, cause_of
from fuzzytagger.places import cache_folder
from fuzzytagger.processes import spawn

# Raise this with every change to the tables, or to the rules and names that fill them.
FORMAT = 1

SCHEMA = """
-- `names` is a JSON list, and `labels` a JSON object by language.
CREATE TABLE areas (key TEXT PRIMARY KEY, name TEXT, names TEXT, labels TEXT);
-- `wider` holds the keys of the areas around a town, the widest first, with spaces between them.
CREATE TABLE towns (
    id INTEGER PRIMARY KEY, country TEXT, wider TEXT, x REAL, y REAL, z REAL, radius REAL, weight REAL
);
-- The cube around each town's built-up area.
CREATE VIRTUAL TABLE extents USING rtree(id, min_x, max_x, min_y, max_y, min_z, max_z);
-- The countries of each time zone. Nearly all have one.
CREATE TABLE zones (zone TEXT, country TEXT, PRIMARY KEY (zone, country)) WITHOUT ROWID;
"""


class Database:
    """One connection that all threads share. It is opened by the first query."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def query(self, sql: str, **values: object) -> list[Any]:
        with self._lock:
            try:
                return self._fetch(sql, values)
            except sqlite3.DatabaseError:  # the file is missing or damaged
                self._build()
            try:
                return self._fetch(sql, values)
            except sqlite3.DatabaseError as error:
                raise TaggerError(f"{self.path}: {cause_of(error)}. Delete it, and try again.") from error

    def _fetch(self, sql: str, values: Mapping[str, object]) -> list[Any]:
        if self._connection is None:
            # The file is only ever replaced whole, so SQLite need not lock it.
            address = f"{self.path.absolute().as_uri()}?mode=ro&immutable=1"
            self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.DatabaseError:
            self._connection.close()
            self._connection = None
            raise

    def _build(self) -> None:
        """Building takes hundreds of megabytes, which a process of its own gives back."""
        logging.getLogger(__name__).info("Preparing the names of places. This happens once.")
        with spawn("fuzzytagger.geography.building.install", str(self.path), quiet=True) as child:
            try:
                failure, _ = child.communicate()
            except BaseException:
                child.kill()
                raise
        if child.returncode:
            cause = failure.decode() or "the process was stopped, perhaps for lack of memory"
            raise TaggerError(f"The names of places could not be prepared: {cause}")


@cache
def shared_database() -> Database:
    """The database that all libraries of this user share."""
    return Database(cache_folder() / f"places-{FORMAT}.sqlite")
