"""The files among the photos that we don't read, counted by kind."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from fuzzytagger import storage
from fuzzytagger.index.index import Index

FORMAT = 1
# What cameras, programs and systems keep beside photos. Nobody expects those to be tagged.
_SIDE_SUFFIXES = {".xmp", ".json", ".aae", ".thm", ".lrv", ".pp3", ".dop", ".on1", ".acr", ".db", ".ini"}

Counts = Mapping[str, int]  # by kind, such as "PDF"


def kinds_of(names: Iterable[str]) -> Counter[str]:
    """Given the names of files that are no photos."""
    suffixes = (os.path.splitext(name)[1].lower() for name in names if not name.startswith((".", "~")))
    wanted = (suffix[1:] for suffix in suffixes if suffix not in _SIDE_SUFFIXES)
    return Counter(
        kind.upper() if kind.isascii() and kind.isalnum() and len(kind) < 6 else "other" for kind in wanted
    )


class PassedOver:
    """What the last scan of each folder counted."""

    def __init__(self, index: Index) -> None:
        self._index, self._path = index, index.folder / "passed_over.json"

    def total(self, roots: Collection[Path]) -> dict[str, int]:
        """The commonest kind first."""
        total = Counter[str]()
        for folder, counts in self._read().items():
            if any(map(Path(folder).is_relative_to, roots)):
                total.update(counts)
        return dict(total.most_common())

    def note(self, start: Path, found: Mapping[str, Counts]) -> None:
        """`found` has the counts by folder, from a scan of all that is at and below `start`."""

        def updated(known: dict[str, Counts]) -> dict[str, Counts]:
            inside = os.path.join(start, "")
            return {f: n for f, n in known.items() if not os.path.join(f, "").startswith(inside)} | dict(
                found
            )

        if updated(known := self._read()) != known:
            with self._index.writing():
                storage.save_document(self._path, FORMAT, {"folders": updated(self._read())})

    def _read(self) -> dict[str, Counts]:
        with suppress(storage.DamagedDocument):  # the next scan counts them again
            if document := storage.read_document(self._path, FORMAT, folders=dict):
                return dict(document["folders"])
        return {}
