"""A progress bar over photos, where standard error is a terminal."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.cli.output import say

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library
    from fuzzytagger.library.report import Outcome


@contextmanager
def progress(verb: str, library: Library, paths: Sequence[Path]) -> Iterator[Callable[[Outcome], None]]:
    """Gives the function to call with each outcome. It also prints each new error as it comes."""
    try:
        with _bar(verb, library, paths) if sys.stderr.isatty() else nullcontext(_complain) as advance:
            yield advance
    except KeyboardInterrupt:
        say("Stopped. Run the command again to finish.")
        raise


def _complain(outcome: Outcome) -> None:
    if outcome.error and not outcome.repeated:
        say(f"{outcome.path}: {outcome.error}")


@contextmanager
def _bar(verb: str, library: Library, paths: Sequence[Path]) -> Iterator[Callable[[Outcome], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (verb, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    )
    task = bar.add_task(verb, total=None)

    def count() -> None:
        bar.update(task, total=sum(1 for _ in library.photos_in(paths)))

    def advance(outcome: Outcome) -> None:
        if not bar.live.is_started:  # not before the first photo: the model's download has a bar of its own
            bar.start()
            threading.Thread(target=count, daemon=True).start()
        _complain(outcome)
        bar.advance(task)

    try:
        yield advance
    finally:
        bar.stop()
