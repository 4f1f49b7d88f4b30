"""What a scan skips: other programs' caches and bins, the owner's patterns, and `.taggerignore` files."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fuzzytagger.errors import TaggerError
from fuzzytagger.library.register import nearest_above
from fuzzytagger.textfile import read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILE = ".taggerignore"
MAX_BYTES = 1 << 20

# Hidden names cover .thumbnails, .Trash, AppleDouble's ._IMG.jpg and most sync tools' temporary files.
_FOLDERS = {
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "@__thumb"),  # Synology, QNAP
    *("$recycle.bin", "recycler", "system volume information", "lost+found", "__macosx"),
}
_BUNDLES = (".lrdata", ".lrlibrary", ".photoslibrary", ".photolibrary", ".aplibrary", ".cocatalog", ".app")
# The start of a file's name, as a regular expression. digiKam saves through a file with the photo's suffix.
SCRAP = r"\.|~\$|~syncthing~|.*\.digikamtempfile\."


def is_clutter(name: str) -> bool:
    """Whether a folder is skipped whatever the owner's patterns say."""
    return name.startswith(".") or is_another_programs(name)


def is_another_programs(name: str) -> bool:
    """Whether it is skipped even if it is named, as a shell's `*` would name it."""
    return name.lower() in _FOLDERS or name.lower().endswith(_BUNDLES)


class Patterns(NamedTuple):
    """The patterns of the settings, as they hold for one root."""

    lines: Sequence[str] = ()
    also_from: Sequence[Path] = ()  # they start at the root, and at these folders above it


class Exclusions:
    """The settings' patterns. They start at the folder being tagged, and at any above it that was."""

    def __init__(self, lines: Sequence[str], known_folders: Callable[[], Sequence[Path]]) -> None:
        self._lines, self._known_folders = lines, known_folders

    def check(self) -> None:
        """Raise `TaggerError` if a line is no pattern."""
        Exclusion().over(os.sep, self._lines)

    def patterns_at(self, root: Path, *, by_a_shell: bool = False) -> Patterns:
        """A shell's `*` names what lies somewhere below the folder that the owner had in mind."""
        if not self._lines:
            return Patterns()
        known = set(self._known_folders())
        above = [folder for folder in reversed(root.parents) if folder in known]
        if by_a_shell and not above and self._only_exclude:
            above = list(reversed(root.parents))
        return Patterns(self._lines, above)

    def cover(self, photo: Path, roots: Sequence[Path] = ()) -> bool:
        """Whether the owner's patterns exclude a photo. `roots` are the folders being tagged or watched."""
        if root := nearest_above(photo, roots):
            patterns = self.patterns_at(root)
        elif self._lines and (root := nearest_above(photo, self._known_folders())):
            # That folder may itself have been named by a shell's `*`.
            lines, above = self.patterns_at(root)
            patterns = Patterns(lines, [*above, root.parent] if self._only_exclude else above)
        else:
            root = photo.parent
            patterns = self.patterns_at(root, by_a_shell=True)
        try:
            exclusion = Exclusion.at(root, patterns).reach(root, photo.parent, through_clutter=True)
        except TaggerError:  # rather no photo than one that the owner meant to exclude
            return True
        return not exclusion or exclusion.skips(str(photo))

    @property
    def _only_exclude(self) -> bool:
        """Patterns that exclude much and take some back hold only where they were meant to start."""
        return not any(line.strip(" \"'").startswith("!") for line in self._lines)


@dataclass(frozen=True)
class Exclusion:
    """The patterns that hold in one folder. As in git, those of a nearer file overrule the others."""

    layers: tuple[tuple[str, GitIgnoreSpec], ...] = ()  # each with the folder that it is relative to

    @classmethod
    def at(cls, root: Path, patterns: Patterns) -> Exclusion:
        """The settings' patterns, and those of the files above `root`. Its own file comes with `within`."""
        whole = [os.path.realpath(os.path.expanduser(p)) for p in patterns.lines if _is_whole_path(p)]
        exclusion = cls().over(root.anchor, [os.path.splitdrive(path)[1] for path in whole])
        for start in (*patterns.also_from, root):
            exclusion = exclusion.over(str(start), patterns.lines)
        for parent in reversed(root.parents):
            exclusion = exclusion.within(str(parent))
        return exclusion

    def within(self, folder: str) -> Exclusion:
        """With the folder's own file, if it has one. One that can't be understood raises `TaggerError`."""
        path = os.path.join(folder, IGNORE_FILE)
        if not os.path.lexists(path):
            return self
        return self.over(folder, read_text(Path(path), MAX_BYTES).splitlines(), path)

    def skips(self, path: str, *, folder: bool = False) -> bool:
        for base, spec in reversed(self.layers):
            if path.startswith(base):
                text = os.fsencode(path[len(base) :]).decode(errors="replace")  # whatever the locale
                verdict = spec.check_file(_folded(text) + "/" * folder).include
                if verdict is not None:
                    return verdict
        return False

    def reach(self, root: Path, folder: Path, *, through_clutter: bool = False) -> Exclusion | None:
        """Given those at `root`, the patterns in a folder below it, or None if a scan never gets there."""
        exclusion, path = self.within(str(root)), str(root)
        for name in folder.relative_to(root).parts:
            path = os.path.join(path, name)
            if (is_clutter(name) and not through_clutter) or exclusion.skips(path, folder=True):
                return None
            exclusion = exclusion.within(path)
        return exclusion

    def over(self, folder: str, lines: Iterable[str], source: str = "exclude, in the settings") -> Exclusion:
        """With more patterns, relative to a folder."""
        patterns = tuple(_pattern(line) for line in lines if line.strip())
        if not patterns:
            return self
        return Exclusion((*self.layers, (os.path.join(folder, ""), _compiled(patterns, source))))


@lru_cache(maxsize=64)
def _compiled(patterns: tuple[str, ...], source: str) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec  # slow to import, and most owners have no pattern

    for pattern in patterns:
        try:
            GitIgnoreSpec.from_lines([pattern], backend="simple")
        except (ValueError, re.error):
            raise TaggerError(f"{source}: {pattern!r} is not a gitignore pattern") from None
    return GitIgnoreSpec.from_lines(patterns, backend="simple")


def _is_whole_path(pattern: str) -> bool:
    return os.path.isabs(os.path.expanduser(pattern))


def _pattern(line: str) -> str:
    """Most backslashes are Windows' separators. Quotes are a shell's, and `./` is how it spells `/`."""
    slashed = re.sub(r"\\(?=[\w*]|$)", "/", re.sub(r"""^(["'])(.+)\1$""", r"\2", line.strip()))
    return _folded(re.sub(r"^(!?)\./", r"\1/", slashed))


def _folded(text: str) -> str:
    """Cameras write .JPG and people type .jpg; macOS decomposes accents and keyboards don't."""
    return unicodedata.normalize("NFC", text).lower()
