"""How a library and its daemon are doing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fuzzytagger.index import cache
from fuzzytagger.library.scan.offline import is_online
from fuzzytagger.watch.state import FolderState, State, running

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library


@dataclass(frozen=True)
class Failure:
    path: str
    error: str


@dataclass(frozen=True)
class Status:
    daemon: State | None
    folders: list[FolderState]
    photos: int
    offline: int
    pending: int  # photos whose keywords are in the index and not yet in the file
    foreign: int  # photos whose keywords another library looks after
    failed: list[Failure]
    settings: str
    data: str

    @classmethod
    def of(cls, library: Library) -> Status:
        index, daemon = library.index, running(library.places.data)
        if daemon and daemon.folders:
            folders = daemon.folders
        else:
            roots = dict.fromkeys([*map(library.locate, library.settings.folders), *library.register.folders])
            folders = [FolderState(str(root), is_online(index, root)) for root in roots]
        sums = "count(*), total(state = 'offline'), total(mark = 'pending'), total(mark = 'foreign')"
        counts = index.cache.sql.execute(f"SELECT {sums} FROM photos WHERE {cache.FINDABLE}").fetchone()
        photos, offline, pending, foreign = map(int, counts)
        failures = index.cache.select("mark != '' AND mark IN ('failed', 'unwritable') ORDER BY folder, name")
        return cls(
            daemon,
            folders,
            photos,
            offline,
            0 if library.settings.write == "none" else pending,
            foreign,
            [Failure(entry.path, entry.error) for entry in failures],
            str(library.places.settings),
            str(library.places.data),
        )
