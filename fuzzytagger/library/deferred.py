"""The photos whose files wait for `tagger tag`, because too many would have been rewritten at once."""

import threading
from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from pathlib import Path

from fuzzytagger import storage
from fuzzytagger.metadata.names import mark, without_change_times

FORMAT = 1


class DeferredWrites:
    """A photo is known here by sizes and modification times.

    So it stays held when it is moved or the daemon restarts, even before it is indexed, and is free once any
    program has rewritten it. Several processes may use the list at once.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / "held.json"
        self._lock = threading.Lock()
        self._loaded: tuple[str, frozenset[str]] = "", frozenset()

    def __contains__(self, stamp: str) -> bool:
        return without_change_times(stamp) in self._held()

    def among(self, stamps: Iterable[str]) -> set[str]:
        held = self._held()
        return {stamp for stamp in stamps if without_change_times(stamp) in held} if held else set()

    def add(self, stamps: Iterable[str]) -> None:
        self._change(lambda held: held | set(map(without_change_times, stamps)))

    def release(self, stamps: Iterable[str]) -> None:
        if self._held():
            self._change(lambda held: held.difference(map(without_change_times, stamps)))

    def keep_only(self, stamps: Callable[[], Iterable[str]]) -> None:
        """`stamps` is called with the list locked, so that what another process adds meanwhile is kept."""
        if self._held():
            self._change(lambda held: held.intersection(map(without_change_times, stamps())))

    def _change(self, change: Callable[[frozenset[str]], Set[str]]) -> None:
        from filelock import FileLock  # slow to import, and seldom needed

        with FileLock(self._path.with_suffix(".lock")):
            if (changed := change(held := self._held())) != held:
                storage.save_document(self._path, FORMAT, {"photos": sorted(changed)})

    def _held(self) -> frozenset[str]:
        try:
            state = mark(self._path.stat())
        except FileNotFoundError:
            return frozenset()
        with self._lock:
            if self._loaded[0] != state:
                document = None
                with suppress(storage.DamagedDocument):  # the photos are then counted anew
                    document = storage.read_document(self._path, FORMAT, photos=list)
                self._loaded = state, frozenset(map(str, document["photos"] if document else ()))
            return self._loaded[1]
