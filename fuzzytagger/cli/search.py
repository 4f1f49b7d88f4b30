import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from fuzzytagger.cli.arguments import Json, complete_keyword
from fuzzytagger.cli.output import counted, print_json, say, visible
from fuzzytagger.errors import TaggerError

SIMILAR_LIMIT = 50  # every photo is more or less like an example, so that ranking has no end of its own


def search(
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="[QUERY]...", help="Whatever you remember.", autocompletion=complete_keyword),
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Find by a description, in most languages.")
    ] = None,
    similar: Annotated[
        Path | None, typer.Option(metavar="PHOTO", help="Rank by likeness to a photo.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help=f"At most this many. By default all, or {SIMILAR_LIMIT} with --similar."
        ),
    ] = None,
    sort: Annotated[
        Literal["best", "date"], typer.Option(case_sensitive=False, help="The best first, or the newest.")
    ] = "best",
    shots: Annotated[
        bool, typer.Option("--shots", help="Print one file for a RAW and its JPEG, or for a live photo.")
    ] = False,
    count: Annotated[bool, typer.Option("--count", help="Print only how many there are.")] = False,
    json: Json = False,
    null: Annotated[bool, typer.Option("-0", "--null", help="End each path with NUL, for xargs -0.")] = False,
    link_to: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", file_okay=False, help="Also make an album of links to the photos."),
    ] = None,
) -> None:
    """Find photos. Prints their paths, best first, and exits with 1 if there are none.

    ```
    tagger search dog beach
    tagger search Paris June 2019
    tagger search red car
    tagger search '(dog or cat) not people'
    tagger search any:cat                     # as a keyword, or in a name or text
    tagger search place:Rome person:Anna text:harbour name:IMG_0412 camera:nikon
    tagger search date:2019..2021 in:Holidays rating:4..5 is:raw
    tagger search --like "child blowing out candles" date:2023-06
    ```
    """
    from fuzzytagger.library.library import Library

    like = (like or "").strip() or None
    if not (query or like or similar):
        raise TaggerError("Say what to look for, such as: tagger search dog beach")
    with Library() as library:
        usual = SIMILAR_LIMIT if similar else None
        found = library.search(
            query or [], like=like, similar=similar, limit=limit or usual, sort=sort, shots=shots
        )
    if found.reading:
        say(f"Read as: {found.reading}")
    if count:
        print(len(found))
    elif json:
        for photo in found:
            print_json(photo)
    else:
        shown = _clickable if sys.stdout.isatty() and not null else str
        sys.stdout.writelines(shown(path) + ("\0" if null else "\n") for path in found.paths())
    sys.stdout.flush()
    if not limit and found.total > len(found):
        say(f"These are the best {len(found)} of {found.total:,}; --limit gives more.")
    if link_to and found:
        from fuzzytagger.library.search.album import link

        link(found.paths(), link_to)
        say(f"{link_to} has links to {counted(len(found), 'photo')}.")
    if not found and not count:
        say("No photo matches." if library.has_photos() else "No photo is tagged yet: see `tagger tag`.")
    for hint in found.hints:
        say(hint)
    if found.more:
        more = counted(len(found.more.ids), "more photo")
        say(f"Names and texts count with `any:`. This finds {more}: {found.more.query}")
    raise typer.Exit(0 if found else 1)


def _clickable(path: str) -> str:
    return f"\x1b]8;;{Path(path).as_uri()}\x1b\\{visible(path)}\x1b]8;;\x1b\\"
