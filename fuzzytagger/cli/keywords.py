from json import dumps
from typing import Annotated

import typer

from fuzzytagger.cli.output import say, visible


def keywords(
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each keyword.")] = False,
) -> None:
    """List every keyword with its number of photos, the commonest first."""
    from fuzzytagger.library.library import Library

    counts = Library().keywords()
    for word, count in counts:
        print(dumps({"word": word, "count": count}) if json else f"{count:>7}  {visible(word)}")
    if not counts:
        say("No photo has a keyword yet: see `tagger tag`.")
