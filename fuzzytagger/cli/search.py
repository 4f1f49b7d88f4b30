import sys
from pathlib import Path
from typing import Annotated

import typer

from fuzzytagger.cli.arguments import Json, complete_keyword
from fuzzytagger.cli.output import counted, print_json, say, visible
from fuzzytagger.errors import TaggerError

LIKENESS_LIMIT = 50  # every photo is more or less alike, so these rankings have no end of their own


def search(
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="[QUERY]...", help="Keywords and filters.", autocompletion=complete_keyword),
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Rank by a description, in most languages.")
    ] = None,
    similar: Annotated[
        Path | None, typer.Option(metavar="PHOTO", help="Rank by likeness to a photo.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help=f"At most this many. By default all, or {LIKENESS_LIMIT} by likeness."
        ),
    ] = None,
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
    tagger search '(dog or cat) not people'
    tagger search "polar bear" date:2019..2021 in:Holidays
    tagger search is:untagged
    tagger search rejected:dog
    tagger search --like "child blowing out candles" date:2023-06
    ```
    """
    from fuzzytagger.library.library import Library

    like = (like or "").strip() or None
    if not (query or like or similar):
        raise TaggerError("Say what to look for, such as: tagger search dog beach")
    with Library() as library:
        usual = LIKENESS_LIMIT if like or similar else None
        found = library.search(query or [], like=like, similar=similar, limit=limit or usual)
    for hint in found.hints:
        say(hint)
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
    if not found and not found.hints and not count:
        say("No photo matches." if library.has_photos() else "No photo is tagged yet: see `tagger tag`.")
    raise typer.Exit(0 if found else 1)


def _clickable(path: str) -> str:
    return f"\x1b]8;;{Path(path).as_uri()}\x1b\\{visible(path)}\x1b]8;;\x1b\\"
