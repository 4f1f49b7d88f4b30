"""The gate that every write passes: which photos may be written, and on whose request."""

import logging
import threading
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from pathlib import Path

from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.library.deferred import DeferredWrites
from fuzzytagger.library.scan.exclusion import Exclusions
from fuzzytagger.metadata.names import size_of

log = logging.getLogger(__name__)

WRITE_LIMIT = 1000  # each rewritten file costs its owner a backup, so more than this wait for `tagger tag`


class Access(Enum):
    READ_ONLY = auto()
    UNATTENDED = auto()  # the daemon's work, and whatever follows from a new model
    TAG = auto()
    CORRECTION = auto()  # or an undo


class Gate:
    def __init__(self, write: str, exclusions: Exclusions, deferred: DeferredWrites) -> None:
        """`write` is the setting of that name."""
        self.deferred = deferred
        self._write, self._exclusions = write, exclusions
        self._lock = threading.Lock()
        self._found_at_start: dict[str, str] = {}

    @property
    def writes_nothing(self) -> bool:
        """Whether the settings keep keywords in the index alone."""
        return self._write == "none"

    def allows(self, entry: Entry, access: Access, roots: Sequence[Path] = ()) -> bool:
        """Whether a photo is to be written now. `roots` are the folders that are being tagged or watched."""
        words = entry.keywords
        if access is Access.READ_ONLY or not entry.pending:
            return False
        if self.writes_nothing:  # an undo takes our words out all the same
            return words.mode is Mode.UNDONE and plan.holds_ours(words)
        if plan.lacks_a_correction(words):
            return True
        if words.mode is not Mode.TAGGED:
            return False
        if access is Access.CORRECTION:
            return True
        is_held = access is Access.UNATTENDED and entry.stamp in self.deferred
        return not is_held and not self._exclusions.cover(Path(entry.path), roots)

    def allows_tidying(self, entry: Entry, access: Access) -> bool:
        """Whether the sidecars that a photo left behind may go, because its files have all it needs."""
        is_ours_to_write = not self.writes_nothing and entry.keywords.mode is not Mode.FOREIGN
        return is_ours_to_write and access is not Access.READ_ONLY and not entry.pending

    def allows_renaming(self, entry: Entry, roots: Sequence[Path]) -> bool:
        """Whether `tag` may give a photo's sidecar another name."""
        return not self.writes_nothing and not self._exclusions.cover(Path(entry.path), roots)

    def hold_if_many(self, stamps: Mapping[str, str], *, at_start: bool = False) -> set[str]:
        """The rule on large rewrites. Given the stamps of photos by path, it returns the paths that are held.

        What a daemon finds in all of its folders `at_start` counts as one rewrite.
        """
        if self.writes_nothing:
            return set()
        with self._lock:
            held = self.deferred.among(stamps.values())
            rewrite = {path: stamp for path, stamp in stamps.items() if stamp not in held}
            if at_start:
                self._found_at_start = rewrite = self._found_at_start | rewrite
            if len(rewrite) <= WRITE_LIMIT:
                return stamps.keys() - rewrite.keys()
            self.deferred.add(rewrite.values())
            self._found_at_start = {}
        _report_held(list(rewrite.values()))
        return set(stamps)


def _report_held(stamps: Sequence[str]) -> None:
    size = sum(map(size_of, stamps))
    log.warning(
        "The keywords of %s photos (%s) go into the index alone, since a backup would copy each file again. "
        "Searches find them; `tagger tag` writes them into the files.",
        f"{len(stamps):,}",
        f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB",
    )
