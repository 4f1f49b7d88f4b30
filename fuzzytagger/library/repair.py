"""Looking after the index itself: forgetting photos, and mending what is damaged."""

import logging
from collections.abc import Sequence
from pathlib import Path

from fuzzytagger.index import pages, summary_table
from fuzzytagger.index.index import Index
from fuzzytagger.index.journal import Journal
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.library.register import Register

log = logging.getLogger(__name__)


def forget(index: Index, journal: Journal, register: Register, paths: Sequence[Path]) -> int:
    """Drop the entries at and below the paths, with their vectors and their part in the journal."""
    ids = sorted({id for path in paths for id in index.find.at_or_below(path)})
    for page in index.pages_of(ids):
        with index.writing():
            keys = {entry.key for entry in index.by_ids(page)}
            for id in page:
                index.drop(id)
            journal.forget(page)
            for vectors in Vectors.all_in(index.folder):
                dropped = vectors.drop([key for key in keys if not index.find.has_key(key)])
                summary_table.erase(vectors, dropped)
                vectors.close()
    register.remove(index, paths)
    return len(ids)


def mend(index: Index, journal: Journal) -> None:
    """Keep all that can still be read, and set aside the databases that can't."""
    index.repair()
    with index.writing():
        for database in [*Vectors.all_in(index.folder), journal]:
            if database.path.exists() and not database.is_sound():
                database.close()
                kept = pages.set_aside(database.path, index.folder / "damaged")
                database.delete()
                log.warning("%s is damaged, and was set aside as %s", database.path, kept)
