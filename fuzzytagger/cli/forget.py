import typer

from fuzzytagger.cli.arguments import PhotosAndFolders, named_or_piped
from fuzzytagger.cli.output import counted, say


def forget(paths: PhotosAndFolders) -> None:
    """Drop photos and folders from the index, such as those of a drive that is gone for good.

    No file is touched. Corrections that only the index held are lost.
    """
    from fuzzytagger.library.library import Library

    count = Library().forget(named_or_piped(paths))
    say(f"Forgot {counted(count, 'photo')}." if count else "The index has no photo there.")
    raise typer.Exit(0 if count else 1)
