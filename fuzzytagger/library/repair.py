"""Looking after the index itself: forgetting photos, and rebuilding it from them."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.errors import TaggerError
from fuzzytagger.index import pages
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.library.report import Outcome, Report
from fuzzytagger.library.scan.scan import survey
from fuzzytagger.library.tagging import Each, Tally

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library

log = logging.getLogger(__name__)


def forget(library: Library, paths: Sequence[Path]) -> int:
    """Drop the entries at and below the paths, and their vectors. Returns how many there were."""
    index = library.index
    ids = sorted({id for path in paths for id in index.ids_at(path)})
    for page in index.pages_of(ids):
        with index.writing():
            keys = {entry.key for entry in index.by_ids(page)}
            for id in page:
                index.drop(id)
            for vectors in Vectors.all_in(index.folder):
                vectors.drop([key for key in keys if not index.ids("key = ?", key)])
                vectors.close()
    with index.writing():
        folders = library.register.folders
        library.register.keep(f for f in folders if set(paths).isdisjoint([f, *f.parents]))
    return len(ids)


def reindex(library: Library, folders: Sequence[Path], each: Each | None) -> Report:
    """Read every photo again into what is left of the index. No photo is written."""
    index, tally = library.index, Tally(each)
    index.repair()
    with index.writing():
        for vectors in Vectors.all_in(index.folder):
            if not vectors.is_sound():
                vectors.close()
                kept = pages.set_aside(vectors.path, index.folder / "damaged")
                vectors.delete()
                log.warning("%s is damaged, and was set aside as %s", vectors.path, kept)
    library.close()
    for folder in folders:
        if not folder.is_dir():
            tally.add(Outcome(folder, error="there is no such folder"))
    library.remember(folder for folder in [*folders, *library.settings.folders] if folder.is_dir())
    roots = folders or library.register.folders
    if not roots:
        raise TaggerError("No folder of photos is known. Name yours: tagger reindex FOLDER")
    sightings = (sighting for root in roots for sighting in survey(index, root, library.settings.exclude))
    return tally.all(library.sync((Path(sighting.path) for sighting in sightings), write=False))
