"""Our record in XMP."""

from collections.abc import Collection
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
# The fields that a place lacked before we wrote them, and "xmp" if it had no packet: an undo drops them.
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


def created(packet: Packet) -> frozenset[str]:
    return frozenset(packet.text(_CREATED).split())


def values(record: Record | None, created: Collection[str]) -> dict[str, Value]:
    """The properties that hold a record, or that remove one."""
    if record is None:
        return dict.fromkeys([_VERSION, _LIBRARY, _CREATED, *_LISTS], "")
    lists = (record.predicted, record.rejected, record.taught)
    return {
        _VERSION: str(FORMAT),
        _LIBRARY: record.library,
        _CREATED: " ".join(sorted(created)),
        **{name: list(filter(storable, words)) for name, words in zip(_LISTS, lists, strict=True)},
    }
