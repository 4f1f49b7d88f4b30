"""The tags of a QuickTime, MP4 or 3GP file, which has several ways to keep them."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from fuzzytagger.metadata import iptc
from fuzzytagger.metadata.formats.box_reading import boxes
from fuzzytagger.metadata.formats.video import MAX_TEXT
from fuzzytagger.metadata.source import Damaged, Source

_MAX_TAGS = 256  # in one list
_NAMES = {
    b"\xa9day": "date",
    b"\xa9xyz": "location",
    b"\xa9mak": "make",
    b"\xa9mod": "model",
    b"\xa9mdl": "model",
    b"\xa9nam": "title",
    b"\xa9des": "description",
    b"\xa9key": "keywords",
    b"desc": "description",
    b"keyw": "keywords",
}
_3GP_NAMES = {b"titl": "title", b"dscp": "description"}
_UTF8 = b"data\0\0\0\1"


def read(source: Source, movie: range, track: range) -> dict[str, str]:
    """The texts by their names, as far as they can be read: a video with damaged tags still plays."""
    in_movie = children(source, movie)
    user_data = children(source, in_movie.get(b"udta", range(0)))
    tags = dict(_user_texts(source, user_data))
    for parent in children(source, track), user_data, in_movie:
        tags.update(_items(source, parent.get(b"meta", range(0))))
    if categories := _windows_tags(source.take(user_data.get(b"Xtra", range(0))[:MAX_TEXT])):
        tags["keywords"] = ";".join([tags.get("keywords", ""), *categories])
    return tags


def children(source: Source, span: range) -> dict[bytes, range]:
    """The body of the first box of each type, up to any damage."""
    found: dict[bytes, range] = {}
    for kind, body in _sound_boxes(source, span):
        found.setdefault(kind, body)
    return found


def _sound_boxes(source: Source, span: range) -> Iterator[tuple[bytes, range]]:
    with suppress(Damaged):
        yield from islice(boxes(source, span), _MAX_TAGS)


def _user_texts(source: Source, user_data: dict[bytes, range]) -> Iterator[tuple[str, str]]:
    for kind, body in user_data.items():
        if kind in _NAMES:
            data = source.take(body[:MAX_TEXT])
            length = int.from_bytes(data[:2])  # a language follows it, but some cameras write neither
            yield _NAMES[kind], _text(data[4 : 4 + length] if length <= len(data) - 4 else data)
        elif kind in _3GP_NAMES:
            yield _3GP_NAMES[kind], _text(source.take(body[6:MAX_TEXT]))
        elif kind == b"loci" and b"\xa9xyz" not in user_data:
            yield "location", _3gp_position(source.take(body[6:MAX_TEXT]))


def _items(source: Source, meta: range) -> Iterator[tuple[str, str]]:
    """An item's type is a code of four letters, or its number in the list of keys."""
    has_version = source.take(meta[:4]) == bytes(4)  # in MP4 it has, and in QuickTime it has not
    parts = children(source, meta[4:] if has_version else meta)
    keys = enumerate(_sound_boxes(source, parts.get(b"keys", range(0))[8:]), 1)
    names = _NAMES | {number.to_bytes(4): _text(source.take(key[:256])) for number, (_, key) in keys}
    for kind, body in children(source, parts.get(b"ilst", range(0))).items():
        if kind in names and source.take(body[4:12]) == _UTF8:
            yield names[kind], _text(source.take(children(source, body).get(b"data", range(0))[8:MAX_TEXT]))


def _3gp_position(data: bytes) -> str:
    """A place's name and its role come before the degrees east and north."""
    if data.startswith(b"\xfe\xff"):
        name_end = next((at + 2 for at in range(0, len(data), 2) if data[at : at + 2] == b"\0\0"), len(data))
    else:
        name_end = data.find(b"\0") + 1
    with suppress(struct.error):
        east, north = struct.unpack_from(">xii", data, name_end)
        return f"{north / 0x10000:+f}{east / 0x10000:+f}"
    return ""


def _windows_tags(data: bytes) -> list[str]:
    """What Explorer shows as Tags: a count, and then each text with its length and type."""
    values = data.partition(b"\0\0\0\x0bWM/Category")[2]
    found, position = [], 4
    for _ in range(int.from_bytes(values[:4])):
        length = int.from_bytes(values[position : position + 4])
        if length < 6 or position + length > len(values):
            break
        found.append(values[position + 6 : position + length].decode("utf-16-le", "replace").rstrip("\0"))
        position += length
    return found


def _text(data: bytes) -> str:
    if data.startswith(b"\xfe\xff"):
        return data.decode("utf-16", "replace").partition("\0")[0].strip()
    return iptc.decode(data.partition(b"\0")[0])
