import os
import signal
from pathlib import Path
from typing import Annotated

import typer

Folders = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FOLDER]...", help="With none, those in the settings.", show_default=False, readable=False
    ),
]


def watch(folders: Folders = None) -> None:
    """Tag the photos in some folders, then each one that arrives, until Ctrl-C.

    It follows moves, deletions and keywords that you change in other programs, and runs at low priority.
    `tagger status` says what it is doing, and `tagger service install` starts it at every login.
    """
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _interrupt)
    try:
        from fuzzytagger.library.library import Library
        from fuzzytagger.watch.daemon import Daemon
        from fuzzytagger.watch.state import sole_daemon

        library = Library(author="daemon")
        with sole_daemon(library.places.data):
            Daemon(library, library.watching(folders or [])).run()
    except KeyboardInterrupt:
        pass
    # Python would wait for threads, and one may be stuck in a download or on a dead share.
    os._exit(0)


def _interrupt(*_: object) -> None:
    """Once, so that a second Ctrl-C does not cut the tidying short."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    raise KeyboardInterrupt
