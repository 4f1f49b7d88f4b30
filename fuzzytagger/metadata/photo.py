"""Reading what a photo and its sidecars say."""

import os
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fuzzytagger.errors import PhotoError, cause_of
from fuzzytagger.metadata.keywords import Field, Keyword, Record
from fuzzytagger.metadata.names import FILE, OnDisk, mark, sidecars
from fuzzytagger.metadata.place import Place
from fuzzytagger.metadata.source import Damaged, PastLimit, Source

__all__ = ["Field", "Keyword", "PhotoFile", "Record", "describe", "locate", "opened", "read"]

_DATE = re.compile(r"(\d{4})[-:/]?(\d\d)[-:/]?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d))?)?")
_FIRST_PHOTO = 1826  # an earlier year stands for "unknown"
_TAKEN = ("exif:DateTimeOriginal", "photoshop:DateCreated")


@dataclass(frozen=True)
class PhotoFile:
    path: Path
    stamp: str
    fingerprint: str  # of the image data, so no metadata edit changes it
    orientation: int
    taken: str | None  # "2023-06-14T09:30:00", local time as the camera wrote it
    fields: tuple[Field, ...]  # those that hold any keyword
    records: Mapping[str, Record]  # by place
    places: tuple[str, ...]  # the file, and each sidecar that exists
    people: frozenset[str]  # the names on faces
    trailing: int | None = None  # the bytes after the image, which spares a write the search for its end
    darktable: bool = False  # darktable keeps its edits in the sidecar, and rewrites the keywords there


def read(path: Path) -> PhotoFile:
    """Raises PhotoError for a file that is no whole photo, and FileNotFoundError for one that is gone."""
    places, statuses, fingerprint = [], [], ""
    for name, file in locate(path).items():
        with opened(path, name, file) as (place, status):
            places.append(place)
            statuses.append(status)
            if name == FILE:
                fingerprint = place.container.source.digest(place.container.image)
    return describe(places, statuses, fingerprint)


def locate(path: Path) -> dict[str, Path]:
    """The photo and its sidecars, by place."""
    found = sidecars(path.name, OnDisk(path.parent))
    return {FILE: path} | {place: path.with_name(name) for place, name in found.items()}


@contextmanager
def opened(
    photo: Path, name: str, path: Path, trailing: int | None = None
) -> Iterator[tuple[Place, os.stat_result]]:
    """A place, with its status from before it was read: a change meanwhile shows at the next look."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Damaged("not a regular file")
        with path.open("rb") as file:
            yield Place(name, photo, Source(file, status.st_size), trailing), status
    except (Damaged, PastLimit, OSError) as error:
        if name != FILE:
            raise PhotoError(photo, f"the sidecar {path.name} can't be read: {cause_of(error)}") from error
        if isinstance(error, FileNotFoundError):
            raise
        raise PhotoError(photo, cause_of(error)) from error


def describe(places: Sequence[Place], statuses: Sequence[os.stat_result], fingerprint: str) -> PhotoFile:
    """The first place is the photo itself."""
    return PhotoFile(
        path=places[0].path,
        stamp=" ".join(map(mark, statuses)),
        fingerprint=fingerprint,
        orientation=_orientation(places[0]),
        taken=next(filter(None, map(_date, _dates(places))), None),
        fields=tuple(field for place in places for field in place.fields),
        records={place.name: place.record for place in places if place.record},
        places=tuple(place.name for place in places),
        people=frozenset(name for place in places for name in _people(place) if name),
        trailing=places[0].container.trailing,
        darktable=any(
            packet.text("darktable:xmp_version") for place in places[1:] for packet in place.packets
        ),
    )


def _orientation(place: Place) -> int:
    found = [
        str(place.container.facts.orientation),
        *(each.text("tiff:Orientation") for each in place.packets),
    ]
    return next((int(text) for text in found if text in {*"12345678"}), 1)


def _dates(places: Sequence[Place]) -> Iterator[str]:
    """The most trusted first. A sidecar is where photo programs keep a date that the owner has corrected."""
    file, *others = places
    yield from (packet.text(name) for place in others for packet in place.packets for name in _TAKEN)
    yield file.container.facts.original
    yield from (packet.text(name) for packet in file.packets for name in _TAKEN)
    yield file.iptc.taken
    yield file.container.facts.digitized
    yield from (packet.text("xmp:CreateDate") for place in places for packet in place.packets)


def _date(text: str) -> str | None:
    if (match := _DATE.match(text)) and int(match[1]) >= _FIRST_PHOTO:
        year, month, day, hour, minute, second = map(int, match.groups("0"))
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, second).isoformat()
    return None


def _people(place: Place) -> Iterator[str]:
    for packet in place.packets:
        yield from packet.texts("Iptc4xmpExt:PersonInImage")
        yield from (face["MPReg:PersonDisplayName"] for face in packet.structures("MPReg:PersonDisplayName"))
        regions = packet.structures("mwg-rs:Name")
        yield from (each["mwg-rs:Name"] for each in regions if each.get("mwg-rs:Type", "Face") == "Face")
