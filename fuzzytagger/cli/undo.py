from typing import Annotated

import typer

from fuzzytagger.cli.arguments import PhotosAndFolders, named_or_piped
from fuzzytagger.cli.output import counted, finish, visible
from fuzzytagger.cli.progress import progress


def undo(
    paths: PhotosAndFolders,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the photos that hold our keywords, and change nothing.")
    ] = False,
) -> None:
    """Take our keywords out of photos and folders again.

    Our record goes too, and any sidecar that holds nothing else. Your own keywords stay.
    The daemon then leaves these photos alone, until you `tagger tag` them.
    """
    from fuzzytagger.library.library import Library
    from fuzzytagger.library.report import Outcome

    paths, would_change = named_or_piped(paths), 0
    with Library() as library, progress("Undoing", lambda: library.photos_in(paths)) as advance:

        def each(outcome: Outcome) -> None:
            nonlocal would_change
            advance(outcome)
            if dry_run and outcome.photo and outcome.photo.pending:
                would_change += 1
                staying = ", ".join(outcome.photo.words)
                print(visible(f"{outcome.path}{f': would keep {staying}' if staying else ''}"))

        report = library.undo(paths, dry_run=dry_run, each=each)
    done = (
        f"Would take our keywords out of {would_change:,}"
        if dry_run
        else f"Took our keywords out of {report.written:,}"
    )
    finish(report, f"{done} of {counted(report.photos, 'photo')}")
