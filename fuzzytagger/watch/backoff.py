"""Faults that a daemon must outlast: a full disk, a mistyped vocabulary, a model that can't be fetched."""

import logging
import sqlite3

from fuzzytagger.errors import TaggerError, cause_of

log = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = 2.0, 600.0
MENDABLE = (TaggerError, OSError, sqlite3.DatabaseError)  # any other error is a fault in the program


class Backoff:
    """The fault that stops one part of the daemon. It is logged once, and retried ever less often."""

    def __init__(self) -> None:
        self.message = ""
        self._wait = 0.0

    def note(self, error: Exception) -> float:
        """Returns the seconds to wait."""
        message = describe(error)
        if message != self.message:
            log.error("%s (the daemon keeps trying)", message)
        self.message, self._wait = message, min(max(FIRST_WAIT, 2 * self._wait), LONGEST_WAIT)
        return self._wait

    def clear(self) -> None:
        self.message, self._wait = "", 0.0


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {cause_of(error)}"
    if isinstance(error, sqlite3.DatabaseError):
        return f"The index can't be used: {error}"
    return " ".join(cause_of(error).splitlines()) if isinstance(error, MENDABLE) else repr(error)
