"""Whose sidecar is it? Programs go by its name, but photos are renamed, swapped and moved without theirs."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.keywords.contents import FILE, SHORT_SIDECAR
from fuzzytagger.keywords.reconcile import without_places
from fuzzytagger.library.sync.following import Continuation
from fuzzytagger.metadata.names import RAW_SUFFIXES, mark, outranks, possible_sidecars, without_change_times
from fuzzytagger.metadata.photo import PhotoFile, is_only_ours, locate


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


def make_way(index: Index, photo: PhotoFile) -> bool:
    """Remove other photos' sidecars from this one's names, where we can write them again from the index.

    Returns whether any went.
    """
    removed = False
    for place, path in locate(photo.path).items():
        if place in photo.ignored:
            found = without_change_times(photo.marks[place])
            for owner in _owners(index, path, found):
                if _remove_if_ours(path, found):
                    places = () if str(path) in owner.left_sidecars else [place]
                    index.put(owner._replace(keywords=without_places(owner.keywords, places)))
                    removed = True
    return removed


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


def _owners(index: Index, sidecar: Path, found: str) -> Iterator[Entry]:
    """The entries that know a sidecar just as it is."""
    for entry in index.find.with_stem(sidecar.parent, sidecar.stem):
        if found in _marks(entry):
            yield entry
    yield from (e for e in index.find.with_left_sidecars() if e.left_sidecars.get(str(sidecar)) == found)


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


def _remove_if_ours(path: Path, expected: str) -> bool:
    with suppress(PhotoError, OSError):  # then it stays, as any other program's does
        if is_only_ours(path) and _mark_at(path) == expected:
            path.unlink()
            return True
    return False
