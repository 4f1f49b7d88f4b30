"""A progress bar over photos, where standard error is a terminal."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.cli.output import say

if TYPE_CHECKING:
    from fuzzytagger.library.report import Outcome

QUIET_SECONDS = 0.3  # a command that is over sooner shows no bar
LINE_EVERY = 500  # photos, where there is no terminal


@contextmanager
def progress(
    verb: str, photos: Callable[[], Iterable[Path]] | None = None, *, in_lines: bool = False
) -> Iterator[Callable[[Outcome], None]]:
    """Gives the function to call with each outcome. It also prints each new error as it comes.

    `photos` gives all that are due, if they can be told. `in_lines` shows it without a terminal too.
    """
    start, done = time.monotonic(), 0
    bar: Callable[[int], None] | None = None

    def advance(outcome: Outcome) -> None:
        nonlocal done, bar
        done += 1
        if outcome.error and not outcome.repeated:
            say(f"{outcome.path}: {outcome.error}")
        if not sys.stderr.isatty():
            if in_lines and done % LINE_EVERY == 0:
                say(f"{verb}: {done:,} photos so far")
        elif time.monotonic() - start > QUIET_SECONDS:
            # Not before the first photo, since the model's download has a bar of its own.
            bar = bar or stack.enter_context(_bar(verb, photos))
            bar(done)

    try:
        with ExitStack() as stack:
            yield advance
    except KeyboardInterrupt:
        say("Stopped. Run the command again to finish.")
        raise


@contextmanager
def _bar(verb: str, photos: Callable[[], Iterable[Path]] | None) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (verb, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task(verb, total=None)
        if photos:
            threading.Thread(
                target=lambda: bar.update(task, total=sum(1 for _ in photos())), daemon=True
            ).start()
        yield lambda done: bar.update(task, completed=done)
