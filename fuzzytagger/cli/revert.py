from typing import Annotated

import typer

from fuzzytagger.cli.log import describe
from fuzzytagger.cli.output import counted, finish, say


def revert(
    number: Annotated[
        int | None,
        typer.Argument(
            metavar="[N]", help="Its number in `tagger log`. By default, the last that still stands."
        ),
    ] = None,
) -> None:
    """Take back a correction, an undo, a retraining, or a change to the keyword tree.

    A photo on which the same word has been changed again since then stays as it is, and is named.
    """
    from fuzzytagger.library.library import Library

    with Library() as library:
        report = library.revert(number)
        entries = {entry.number: entry for entry in library.log()}
        for error in report.errors:
            say(error)
        if report.entry and (reverted := entries.get(entries[report.entry].reverts or 0)):
            what = describe(reverted, library.changed_by(reverted.number, 1))
            partly = f", on {counted(report.photos, 'photo')}" if report.errors else ""
            finish(report, f"Took back entry {reverted.number} ({what}){partly}")
        finish(report, "Took it back" if report.entry else "Nothing was taken back")
