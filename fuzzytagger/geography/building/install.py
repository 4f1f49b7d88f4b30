"""The program that builds the database of places. If it fails, it gives the cause on standard output."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from fuzzytagger.errors import cause_of
from fuzzytagger.processes import parent_streams
from fuzzytagger.storage import save


def install(path: Path) -> None:
    """The file appears whole or not at all, however many start this and wherever they are stopped."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f"{path.name}.lock")):
        if not is_sound(path):
            # Imported here, so that a broken data package is reported like any other failure.
            from fuzzytagger.geography.building.tables import build_database

            save(path, build_database())


def is_sound(path: Path) -> bool:
    """Whether the file is whole, as it is if another process built it while this one waited."""
    if not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(path)) as connection:
            checks = connection.execute("SELECT *, rtreecheck('extents') FROM pragma_integrity_check")
            return checks.fetchall() == [("ok", "ok")]
    except sqlite3.DatabaseError:
        return False


def main(path: str) -> None:
    _, to_parent = parent_streams()
    try:
        install(Path(path))
    except Exception as error:
        file = f"{error.filename or path}: " if isinstance(error, OSError) else ""
        with to_parent:
            to_parent.write(f"{file}{cause_of(error)}".encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
