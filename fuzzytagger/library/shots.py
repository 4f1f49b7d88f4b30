"""A shot: a RAW and its JPEG, or a live photo's still and film, which are one photo to their owner."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Protocol, TypeVar

from fuzzytagger.formats import RAW_SUFFIXES, VIDEO_SUFFIXES

if TYPE_CHECKING:
    from fuzzytagger.index.entry import Entry
    from fuzzytagger.index.index import Index

# The file that stands for a shot is the first of these, which is also the quickest to look at.
_CAMERA_STILLS = (".jpg", ".jpeg", ".heic", ".heif", ".hif")
_RANKS = {suffix: rank for rank, suffix in enumerate((*_CAMERA_STILLS, *RAW_SUFFIXES, *VIDEO_SUFFIXES))}
_FILM_ENDING = "_HEVC"  # iCloud's downloads name the film of IMG_1.HEIC so


class ShotFile(Protocol):
    @property
    def path(self) -> str | os.PathLike[str]: ...
    @property
    def exposure(self) -> str: ...


File = TypeVar("File", bound=ShotFile)


def stem_and_rank(path: str | os.PathLike[str]) -> tuple[str, int]:
    """Sorted by this, the files of a shot stand together, with the one that stands for it first."""
    stem, suffix = os.path.splitext(path)
    return stem.removesuffix(_FILM_ENDING), _RANKS.get(suffix.lower(), len(_RANKS))


def is_video(path: str | os.PathLike[str]) -> bool:
    return os.path.splitext(path)[1].lower() in VIDEO_SUFFIXES


def companions_among(file: ShotFile, others: Iterable[File]) -> list[File]:
    """The other files of a file's shot, by rank. Stills without a RAW or a film are no shot."""
    stem, rank = stem_and_rank(file.path)
    if not file.exposure or rank == len(_RANKS):
        return []
    same = (other for other in others if other.exposure == file.exposure)
    ranked = [(stem_and_rank(other.path), other) for other in same if str(other.path) != str(file.path)]
    found = [(place[1], other) for place, other in ranked if place[0] == stem and place[1] < len(_RANKS)]
    if max([rank, *(each for each, _ in found)]) < len(_CAMERA_STILLS):
        return []
    return [other for _, other in sorted(found, key=lambda pair: pair[0])]


def companions(index: Index, file: ShotFile) -> list[Entry]:
    """Those that the index has, offline ones too."""
    if not file.exposure:
        return []
    folder, stem = os.path.split(stem_and_rank(file.path)[0])
    starts = f"{stem}.", f"{stem}{_FILM_ENDING}."
    names = {name for start in starts for name in index.find.names_starting(folder, start)}
    paths = {os.path.join(folder, name) for name in names} - {str(file.path)}
    return companions_among(file, filter(None, map(index.get, paths)))


def lead_of(index: Index, entry: Entry) -> Entry:
    """The file that stands for an entry's shot, which is mostly the entry itself."""
    return min([entry, *companions(index, entry)[:1]], key=lambda each: stem_and_rank(each.path))


def one_for_each_shot(index: Index, ids: Sequence[int], paths: Iterable[str]) -> list[int]:
    """Of the files of a shot that are among some photos, only the first by rank, in the best one's place."""
    by_stem = defaultdict[str, list[int]](list)
    for id, path in zip(ids, paths, strict=True):
        by_stem[stem_and_rank(path)[0]].append(id)
    leads = {}
    for entries in ([e for e, _ in index.to_show(group)] for group in by_stem.values() if len(group) > 1):
        for entry in entries:
            shot = [entry, *companions_among(entry, entries)]
            leads[entry.id] = min(shot, key=lambda each: (stem_and_rank(each.path), each.id)).id
    return list(dict.fromkeys(leads.get(id, id) for id in ids))
