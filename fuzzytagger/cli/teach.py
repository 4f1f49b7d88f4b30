from pathlib import Path
from typing import Annotated

import typer

from fuzzytagger.cli.arguments import complete_keyword, not_a_photo, photos_among
from fuzzytagger.cli.output import counted, finish
from fuzzytagger.cli.retrain import report
from fuzzytagger.errors import TaggerError


def teach(
    word: Annotated[
        str, typer.Argument(help="Any word, such as a pet's name.", autocompletion=complete_keyword)
    ],
    photos: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PHOTO]...",
            help="About five that show it, unless some have it already. - reads paths from standard input.",
            show_default=False,
            readable=False,
        ),
    ] = None,
    stop: Annotated[
        bool, typer.Option("--stop", help="Stop learning it. Its predictions go, and your own stay.")
    ] = False,
) -> None:
    """Add a word to some photos, learn it, and give it to others like them.

    From then on, new photos get it too, and your corrections to it count by themselves.
    """
    from fuzzytagger.library.library import Library

    if stop and photos:
        raise TaggerError("--stop takes no photos. `tagger remove` takes a word from some.")
    with Library() as library:
        word = not_a_photo(word).strip()
        lesson = (
            library.stop_teaching(word)
            if stop
            else library.teach(word, photos_among(photos) if photos else ())
        )
    report(lesson)
    word = word.rpartition("|")[2].strip()
    own = next((each for each in lesson.words if each.asked), None)
    if stop:
        done = f"Stopped learning “{word}”"
    elif own and own.learned and own.examples:
        done = f"Learned “{word}”"
    else:
        done = f"Retrained, but “{word}” goes to no more photos than before"
    finish(lesson.rescored.writes, f"{done}; the keywords of {counted(lesson.changed, 'photo')} changed")
