from typing import Annotated

import typer

from fuzzytagger.cli.arguments import PhotosOrInput, complete_keyword, not_a_photo, photos_among
from fuzzytagger.cli.output import finish_correction


def remove(
    word: Annotated[
        str, typer.Argument(help="A predicted keyword, or one of your own.", autocompletion=complete_keyword)
    ],
    photos: PhotosOrInput = None,
) -> None:
    """Take a keyword from photos, for good.

    It never returns to them unless you add it, and `tagger retrain` learns from it.
    """
    from fuzzytagger.library.library import Library

    with Library() as library:
        finish_correction(library.remove(not_a_photo(word), photos_among(photos)), f"Removed “{word}” from")
