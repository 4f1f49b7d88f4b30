"""Which folders to watch."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.errors import TaggerError
from fuzzytagger.library.scan.exclusion import Exclusion

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library


def roots_of(library: Library, named: Sequence[Path]) -> list[Path]:
    """The named folders, or else the settings', with links resolved and none twice.

    A missing folder is a drive that is away if the library knows it, and otherwise a slip of the keyboard.
    """
    settings = library.settings
    roots = list(dict.fromkeys(library.locate(folder) for folder in named or settings.folders))
    if not roots:
        raise TaggerError(
            f"Name a folder, as in `tagger watch ~/Pictures`, or set `folders` in {library.places.settings}"
        )
    # The settings are read only once, so a slip there must stop the daemon now and not stall it later.
    Exclusion().over(os.sep, settings.exclude)
    if settings.model != "default" or settings.language != "en":
        library.new_model()
    known = library.register.folders
    for root in roots:
        if os.path.isfile(root):
            raise TaggerError(f"{root}: this is a file; `tagger watch` takes folders")
        if named and not os.path.exists(root) and root not in known and not library.index.ids_at(root):
            raise TaggerError(f"{root}: there is no such folder")
    if new := [root for root in roots if root not in known and os.path.isdir(root)]:
        library.remember(new)

    def covers(outer: Path, inner: Path) -> bool:
        return outer in inner.parents and bool(Exclusion.at(outer, settings.exclude).reach(outer, inner))

    return [root for root in roots if not any(covers(outer, root) for outer in roots)]
