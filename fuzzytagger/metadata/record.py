"""Our record in XMP."""

import re
from collections.abc import Mapping
from pathlib import Path

from fuzzytagger.errors import PhotoError, TaggerError
from fuzzytagger.metadata.fields import storable
from fuzzytagger.metadata.keywords import Record
from fuzzytagger.metadata.xmp import Packet, Value
from fuzzytagger.storage import check_format

FORMAT = 1

_VERSION = "fuzzytagger:RecordVersion"
_LIBRARY = "fuzzytagger:Library"
_LISTS = ("fuzzytagger:Predicted", "fuzzytagger:Rejected", "fuzzytagger:Taught")
# For an undo: each field that we created, with the number of the owner's keywords that we copied into it.
_CREATED = "fuzzytagger:Created"


def read(packet: Packet, path: Path) -> Record | None:
    version = packet.text(_VERSION)
    if not version.isdecimal():
        return None
    try:
        check_format(path, int(version[:9]), FORMAT)
    except TaggerError as error:
        raise PhotoError(path, str(error).removeprefix(f"{path}: ")) from error
    predicted, rejected, taught = (tuple(packet.texts(name)) for name in _LISTS)
    return Record(packet.text(_LIBRARY), predicted, rejected, taught)


def created(packet: Packet) -> dict[str, int]:
    return {name: int(count) for name, count in re.findall(r"([\w:]+)=(\d{1,9})", packet.text(_CREATED))}


def values(record: Record | None, created: Mapping[str, int]) -> dict[str, Value]:
    """The properties that hold a record, or that remove one."""
    if record is None:
        return dict.fromkeys([_VERSION, _LIBRARY, _CREATED, *_LISTS], "")
    lists = (record.predicted, record.rejected, record.taught)
    return {
        _VERSION: str(FORMAT),
        _LIBRARY: record.library,
        _CREATED: " ".join(f"{name}={count}" for name, count in sorted(created.items())),
        **{name: list(filter(storable, words)) for name, words in zip(_LISTS, lists, strict=True)},
    }
