from typing import Annotated

import typer

from fuzzytagger.cli.arguments import PathsOrInput, complete_keyword, not_a_photo, photos_among
from fuzzytagger.cli.output import finish_correction
from fuzzytagger.cli.progress import progress


def add(
    word: Annotated[
        str,
        typer.Argument(
            help="Any word or phrase, or a path such as 'Pets|Rex'.", autocompletion=complete_keyword
        ),
    ],
    paths: PathsOrInput = None,
) -> None:
    """Give photos and folders a keyword, confirm a predicted one, or restore an unsure one.

    A word that your keyword tree has takes its place there. `tagger retrain` learns a word that you gave to
    named photos. Until then, a word of your own goes to no other photo.
    """
    from fuzzytagger.library.library import Library

    word, paths = not_a_photo(word), photos_among(paths)
    with Library() as library, progress("Adding", lambda: library.photos_in(paths), in_lines=True) as advance:
        report = library.add(word, paths, each=advance)
    finish_correction(report, f"Added “{report.word}” to")
