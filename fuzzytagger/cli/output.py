"""What the commands print: results on standard output, messages on standard error."""

from __future__ import annotations

import codecs
import io
import json
import logging
import sqlite3
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from fuzzytagger.errors import TaggerError, cause_of

if TYPE_CHECKING:
    from fuzzytagger.library.photo import Photo
    from fuzzytagger.library.report import Report

MOST_KINDS = 8  # of files, in one line

# A file's name or a keyword must not break a line, or give orders to the terminal.
_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a daemon outlives its terminal, and its log may be on a full disk
            text = self.format(record)
            for line in text.splitlines() if record.exc_info else [text]:  # Flask logs a fault's traceback
                say(line)


def start() -> None:
    """Show the library's messages, and print file names as the bytes that they are."""
    logger = logging.getLogger("fuzzytagger")
    logger.setLevel(logging.INFO)
    logger.handlers = [Messages()]
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("bytes_or_escape", _bytes_or_escape)
        sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors="bytes_or_escape")


def _bytes_or_escape(error: UnicodeError) -> tuple[str | bytes, int]:
    """A keyword may have letters that the locale lacks."""
    assert isinstance(error, UnicodeEncodeError)
    try:
        return codecs.lookup_error("surrogateescape")(error)
    except UnicodeError:
        return codecs.backslashreplace_errors(error)


def visible(text: object) -> str:
    return str(text).translate(_CONTROLS)


def say(message: object) -> None:
    print(visible(message), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def by_kind(counts: Mapping[str, int]) -> str:
    """Such as `12 PDF, 3 WMV`."""
    kinds = sorted(counts, key=lambda kind: (-counts[kind], kind))
    rest = sum(counts[kind] for kind in kinds[MOST_KINDS:])
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in kinds[:MOST_KINDS]) + (
        f" and {rest:,} more" if rest else ""
    )


def print_json(photo: Photo) -> None:
    print(json.dumps(photo.as_json()))


def print_line(path: Path, words: list[str]) -> None:
    print(visible(f"{path}: {', '.join(words) or '(no keywords)'}"))


def finish(report: Report, summary: str) -> None:
    """Close a command that worked on photos. It exits with 1 if any of them failed."""
    for note in report.notes:
        say(note)
    if report.errors:
        summary += f"; {len(report.errors):,} failed"
    if report.failed_before:
        summary += f"; {report.failed_before:,} failed as before (`tagger status` says why)"
    say(f"{summary}.")
    raise typer.Exit(1 if report.errors else 0)


def finish_correction(report: Report, done: str) -> None:
    finish(report, f"{done} {counted(report.photos - report.unfinished, 'photo')}")


def explain_failure(error: Exception) -> bool:
    """Say in one line what stopped a command, unless it is a fault of ours and needs its traceback."""
    if isinstance(error, TaggerError):
        for line in str(error).splitlines():
            say(line)
    elif isinstance(error, OSError):
        say(f"{error.filename}: {cause_of(error)}" if error.filename else cause_of(error))
    elif isinstance(error, sqlite3.OperationalError):
        say(f"The index can't be used: {error}")
    elif type(error) is sqlite3.DatabaseError:
        say(f"The index is damaged ({error}). `tagger reindex` mends it.")
    else:
        return False
    return True
