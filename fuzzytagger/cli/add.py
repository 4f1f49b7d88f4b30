from typing import Annotated

import typer

from fuzzytagger.cli.arguments import PhotosOrInput, complete_keyword, not_a_photo, photos_among
from fuzzytagger.cli.output import finish_correction


def add(
    word: Annotated[
        str, typer.Argument(help="Any word or phrase, such as a pet's name.", autocompletion=complete_keyword)
    ],
    photos: PhotosOrInput = None,
) -> None:
    """Give photos a keyword, confirm a predicted one, or restore an unsure one.

    `tagger retrain` then learns from it. Until then, a word of your own goes to no other photo.
    """
    from fuzzytagger.library.library import Library

    with Library() as library:
        finish_correction(library.add(not_a_photo(word), photos_among(photos)), f"Added “{word}” to")
