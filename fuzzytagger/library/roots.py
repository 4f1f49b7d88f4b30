"""Which folders a daemon is to watch."""

import os
from collections.abc import Sequence
from pathlib import Path

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.index import Index
from fuzzytagger.library.register import Register
from fuzzytagger.library.scan.exclusion import Exclusion, Exclusions


def roots_to_watch(
    folders: Sequence[Path], index: Index, register: Register, exclusions: Exclusions, *, typed: bool
) -> list[Path]:
    """Without those that a scan of another one reaches.

    A missing folder is a drive that is away if the library knows it. Otherwise, if it was `typed` just now,
    it is a slip of the keyboard.
    """
    roots, known = list(dict.fromkeys(folders)), register.folders
    # The settings are read only once, so a slip in them must stop the daemon now and not stall it later.
    patterns = {root: exclusions.patterns_at(root) for root in roots}
    exclusions.check()
    for root in roots:
        if os.path.isfile(root):
            raise TaggerError(f"{root}: this is a file; `tagger watch` takes folders")
        if typed and not os.path.exists(root) and root not in known and not index.find.at_or_below(root):
            raise TaggerError(f"{root}: there is no such folder")
    if new := [root for root in roots if root not in known and os.path.isdir(root)]:
        register.add(index, new)

    def reaches(outer: Path, inner: Path) -> bool:
        return outer in inner.parents and bool(Exclusion.at(outer, patterns[outer]).reach(outer, inner))

    return [root for root in roots if not any(reaches(outer, root) for outer in roots)]
