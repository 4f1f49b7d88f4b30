from typing import Annotated

import typer

from fuzzytagger.cli.arguments import PathsOrInput, complete_keyword, not_a_photo, photos_among
from fuzzytagger.cli.output import finish_correction
from fuzzytagger.cli.progress import progress


def remove(
    word: Annotated[
        str,
        typer.Argument(
            help="A predicted keyword, or one of your own or its path.", autocompletion=complete_keyword
        ),
    ],
    paths: PathsOrInput = None,
) -> None:
    """Take a keyword from photos for good, or from those in a folder that have it.

    It never returns to them unless you add it, and `tagger retrain` learns from it.
    """
    from fuzzytagger.library.library import Library

    word, paths = not_a_photo(word), photos_among(paths)
    with Library() as library, progress("Removing", in_lines=True) as advance:
        report = library.remove(word, paths, each=advance)
    finish_correction(report, f"Removed “{report.word}” from")
