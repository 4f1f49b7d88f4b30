from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from fuzzytagger.cli.advice import advice_lines
from fuzzytagger.cli.output import by_kind, counted, visible

if TYPE_CHECKING:
    from fuzzytagger.watch.state import State
    from fuzzytagger.watch.status import Status

MAX_FAILURES = 20


def status(
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object, with every failure.")] = False,
) -> None:
    """Say whether the daemon runs, which folders are online, what waits, and which photos failed and why."""
    from dataclasses import asdict
    from json import dumps

    from fuzzytagger.library.library import Library
    from fuzzytagger.watch.status import Status

    found = Status.of(Library())
    if json:
        document = asdict(found)
        if found.daemon:
            del document["daemon"]["folders"]
        summary = document.pop("library")
        print(dumps({"running": found.daemon is not None, **document, **summary}))
    else:
        for label, text in _lines(found):
            print(visible(f"{label:10}{text}"))


def _lines(found: Status) -> Iterator[tuple[str, str]]:
    summary = found.library
    yield "Daemon", _daemon(found.daemon) if found.daemon else "not running; `tagger watch` starts it"
    for problem in found.daemon.problems if found.daemon else ():
        yield "Problem", problem
    for folder in found.folders:
        timed = f", scanned on a timer since {folder.timed}" if folder.timed and folder.online else ""
        yield "Folder", f"{folder.path}: {'online' if folder.online else 'offline'}{timed}"
    yield (
        "Photos",
        f"{summary.photos:,}" + (f", of which {summary.offline:,} offline" if summary.offline else ""),
    )
    if summary.pending:
        yield (
            "Unwritten",
            f"{counted(summary.pending, 'photo')}, in the index alone; `tagger tag` writes them",
        )
    if summary.unsure:
        left = f"{counted(summary.unsure, 'photo')} lost a keyword of yours, perhaps by accident"
        yield "Unsure", f"{left}; `tagger search is:unsure` finds them"
    if summary.foreign:
        yield (
            "Shared",
            f"{counted(summary.foreign, 'photo')} tagged by another library; `tagger tag` takes over",
        )
    if summary.passed_over:
        yield "Not read", by_kind(summary.passed_over)
    yield from advice_lines(summary.advice)
    for failure in summary.failed[:MAX_FAILURES]:
        yield "Failed", f"{failure.path}: {failure.error}"
    if (more := len(summary.failed) - MAX_FAILURES) > 0:
        yield "Failed", f"{more:,} more; `tagger status --json` lists them all"
    yield "Settings", found.settings
    yield "Index", found.data


def _daemon(state: State) -> str:
    text = f"running{f' (process {state.pid})' if state.pid else ''}, {state.activity}"
    if state.backlog:
        text += f": {counted(state.backlog, 'photo')} to go"
    if state.seconds_left is not None:
        text += f", about {_duration(state.seconds_left)} left"
    return text


def _duration(seconds: int) -> str:
    if seconds < 90:
        return counted(max(seconds, 1), "second")
    return (
        counted(round(seconds / 60), "minute") if seconds < 5400 else counted(round(seconds / 3600), "hour")
    )
