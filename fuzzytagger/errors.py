"""Errors that are meant for people: each is one line, and is shown without a traceback."""

from pathlib import Path


class TaggerError(Exception):
    """Something that the owner can understand and mend. It stops the operation."""


class PhotoError(TaggerError):
    """A fault in one file. The other photos carry on."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def cause_of(error: Exception) -> str:
    """Why something failed, in words that can follow a file's name."""
    if isinstance(error, PhotoError):
        return error.cause
    if isinstance(error, OSError) and error.strerror:
        return error.strerror[0].lower() + error.strerror[1:]
    return str(error) or type(error).__name__
