"""The library's id and its folders: what it takes to rebuild a lost index."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fuzzytagger import storage
from fuzzytagger.errors import TaggerError

FORMAT = 1


class Register:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "library.json"

    @property
    def id(self) -> str:
        return str(self._read()["id"])

    @property
    def folders(self) -> list[Path]:
        """Every folder that has been tagged or watched."""
        return [Path(folder) for folder in self._read()["folders"]]

    def keep(self, folders: Iterable[Path]) -> None:
        """Save the id, and these as the folders. Call it with the index's lock held."""
        wanted = set(folders)
        tops = sorted(str(folder) for folder in wanted if wanted.isdisjoint(folder.parents))
        document = self._read()
        if document["folders"] != tops or not self._path.exists():
            storage.save(self._path, json.dumps(document | {"folders": tops}, indent=1).encode())

    def _read(self) -> dict[str, Any]:
        try:
            document = json.loads(self._path.read_bytes())
            storage.check_format(self._path, document["format"], FORMAT)
            return {key: document[key] for key in ("format", "id", "folders")}
        except FileNotFoundError:
            return {"format": FORMAT, "id": self._first_id(), "folders": []}
        except (ValueError, LookupError, TypeError):
            raise TaggerError(f"{self._path}: the file is damaged; delete it, and it is made anew") from None

    def _first_id(self) -> str:
        """A hash of the computer and the folder, so that a library that lost everything knows its photos."""
        import hashlib
        import platform
        import uuid

        origin = ascii((platform.node(), uuid.getnode(), str(self._path)))
        return hashlib.sha256(origin.encode()).hexdigest()[:16]
