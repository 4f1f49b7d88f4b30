"""IPTC's older records (IIM), and the Photoshop resources that carry them."""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fuzzytagger.metadata.exif import Unfit
from fuzzytagger.metadata.source import check_count

OBJECT_NAME, HEADLINE, CAPTION, CATALOGUE_SETS = b"\2\5", b"\2\x69", b"\2\x78", b"\2\xff"
PLACE = b"\2\x5c", b"\2\x5a", b"\2\x5f", b"\2\x65"  # sublocation, city, province and country
_CHARACTER_SET, _KEYWORD, _DATE, _TIME = b"\1\x5a", b"\2\x19", b"\2\x37", b"\2\x3c"
_UTF8 = b"\x1b%G"
_MAX_KEYWORD = 64  # bytes
_RECORDS, _DIGEST = b"8BIM\4\4", b"8BIM\4\x25"


class _Part(NamedTuple):
    name: bytes
    start: int
    value: bytes
    stop: int


class Records:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._datasets = list(_datasets(data))
        self._keywords = [part for part in self._datasets if part.name == _KEYWORD]
        self.keywords = [text for part in self._keywords if (text := decode(part.value))]

    @property
    def taken(self) -> str:
        return f"{decode(self._first(_DATE))} {decode(self._first(_TIME))}"

    def texts(self, dataset: bytes) -> list[str]:
        return [decode(part.value) for part in self._datasets if part.name == dataset]

    def encode(self, text: str) -> bytes | None:
        """A keyword in the character set of the other records, or None if it can't be held in that."""
        value = text.encode("utf-8" if text.isascii() or self._in_utf8() else "cp1252", "replace")
        return value if len(value) <= _MAX_KEYWORD and decode(value) == text else None

    def with_keywords(self, texts: Sequence[str]) -> bytes:
        if self._data[self._datasets[-1].stop :].strip(b"\0"):
            raise Unfit("iptc")
        wanted, old = {*texts, ""}, set(self.keywords)
        added = [value for text in texts if text not in old and (value := self.encode(text))]
        parts = []
        for part in self._datasets:
            if part.name != _KEYWORD or decode(part.value) in wanted:
                parts.append(self._data[part.start : part.stop])
            if part is self._keywords[-1]:
                parts += [b"\x1c" + _KEYWORD + struct.pack(">H", len(value)) + value for value in added]
        return b"".join(parts) + self._data[self._datasets[-1].stop :]

    def _first(self, name: bytes) -> bytes:
        return next((part.value for part in self._datasets if part.name == name), b"")

    def _in_utf8(self) -> bool:
        if declared := self._first(_CHARACTER_SET):
            return declared == _UTF8
        return any(not part.value.isascii() and _is_utf8(part.value) for part in self._keywords)


def in_resources(resources: bytes, name: bytes = _RECORDS) -> bytes | None:
    """The records among Photoshop's resources, or the resource of another name."""
    return next((part.value for part in _resources(resources) if part.name == name), None)


def into_resources(resources: bytes, old: bytes, new: bytes) -> bytes:
    """Photoshop's resources with new records in place of the old.

    The digest tells readers whether XMP and IPTC agree, so one that was out of date stays so.
    """
    changes = {(_RECORDS, old): new, (_DIGEST, _md5(old)): _md5(new)}
    for part in reversed(list(_resources(resources))):
        if (value := changes.pop((part.name, part.value), None)) is not None:
            sized = struct.pack(">I", len(value)) + value + bytes(len(value) % 2)
            resources = resources[: part.start] + sized + resources[part.stop :]
    return resources


def decode(value: bytes) -> str:
    # Programs write UTF-8 and Latin-1 alike undeclared, and Latin-1 text is hardly ever valid UTF-8.
    return value.decode("utf-8" if _is_utf8(value) else "cp1252", "replace").rstrip("\0").strip()


def _datasets(data: bytes) -> Iterator[_Part]:
    start = count = 0
    while data[start : start + 1] == b"\x1c" and start + 5 <= len(data):
        check_count(count := count + 1)
        size, body = int.from_bytes(data[start + 3 : start + 5]), start + 5
        if size & 0x8000:  # the length of the length
            body += size & 0x7FFF
            size = int.from_bytes(data[start + 5 : body])
        if body + size > len(data):
            return
        yield _Part(data[start + 1 : start + 3], start, data[body : body + size], body + size)
        start = body + size


def _resources(data: bytes) -> Iterator[_Part]:
    """Each resource; `start` is that of its length."""
    position = count = 0
    while position + 12 <= len(data) and data[position : position + 4].isalnum():
        check_count(count := count + 1)
        start = position + 6 + (data[position + 6] + 2 & ~1)
        size = int.from_bytes(data[start : start + 4])
        if start + 4 + size > len(data):
            return
        stop = start + 4 + size + size % 2
        yield _Part(data[position : position + 6], start, data[start + 4 : start + 4 + size], stop)
        position = stop


def _is_utf8(value: bytes) -> bool:
    return value.decode("utf-8", "replace").encode() == value


def _md5(data: bytes) -> bytes:
    return hashlib.md5(data, usedforsecurity=False).digest()
