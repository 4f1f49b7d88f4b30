"""Arguments that several commands share."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from fuzzytagger.errors import TaggerError

Json = Annotated[bool, typer.Option("--json", help="Print one line of JSON for each photo.")]
PhotosOrInput = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PHOTO]...",
        help="With none, or -, paths are read from standard input: one a line, or as `search -0` prints them.",
        show_default=False,
        readable=False,
    ),
]
PhotosAndFolders = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="Photos and folders.", show_default=False, readable=False),
]


def named_or_piped(paths: list[Path] | None) -> list[Path]:
    if paths and paths != [Path("-")]:
        return paths
    if not paths and sys.stdin.isatty():
        raise TaggerError("Name the photos, or pipe their paths in from `tagger search`.")
    data = sys.stdin.buffer.read()
    lines = data.split(b"\0") if b"\0" in data else data.removeprefix(b"\xef\xbb\xbf").splitlines()
    return [Path(os.fsdecode(line)) for line in lines if line.strip()]
