"""The JSON file in which Google Takeout keeps what Google Photos knew of a photo."""

import json
import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from fuzzytagger.metadata.names import OnDisk, takeout_mark, takeout_name

MAX_BYTES = 1_000_000


class Takeout(NamedTuple):
    mark: str = ""  # the file's part of the photo's stamp, or empty if there is no file
    taken: str = ""  # in this computer's time zone, since the file names none
    caption: str = ""
    position: tuple[float, float] | None = None
    people: tuple[str, ...] = ()


def read_takeout(photo: Path) -> Takeout:
    """A file that is damaged, or another program's, says nothing. The photo is worth tagging all the same."""
    found = Takeout()
    if name := takeout_name(photo.name, OnDisk(photo.parent)):
        with suppress(
            OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError
        ):
            found = Takeout(takeout_mark(os.stat(path := photo.with_name(name))))
            with path.open("rb") as file:
                found = _from_json(json.loads(file.read(MAX_BYTES)))._replace(mark=found.mark)
    return found


def _from_json(values: Any) -> Takeout:
    seconds, place = int(values["photoTakenTime"]["timestamp"]), values.get("geoData")
    return Takeout(
        taken=datetime.fromtimestamp(seconds).isoformat() if seconds else "",
        caption=str(values.get("description") or ""),
        position=(float(place["latitude"]), float(place["longitude"])) if place else None,
        people=tuple(str(person["name"]) for person in values.get("people") or ()),
    )
