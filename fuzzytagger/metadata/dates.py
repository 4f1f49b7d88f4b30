"""When a photo was taken. Each date is given as `2023-06-14T09:30:00`, in local time as it was written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from fuzzytagger.geography.borders import zone_at
from fuzzytagger.metadata.facts import on_earth
from fuzzytagger.metadata.place import Place

_YEAR_FIRST = re.compile(r"(\d{4})[-:/]?(\d\d)[-:/]?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d))?)?")
_FIRST_PHOTO = 1826  # an earlier year stands for "unknown"
_TAKEN = ("exif:DateTimeOriginal", "photoshop:DateCreated")


def taken(places: Sequence[Place], last_resort: str = "") -> str | None:
    """The first place is the photo itself."""
    return _first([*_dates(places), last_resort])


def saved(file: Place) -> str | None:
    """When a program saved the photo. That is nearer the truth than the day on which the file was copied."""
    return _first([file.container.capture.modified, *file.container.own_dates])


def original(file: Place) -> str | None:
    """What the camera wrote into EXIF, whatever other dates the photo has."""
    return _first([file.container.capture.original])


def _dates(places: Sequence[Place]) -> Iterator[str]:
    """The most trusted first. A sidecar is where photo programs keep a date that the owner has corrected."""
    file, *others = places
    yield from (packet.text(name) for place in others for packet in place.packets for name in _TAKEN)
    yield file.container.capture.original
    yield from (packet.text(name) for packet in file.packets for name in _TAKEN)
    yield file.iptc.taken
    position = on_earth(file.container.capture.position)
    yield from (_in_local_time(text, position) for text in file.container.recorded)
    yield file.container.capture.digitized
    yield from (packet.text("xmp:CreateDate") for place in places for packet in place.packets)


def _in_local_time(text: str, position: tuple[float, float] | None) -> str:
    """A time in UTC is moved to the zone where the video was recorded, or else to this computer's."""
    if text.endswith("Z") and (moment := _moment(text)):
        with suppress(ValueError, OverflowError, OSError):
            return moment.replace(tzinfo=UTC).astimezone(_zone(position)).isoformat()
    return text


def _zone(position: tuple[float, float] | None) -> tzinfo | None:
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError  # slow to import, and only videos need it

    with suppress(ZoneInfoNotFoundError):  # the system's list of zones may be older than the outlines
        if position and (name := zone_at(*position)):
            return ZoneInfo(name)
    return None


def _first(texts: Iterable[str]) -> str | None:
    moments = (_moment(text) for text in texts if text.strip())
    return next((each.isoformat() for each in moments if each and each.year >= _FIRST_PHOTO), None)


def _moment(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if match := _YEAR_FIRST.match(text):
            year, month, day, hour, minute, second = map(int, match.groups("0"))
            return datetime(year, month, day, hour, minute, second)
        from email.utils import parsedate_to_datetime  # slow to import; PNG recommends the dates of e-mail

        return parsedate_to_datetime(text).replace(tzinfo=None)
    return None
