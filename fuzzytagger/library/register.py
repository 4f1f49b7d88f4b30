"""The library's id and its folders: what it takes to rebuild a lost index."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from fuzzytagger import storage
from fuzzytagger.errors import TaggerError
from fuzzytagger.index.index import Index

FORMAT = 1


def nearest_above(path: Path, folders: Iterable[Path]) -> Path | None:
    """The innermost of the folders that hold a path."""
    return max(set(path.parents).intersection(folders), key=lambda folder: len(folder.parts), default=None)


class Register:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "library.json"

    @property
    def id(self) -> str:
        return str(self._read()["id"])

    @property
    def folders(self) -> list[Path]:
        """Every folder that has been tagged or watched, but for those inside another."""
        return [Path(folder) for folder in self._read()["folders"]]

    def add(self, index: Index, folders: Collection[Path]) -> None:
        self._change(index, lambda known: known.union(folders))

    def remove(self, index: Index, paths: Collection[Path]) -> None:
        """The folders at and below the paths."""
        self._change(index, lambda known: {f for f in known if set(paths).isdisjoint([f, *f.parents])})

    def _change(self, index: Index, change: Callable[[set[Path]], set[Path]]) -> None:
        """The first change also saves the id."""
        with index.writing():
            document, wanted = self._read(), change(set(self.folders))
            tops = sorted(str(folder) for folder in wanted if wanted.isdisjoint(folder.parents))
            if document["folders"] != tops or not self._path.exists():
                storage.save_document(self._path, FORMAT, document | {"folders": tops})

    def _read(self) -> dict[str, Any]:
        try:
            document = storage.read_document(self._path, FORMAT, id=str, folders=list)
        except storage.DamagedDocument as error:
            raise TaggerError(f"{error}; delete it, and it is made anew") from None
        return document or {"id": self._first_id(), "folders": []}

    def _first_id(self) -> str:
        """A hash of the computer and the folder, so that a library that lost everything knows its photos."""
        import hashlib
        import platform
        import uuid

        origin = ascii((platform.node(), uuid.getnode(), str(self._path)))
        return hashlib.sha256(origin.encode()).hexdigest()[:16]
