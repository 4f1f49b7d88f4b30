"""What a file's name says: which sidecars are its own, and whether it has changed.

A scan runs this on every file of a library, so it imports nothing that is slow to load.
"""

import os
import re
from collections.abc import Container
from pathlib import Path

from fuzzytagger.formats import PHOTO_SUFFIXES, RANKED_SUFFIXES
from fuzzytagger.keywords.contents import LONG_SIDECAR, SHORT_SIDECAR

_TAKEOUT_NAME = re.compile(
    r"(?P<stem>.*?)(?:-(?:edited|bearbeitet|modifié|editado|modificato|bewerkt))?(?P<number>\(\d+\))?"
    r"(?P<suffix>\.[^.]*)",
    re.DOTALL,
)
_TAKEOUT_LENGTH = 46  # Google cuts the names of its JSON files here, before their number and suffix
_TAKEOUT_MARK = "json:"

_DRAFT = re.compile(r"\.fuzzytagger-[0-9a-f]{16}\.tmp")


class OnDisk:
    """The names in a folder, looked up one by one: cheaper than listing a large folder for one photo."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __contains__(self, name: object) -> bool:
        return os.path.isfile(os.path.join(self._folder, str(name)))


def sidecars(name: str, siblings: Container[str]) -> dict[str, str]:
    """The names of a photo's existing sidecars, by place."""
    found = {}
    if long := _spelling(name, ".xmp", siblings):
        found[LONG_SIDECAR] = long
    short = _spelling(name.rpartition(".")[0], ".xmp", siblings)
    if short and _owns_stem(name, siblings):
        found[SHORT_SIDECAR] = short
    return found


def sidecar_names(name: str, siblings: Container[str]) -> list[str]:
    """The existing sidecars that belong to this photo, given the names in its folder."""
    return list(sidecars(name, siblings).values())


def possible_sidecars(name: str) -> list[str]:
    """Every name that a sidecar of this photo may have, whatever else is in its folder."""
    return [stem + suffix for stem in (name, name.rpartition(".")[0]) for suffix in (".xmp", ".XMP")]


def outranks(name: str, other: str) -> bool:
    """Whether, of two photos with one stem, the first has the better claim to `photo.xmp`."""
    return not _owns_stem(other, {name})


def new_sidecar(name: str, siblings: Container[str], style: str) -> tuple[str, str]:
    """The place and name for a photo's first sidecar. It never takes the one of a pair's other half."""
    if style == SHORT_SIDECAR and _owns_stem(name, siblings):
        return SHORT_SIDECAR, f"{name.rpartition('.')[0]}.xmp"
    return LONG_SIDECAR, f"{name}.xmp"


def takeout_name(name: str, siblings: Container[str]) -> str | None:
    """The JSON file that Google Takeout gave a photo. That of `a(1).jpg` is `a.jpg(1).json`, for example."""
    spellings = [(name, "")]
    if (parts := _TAKEOUT_NAME.fullmatch(name)) and (original := parts["stem"] + parts["suffix"]) != name:
        spellings.append((original, parts["number"] or ""))
    for photo, number in spellings:
        for start in (f"{photo}.supplemental-metadata", photo, photo.rpartition(".")[0]):
            for cut in dict.fromkeys((start[:_TAKEOUT_LENGTH], start)):
                if (found := f"{cut}{number}.json") in siblings:
                    return found
    return None


def stamp(path: Path) -> str:
    """A text that changes whenever the photo or one of its sidecars does, or its Takeout file."""
    siblings = OnDisk(path.parent)
    marks = [mark(os.stat(path))]
    marks += [mark(os.stat(path.with_name(name))) for name in sidecar_names(path.name, siblings)]
    if name := takeout_name(path.name, siblings):
        marks.append(takeout_mark(os.stat(path.with_name(name))))
    return " ".join(marks)


def mark(status: os.stat_result) -> str:
    """One file's part of a stamp. Some editors keep size and modification time, but none the change time."""
    return f"{status.st_size:x}.{status.st_mtime_ns:x}.{status.st_ctime_ns:x}"


def takeout_mark(status: os.stat_result) -> str:
    """The last part of a stamp. It is no mark, since that file holds no keywords."""
    return f"{_TAKEOUT_MARK}{status.st_size:x}.{status.st_mtime_ns:x}"


def marks_of(stamp: str) -> list[str]:
    """The marks of the photo and of its sidecars."""
    return [part for part in stamp.split() if not part.startswith(_TAKEOUT_MARK)]


def own_mark(stamp: str) -> str:
    """The photo's own part of a stamp, without its sidecars'."""
    return stamp.partition(" ")[0]


def size_of(mark: str) -> int:
    return int(mark.partition(".")[0] or "0", 16)


def modified_ns(mark: str) -> int:
    return int(mark.split(".")[1], 16)


def without_change_times(stamp: str) -> str:
    """The sizes and modification times in a stamp, which a move or a new mode leaves as they are."""
    return " ".join([part.rpartition(".")[0] for part in marks_of(stamp)])


def draft_name() -> str:
    """Hidden, without a photo's suffix, and short however long the photo's own name is."""
    return f".fuzzytagger-{os.urandom(8).hex()}.tmp"


def is_draft(name: str) -> bool:
    return _DRAFT.fullmatch(name) is not None


def _spelling(stem: str, suffix: str, siblings: Container[str]) -> str | None:
    if stem + suffix in siblings:
        return stem + suffix
    return stem + suffix.upper() if stem + suffix.upper() in siblings else None


def _owns_stem(name: str, siblings: Container[str]) -> bool:
    stem, _, suffix = name.rpartition(".")
    if not stem or f".{suffix.lower()}" not in PHOTO_SUFFIXES:
        return False
    if os.path.splitext(stem)[1].lower() in PHOTO_SUFFIXES and stem in siblings:
        return False  # IMG.CR2.xmp belongs to IMG.CR2, not to its export IMG.CR2.jpg
    ahead = RANKED_SUFFIXES[: RANKED_SUFFIXES.index(f".{suffix.lower()}")]
    return not any(_spelling(stem, other, siblings) for other in ahead)
