from fuzzytagger.cli.arguments import PhotosAndFolders, named_or_piped
from fuzzytagger.cli.output import counted, finish
from fuzzytagger.cli.progress import progress


def undo(paths: PhotosAndFolders) -> None:
    """Take our keywords out of photos and folders again.

    Our record goes too, and any sidecar that holds nothing else. Your own keywords stay.
    The daemon then leaves these photos alone, until you `tagger tag` them.
    """
    from fuzzytagger.library.library import Library

    paths = named_or_piped(paths)
    with Library() as library, progress("Undoing", library, paths) as advance:
        report = library.undo(paths, each=advance)
    finish(report, f"Took our keywords out of {report.written:,} of {counted(report.photos, 'photo')}")
