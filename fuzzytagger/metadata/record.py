"""Our record in XMP."""

import re
from collections.abc import Mapping
from pathlib import Path

from fuzzytagger.errors import PhotoError, TaggerError
from fuzzytagger.keywords.contents import Record
from fuzzytagger.metadata.fields import storable
from fuzzytagger.metadata.xmp import Packet, Value
from fuzzytagger.storage import check_format

FORMAT = 2

PREFIX = "fuzzytagger:"
_VERSION = "fuzzytagger:RecordVersion"
_LIBRARY = "fuzzytagger:Library"
_LISTS = ("fuzzytagger:Predicted", "fuzzytagger:Rejected", "fuzzytagger:Taught", "fuzzytagger:Erased")
_REVISION = "fuzzytagger:Revision"
_PHOTO = "fuzzytagger:Photo"
_FIELDS = "fuzzytagger:Fields"
# For an undo: each field that we created, with the number of the owner's keywords that we copied into it.
_CREATED = "fuzzytagger:Created"


def read(packet: Packet, path: Path) -> Record | None:
    """Version 1 has no digests, revision, photo or fields."""
    version, revision = packet.text(_VERSION), packet.text(_REVISION)
    if not version.isdecimal():
        return None
    try:
        check_format(path, int(version[:9]), FORMAT)
    except TaggerError as error:
        raise PhotoError(path, str(error).removeprefix(f"{path}: ")) from error
    predicted, rejected, taught, digests = (tuple(packet.texts(name)) for name in _LISTS)
    return Record(
        packet.text(_LIBRARY),
        predicted,
        rejected,
        taught,
        digests,
        revision=int(revision[:15]) if revision.isdecimal() else 0,
        photo=packet.text(_PHOTO),
        fields=tuple(packet.text(_FIELDS).split()),
    )


def says_the_same(old: Record, new: Record) -> bool:
    """A higher revision or a newer version alone is no reason to rewrite a file."""

    def statements(record: Record) -> tuple[object, ...]:
        lists = (record.predicted, record.rejected, record.taught, record.digests)
        return record.library, [set(filter(storable, words)) for words in lists]

    same_place = old.is_first_version or (old.photo, old.fields) == (new.photo, new.fields)
    return same_place and statements(old) == statements(new)


def created(packet: Packet) -> dict[str, int]:
    return {name: int(count) for name, count in re.findall(r"([\w:]+)=(\d{1,9})", packet.text(_CREATED))}


def values(record: Record | None, created: Mapping[str, int]) -> dict[str, Value]:
    """The properties that hold a record, or that remove one."""
    if record is None:
        return dict.fromkeys([_VERSION, _LIBRARY, _REVISION, _PHOTO, _FIELDS, _CREATED, *_LISTS], "")
    lists = (record.predicted, record.rejected, record.taught, record.digests)
    return {
        _VERSION: str(FORMAT),
        _LIBRARY: record.library,
        _REVISION: str(record.revision),
        _PHOTO: record.photo,
        _FIELDS: " ".join(record.fields),
        _CREATED: " ".join(f"{name}={count}" for name, count in sorted(created.items())),
        **{name: list(filter(storable, words)) for name, words in zip(_LISTS, lists, strict=True)},
    }
