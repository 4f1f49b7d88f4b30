"""An album: a folder of links to photos."""

import os
from collections.abc import Iterable
from pathlib import Path

from fuzzytagger.errors import TaggerError, cause_of


def link(paths: Iterable[str], folder: Path) -> None:
    """Link each photo that the folder lacks. Nothing is replaced: a name that is taken gets a number."""
    folder.mkdir(parents=True, exist_ok=True)
    present = {os.path.realpath(path) for path in folder.iterdir()}
    numbers: dict[str, int] = {}
    for path in map(Path, paths):
        name = path.name
        while os.path.realpath(path) not in present:
            try:
                (folder / name).symlink_to(path)
                break
            except FileExistsError:
                numbers[path.name] = numbers.get(path.name, 1) + 1
                name = f"{path.stem} ({numbers[path.name]}){path.suffix}"
            except OSError as error:
                raise TaggerError(f"{folder}: links can't be made here: {cause_of(error)}") from None
