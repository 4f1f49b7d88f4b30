from pathlib import Path
from typing import Annotated

import typer

from fuzzytagger.cli.output import counted, finish
from fuzzytagger.cli.progress import progress


def reindex(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FOLDER]...", help="By default, every folder that was tagged or watched."),
    ] = None,
) -> None:
    """Rebuild a lost or damaged index from the photos.

    Corrections come back from the files, and all that can still be read of the old index is kept.
    No photo is written.
    """
    from fuzzytagger.library.library import Library

    with Library() as library:
        roots = folders or list(library.folders())
        with progress("Reading", lambda: library.photos_in(roots)) as advance:
            report = library.reindex(folders or (), each=advance)
    finish(report, f"Read {counted(report.photos, 'photo')} into the index")
