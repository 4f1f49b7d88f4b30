from typing import Annotated

import typer

from fuzzytagger.cli.arguments import complete_keyword
from fuzzytagger.cli.output import counted, finish, say, visible
from fuzzytagger.cli.progress import progress


def block(
    word: Annotated[
        str | None,
        typer.Argument(help="With none, the blocked words are listed.", autocompletion=complete_keyword),
    ] = None,
) -> None:
    """Never predict a word, and take it from the photos that we gave it.

    Its parents and its kinds stay, and so does the word wherever it is your own. `tagger unblock` lifts this.
    """
    from fuzzytagger.library.library import Library

    if word is None:
        for blocked in (words := Library().blocked()):
            print(visible(blocked))
        if not words:
            say("No word is blocked.")
        return
    with Library() as library, progress("Blocking") as advance:
        report = library.block(word, each=advance)
    done = f"Blocked “{report.word}”, and took it from {counted(report.photos, 'photo')}"
    finish(report, done if report.entry else f"“{report.word}” is blocked already")
