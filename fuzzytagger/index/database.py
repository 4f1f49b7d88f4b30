"""An SQLite file that several threads and processes use at once."""

import sqlite3
import threading
from pathlib import Path

BUSY_SECONDS = 600  # a writer may be rebuilding the cache of a million photos


class _Connection(threading.local):
    """Each thread has its own."""

    opened: sqlite3.Connection | None = None


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection = _Connection()

    @property
    def sql(self) -> sqlite3.Connection:
        """This thread's connection."""
        if (connection := self._connection.opened) is None:
            connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS)
            connection.execute("PRAGMA synchronous = NORMAL")
            self._connection.opened = connection
        return connection

    @property
    def format(self) -> int:
        """0 for a new file."""
        return int(self.sql.execute("PRAGMA user_version").fetchone()[0])

    def create(self, schema: str, format: int) -> None:
        """With a write-ahead log, readers never wait for a writer."""
        self.sql.executescript(
            f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {schema} PRAGMA user_version = {format}; COMMIT;"
        )

    def fold_in_log(self) -> None:
        """Call it after a large change. A long log slows each opening until a connection is closed."""
        self.sql.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def is_sound(self) -> bool:
        try:
            return bool(self.sql.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
        except sqlite3.DatabaseError:
            return False

    def close(self) -> None:
        if connection := self._connection.opened:
            connection.close()
            self._connection.opened = None

    def delete(self) -> None:
        self.close()
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)
