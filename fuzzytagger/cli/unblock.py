from typing import Annotated

import typer

from fuzzytagger.cli.output import counted, finish
from fuzzytagger.cli.progress import progress


def unblock(word: Annotated[str, typer.Argument(help="One that `tagger block` lists.")]) -> None:
    """Predict a blocked word again, even if vocabulary.txt blocks it. No photo is decoded again."""
    from fuzzytagger.library.library import Library

    with Library() as library, progress("Unblocking") as advance:
        report = library.unblock(word, each=advance)
    done = f"Unblocked “{report.word}”; the keywords of {counted(report.photos, 'photo')} changed"
    finish(report, done if report.entry else f"“{report.word}” is not blocked")
