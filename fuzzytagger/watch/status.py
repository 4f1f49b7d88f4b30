"""How a library and its daemon are doing."""

from dataclasses import dataclass

from fuzzytagger.library.library import Library
from fuzzytagger.library.summary import Summary
from fuzzytagger.watch.state import FolderState, State, running


@dataclass(frozen=True)
class Status:
    daemon: State | None
    folders: list[FolderState]
    library: Summary
    settings: str
    data: str

    @classmethod
    def of(cls, library: Library) -> "Status":
        daemon = running(library.places.data)
        if daemon and daemon.folders:
            folders = daemon.folders
        else:
            folders = [FolderState(str(root), online) for root, online in library.folders().items()]
        return cls(daemon, folders, library.summary(), str(library.places.settings), str(library.places.data))
