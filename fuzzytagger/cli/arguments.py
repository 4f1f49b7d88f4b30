"""Arguments that several commands share."""

import os
import re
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
        help="With none, or -, paths are read from standard input, as `search` or `search -0` prints them.",
        show_default=False,
        readable=False,
    ),
]
PathsOrInput = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...",
        help="Photos and folders. With none, or -, paths are read from standard input, one on each line.",
        show_default=False,
        readable=False,
    ),
]
PhotosAndFolders = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="Photos and folders.", show_default=False, readable=False),
]


def complete_keyword(incomplete: str) -> list[str]:
    """The library's keywords, for the shell. A fault must not spill into the line that is being typed."""
    from fuzzytagger.library.library import Library

    try:
        words = Library().words()
    except TaggerError:
        return []
    # A shell splits and expands what it is offered, so a keyword is offered only as far as it is plain.
    plain = (re.split(r"[^\w.-]", word)[0] for word in words)
    return [word for word in dict.fromkeys(plain) if word and word.startswith(incomplete)]


def named_or_piped(paths: list[Path] | None) -> list[Path]:
    if paths and paths != [Path("-")]:
        return paths
    if not paths and sys.stdin.isatty():
        raise TaggerError("Name the photos, or pipe their paths in from `tagger search`.")
    data = sys.stdin.buffer.read()
    lines = data.split(b"\0") if b"\0" in data else data.removeprefix(b"\xef\xbb\xbf").splitlines()
    return [Path(os.fsdecode(line)) for line in lines if line.strip()]


def photos_among(paths: list[Path] | None) -> list[Path]:
    """Named or piped, without the sidecars and other files that a shell's `*` brings along."""
    from fuzzytagger.formats import PHOTO_SUFFIXES

    given = named_or_piped(paths)
    photos = [path for path in given if path.suffix.lower() in PHOTO_SUFFIXES or not os.path.isfile(path)]
    if given and not photos:
        raise TaggerError(f"{given[0]}: this is not a photo")
    return photos


def not_a_photo(word: str) -> str:
    """Where the keyword is left out, the first photo's path would be written into the others."""
    from fuzzytagger.formats import PHOTO_SUFFIXES

    if os.path.splitext(word)[1].lower() in PHOTO_SUFFIXES and os.path.isfile(word):
        raise TaggerError(f"{word} is a photo. The keyword comes first, and then the photos.")
    if (os.path.isabs(word) or word.endswith(os.sep) or word.startswith(".")) and os.path.isdir(word):
        raise TaggerError(f"{word} is a folder. The keyword comes first, and then the folders.")
    return word
