from typing import Annotated

import typer

from fuzzytagger.cli.arguments import complete_keyword
from fuzzytagger.cli.output import counted, finish, visible
from fuzzytagger.cli.progress import progress


def rename(
    old: Annotated[
        str, typer.Argument(help="A word, or a path such as 'Places|UK'.", autocompletion=complete_keyword)
    ],
    new: Annotated[
        str, typer.Argument(help="A new spelling, a path to move it to, or a word to merge it into.")
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the photos that would change, and change nothing.")
    ] = False,
) -> None:
    """Respell, move or merge a keyword everywhere, with all that stands below it.

    It may be yours, learned, or one of ours. Photos that are offline follow when they are back, and
    `tagger revert` takes it all back. To move a word to the top of the tree, start with a bar: '|Cornwall'.
    """
    from fuzzytagger.library.library import Library

    with Library() as library, progress("Renaming", in_lines=True) as advance:
        each = (lambda outcome: print(visible(outcome.path))) if dry_run else advance
        report = library.rename(old, new, dry_run=dry_run, each=each)
    done = "Would rename" if dry_run else "Renamed"
    finish(report, f"{done} “{report.word}” to “{report.new_word}” on {counted(report.photos, 'photo')}")
