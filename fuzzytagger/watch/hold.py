"""The rule on large rewrites: photos whose files the daemon leaves for `tagger tag` to write."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from fuzzytagger import storage
from fuzzytagger.library.learn import rescore
from fuzzytagger.library.scan.scan import content_of

FORMAT = 1


class Hold:
    """A photo is known here by sizes and modification times. So it stays held when it is moved or the
    daemon restarts, even before it is indexed, and is free once any program has rewritten it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "held.json"
        self._lock = threading.RLock()
        self._loaded: set[str] | None = None
        self._at_start: dict[str, str] = {}

    def __contains__(self, stamp: str) -> bool:
        return content_of(stamp) in self._held

    def consider(self, stamps: Mapping[str, str], *, at_start: bool = False, told: bool = False) -> None:
        """Hold these photos, given by path, if they are too many. Those found `at_start` count as one lot."""
        with self._lock:
            lot = {path: stamp for path, stamp in stamps.items() if stamp not in self}
            if at_start:
                self._at_start = lot = self._at_start | lot
            if len(lot) > rescore.WRITE_LIMIT:
                self._save(self._held | set(map(content_of, lot.values())))
                self._at_start = {}
                if not told:
                    rescore.report_held(lot)

    def keep_only(self, stamps: Iterable[str]) -> None:
        """Forget the photos that no longer wait."""
        with self._lock:
            self._at_start = {}
            if self._held and (kept := self._held.intersection(map(content_of, stamps))) != self._held:
                self._save(kept)

    @property
    def _held(self) -> set[str]:
        with self._lock:
            if self._loaded is None:
                self._loaded = self._read()
            return self._loaded

    def _read(self) -> set[str]:
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):  # they are then counted anew
            document = json.loads(self._path.read_bytes())
            storage.check_format(self._path, document["format"], FORMAT)
            return set(document["photos"])
        return set()

    def _save(self, held: set[str]) -> None:
        storage.save(self._path, json.dumps({"format": FORMAT, "photos": sorted(held)}).encode())
        self._loaded = held
