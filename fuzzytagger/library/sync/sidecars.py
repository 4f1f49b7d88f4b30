"""Whose sidecar is it? Programs go by its name, but photos are renamed, swapped and moved without theirs."""

import logging
import os
from contextlib import suppress
from itertools import chain
from pathlib import Path

from fuzzytagger.errors import PhotoError
from fuzzytagger.formats import RAW_SUFFIXES
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.keywords.contents import FILE, SHORT_SIDECAR
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.keywords.reconcile import without_places
from fuzzytagger.library.sync.following import Continuation
from fuzzytagger.metadata.names import mark, outranks, possible_sidecars, without_change_times
from fuzzytagger.metadata.photo import PhotoFile, is_only_ours, locate

log = logging.getLogger(__name__)


def of_other_photos(index: Index, photo: PhotoFile, found: Continuation) -> set[str]:
    """The places whose sidecars have this photo's name, but were made for another."""
    return {place for place in photo.places[1:] if _is_of_another_photo(index, photo, place, found)}


def left_behind(entry: Entry, photo: PhotoFile) -> dict[str, str]:
    """By path, the sidecars that the entry last had, which still lie there but are not read now."""
    if not entry.keywords.places.keys() - {FILE} or _marks(entry) == _marks_read(photo):
        return {}
    old, unread = Path(entry.path), set(_marks(entry)) - set(_marks_read(photo))
    marks = {str(path): _mark_at(path) for path in map(old.with_name, possible_sidecars(old.name))}
    return {path: found for path, found in marks.items() if found in unread}


def remove_left_behind(entry: Entry) -> Entry:
    """Once a photo's words are in its files again, a sidecar that only we have written has followed it."""
    if entry.left_sidecars and all(entry.keywords.holds(word.key) for word in entry.keywords.owner):
        for path, expected in entry.left_sidecars.items():
            _remove_if_ours(Path(path), expected)
        return entry._replace(left_sidecars={})
    return entry


def make_way(index: Index, photo: PhotoFile, found: Continuation) -> bool:
    """Move other photos' sidecars off this one's names, if only we wrote them. Returns whether one went.

    One with a word of the owner's is kept under another name, until its photo turns up and has a new one.
    """
    for place, path in locate(photo.path).items():
        expected = without_change_times(photo.marks[place])
        owner = _owner_of(index, path, expected) if place in photo.ignored else None
        if not owner or owner.keywords.mode is Mode.FOREIGN:
            continue
        aside = (
            path.with_name(f"{photo.path.stem[:100]}.{owner.fingerprint[:8]}.xmp")
            if owner.keywords.owner
            else None
        )
        if not _remove_if_ours(path, expected, aside):
            continue
        left = {other: each for other, each in owner.left_sidecars.items() if other != str(path)}
        words = (
            owner.keywords if str(path) in owner.left_sidecars else without_places(owner.keywords, [place])
        )
        index.put(
            owner._replace(keywords=words, left_sidecars=left | ({str(aside): expected} if aside else {}))
        )
        if aside and not found.entry.fingerprint:
            text = (
                "%s: its pixels are not those of the photo that had this name, whose keywords are kept in %s"
            )
            log.warning(text, photo.path, aside.name)
        return True
    return False


def _is_of_another_photo(index: Index, photo: PhotoFile, place: str, found: Continuation) -> bool:
    entry, displaced = found.entry, found.displaced
    record, seen = photo.records.get(place), entry.keywords.place(place).record
    sidecar = without_change_times(photo.marks[place])
    if record and record.photo:
        return record.photo not in (photo.fingerprint, entry.fingerprint, seen and seen.photo)
    if sidecar in entry.ignored_sidecars:
        return True
    if sidecar in _marks(entry):
        return False
    if displaced and displaced.fingerprint and sidecar in _marks(displaced):
        return True
    if record and seen and entry.path != str(photo.path):  # a record of the first version names no photo
        return not record.is_same_as(seen)
    return place == SHORT_SIDECAR and place not in entry.keywords.places and _is_of_a_raw(index, photo)


def _is_of_a_raw(index: Index, photo: PhotoFile) -> bool:
    """Whether `photo.xmp` belongs to the other half of a pair, which is away for now."""
    if photo.sidecar_suffix in RAW_SUFFIXES and photo.sidecar_suffix != photo.path.suffix.lower():
        return True
    return any(
        SHORT_SIDECAR in other.keywords.places and outranks(Path(other.path).name, photo.path.name)
        for other in index.find.with_stem(photo.path.parent, photo.path.stem)
    )


def _owner_of(index: Index, sidecar: Path, found: str) -> Entry | None:
    """The entry that knows a sidecar just as it is."""
    beside = (entry for entry in index.find.with_stem(sidecar.parent, sidecar.stem) if found in _marks(entry))
    moved = (e for e in index.find.with_left_sidecar(str(sidecar)) if e.left_sidecars[str(sidecar)] == found)
    return next(chain(beside, moved), None)


def _marks(entry: Entry) -> list[str]:
    """The sizes and times of the entry's own sidecars."""
    return [
        each for each in without_change_times(entry.stamp).split()[1:] if each not in entry.ignored_sidecars
    ]


def _marks_read(photo: PhotoFile) -> list[str]:
    return [without_change_times(photo.marks[place]) for place in photo.places[1:]]


def ignored_marks(photo: PhotoFile) -> tuple[str, ...]:
    return tuple(sorted(without_change_times(photo.marks[place]) for place in photo.ignored))


def _mark_at(path: Path) -> str:
    try:
        return without_change_times(mark(os.lstat(path)))
    except OSError:
        return ""


def _remove_if_ours(path: Path, expected: str, aside: Path | None = None) -> bool:
    """Delete a sidecar that only we have written and that is as we know it, or rename it to `aside`."""
    with suppress(PhotoError, OSError):  # then it stays, as any other program's does
        if is_only_ours(path) and _mark_at(path) == expected and not (aside and os.path.lexists(aside)):
            if aside:
                path.rename(aside)
            else:
                path.unlink()
            return True
    return False
