import time
from typing import Annotated

import typer

from fuzzytagger.cli.arguments import Json, PhotosAndFolders, named_or_piped
from fuzzytagger.cli.output import by_kind, counted, finish, print_json, print_line, say
from fuzzytagger.cli.progress import progress


def tag(
    paths: PhotosAndFolders,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the keywords, and write to no photo, sidecar or index.")
    ] = False,
    json: Json = False,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Send the photos to this Dask scheduler's workers to be looked at."
        ),
    ] = None,
) -> None:
    """Tag photos, videos and folders once.

    Keywords go into each photo, or into a sidecar where that is safer. Those that it had stay.
    Unchanged photos are skipped, and `tagger undo` takes ours out again. With -, paths are read from
    standard input.
    """
    from fuzzytagger.library.library import Library
    from fuzzytagger.library.report import Outcome

    start, paths = time.monotonic(), named_or_piped(paths)
    with Library() as library, progress("Tagging", lambda: library.photos_in(paths)) as advance:

        def each(outcome: Outcome) -> None:
            advance(outcome)
            if outcome.photo and json:
                print_json(outcome.photo)
            elif outcome.photo and (dry_run or outcome.path in named):
                print_line(outcome.path, outcome.photo.words)

        named = set() if dry_run else {library.locate(path) for path in paths}
        report = library.tag(paths, dry_run=dry_run, cluster=cluster, each=each)
    if report.passed_over:
        say(f"Passed over, as we don't read their kind: {by_kind(report.passed_over)}.")
    if not (report.photos or report.gone or report.failed_before):
        finish(report, "No photo was tagged" if report.errors else "There is no photo to tag there")
    written = "nothing written" if dry_run else f"{report.written:,} written"
    gone = f", {report.gone:,} gone or moved" if report.gone else ""
    summary = f"{report.changed:,} with new keywords, {written}{gone}"
    finish(report, f"{counted(report.photos, 'photo')} in {time.monotonic() - start:.1f} s: {summary}")
