"""TIFF's directories of tags, which EXIF, MPF and most RAW formats use too."""

import re
import struct
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from piexif import TYPES, ImageIFD

from fuzzytagger.metadata.source import Damaged, Piece, Source, Unspliceable, check_count

XMP = ImageIFD.XMLPacket
IPTC = 33723
RESOURCES = ImageIFD.ImageResources
XP_KEYWORDS = ImageIFD.XPKeywords

# The tags that we write, with the type that each is given.
WRITTEN = {XMP: TYPES.Byte, IPTC: TYPES.Undefined, RESOURCES: TYPES.Byte, XP_KEYWORDS: TYPES.Byte}
# Where an image's pieces start, and how long they are.
IMAGE_DATA = (
    (ImageIFD.StripOffsets, ImageIFD.StripByteCounts),
    (ImageIFD.TileOffsets, ImageIFD.TileByteCounts),
    (ImageIFD.JPEGInterchangeFormat, ImageIFD.JPEGInterchangeFormatLength),
)

_SIZES = {
    1: 1,
    2: 1,
    3: 2,
    4: 4,
    5: 8,
    6: 1,
    7: 1,
    8: 2,
    9: 4,
    10: 8,
    11: 4,
    12: 8,
    13: 4,
    16: 8,
    17: 8,
    18: 8,
}
_INTEGERS = {1: "B", 3: "H", 4: "I", 9: "I", 13: "I", 16: "Q", 18: "Q"}
_FRACTIONS = {TYPES.Rational: "II", TYPES.SRational: "ii"}
_MAX_ENTRIES = 4096
_MAX_NOTED_DIRECTORIES = 512

# Stands before a directory that we appended: the offset of the one that it replaces, and the old length.
_NOTE = struct.Struct("<12sQQ")
_SIGNATURE = b"fuzzytagger\0"
_ANY_NOTE = re.compile(_SIGNATURE + b".{16}", re.DOTALL)


class Entry(NamedTuple):
    tag: int
    type: int
    length: int
    field: bytes  # the value if it fits, else its offset


class Directory(NamedTuple):
    entries: list[Entry]
    tags: dict[int, Entry]
    following: int


class Tiff:
    """A TIFF structure, classic or BigTIFF. Offsets count from the start of the source."""

    def __init__(self, source: Source) -> None:
        self.source = source
        order = {b"II": "<", b"MM": ">"}.get(source.peek(0, 2))
        if order is None:
            raise Damaged("its TIFF header is damaged")
        self.order = order
        big = source.number(f"{order}H", 2) == 43
        self._width = 8 if big else 4
        self.header = 2 * self._width
        self._offset = struct.Struct(order + ("Q" if big else "I"))
        self._count = struct.Struct(order + ("Q" if big else "H"))
        self._entry = struct.Struct(order + ("HHQ8s" if big else "HHI4s"))
        self.start = source.number(self._offset.format, self._width)
        self.first = self.directory(self.start)

    def directory(self, offset: int) -> Directory:
        count = self.source.number(self._count.format, offset)
        if count > _MAX_ENTRIES or offset < self.header:
            raise Damaged("a directory of its tags is damaged")
        table = self.source.read(offset + self._count.size, count * self._entry.size)
        entries = list(map(Entry._make, self._entry.iter_unpack(table)))
        link = self.source.peek(offset + self._count.size + len(table), self._width)
        # A link that is cut off counts as leading past the end: appending would complete it with our bytes.
        following = self._offset.unpack(link)[0] if len(link) == self._width else self.source.size
        return Directory(entries, {entry.tag: entry for entry in entries}, following)

    def span(self, entry: Entry) -> range | None:
        """Where a value lies, if not in its entry."""
        size = _SIZES.get(entry.type, 0) * entry.length
        return self.source.span(self._offset.unpack(entry.field)[0], size) if size > self._width else None

    def table_span(self, offset: int, directory: Directory) -> range:
        """Where the directory that starts at `offset` lies, without the values that it points to."""
        return range(
            offset, offset + self._count.size + len(directory.entries) * self._entry.size + self._width
        )

    def field_span(self, offset: int, index: int) -> range:
        """Where an entry of the directory at `offset` holds a value that is small enough to fit there."""
        stop = offset + self._count.size + (index + 1) * self._entry.size
        return range(stop - self._width, stop)

    def value(self, directory: Directory, tag: int) -> bytes | None:
        if (entry := directory.tags.get(tag)) is None:
            return None
        span = self.span(entry)
        return self.source.take(span) if span else entry.field[: _SIZES.get(entry.type, 0) * entry.length]

    def numbers(self, directory: Directory, tag: int) -> tuple[int, ...]:
        entry = directory.tags.get(tag)
        if entry is None or entry.type not in _INTEGERS:
            return ()
        value = self.value(directory, tag) or b""
        check_count(entry.length)
        return struct.unpack(f"{self.order}{entry.length}{_INTEGERS[entry.type]}", value)

    def number(self, directory: Directory, tag: int) -> int:
        """A tag's first number, or 0."""
        return next(iter(self.numbers(directory, tag)), 0)

    def fractions(self, directory: Directory, tag: int) -> list[float | None]:
        """None stands for a division by zero, which is how cameras say that they don't know."""
        entry = directory.tags.get(tag)
        if entry is None or entry.type not in _FRACTIONS:
            return []
        check_count(entry.length)
        pairs = struct.iter_unpack(self.order + _FRACTIONS[entry.type], self.value(directory, tag) or b"")
        return [above / below if below else None for above, below in pairs]

    def amended(self, changes: Mapping[int, bytes | None]) -> list[Piece]:
        """The structure with new values in its first directory. None removes a tag.

        A copy of that directory is appended and the header points to it, so no old byte moves: maker notes
        hold offsets that nobody can find. An earlier copy of ours is replaced. When the values are the
        original ones again, so is the whole structure.
        """
        values = {tag: self.value(self.first, tag) for tag in WRITTEN}
        start, size = self._original(values)
        appendix, start = self._appendix(start, size, {**values, **changes})
        return [range(self._width), self._offset.pack(start), range(self.header, size), appendix]

    def noted_directories(self, spans: Iterable[range]) -> set[int]:
        """The offsets of the directories that we have appended, and of those that they replaced.

        Our notes are searched for, in these spans, because nothing leads to an appendix of ours once another
        program has appended a directory of its own.
        """
        offsets: set[int] = set()
        for span in spans:
            for chunk_start, chunk in self.source.overlapping(span, _NOTE.size - 1):
                for note in _ANY_NOTE.finditer(chunk):
                    _, start, size = _NOTE.unpack(note[0])
                    position = chunk_start + note.start()
                    if position == size + -size % 4:  # elsewhere it is a copy, whose offsets mean nothing
                        offsets |= {start, position + _NOTE.size}
                        check_count(len(offsets), _MAX_NOTED_DIRECTORIES)
        return offsets

    def _original(self, values: Mapping[int, bytes | None]) -> tuple[int, int]:
        """The first directory's offset and the length before we appended, if that is untouched since."""
        note = self.source.peek(self.start - _NOTE.size, _NOTE.size)
        if note.startswith(_SIGNATURE):
            _, start, size = _NOTE.unpack(note)
            if start < size < self.start:
                appendix, _ = self._appendix(start, size, values)
                if appendix == self.source.peek(size, len(appendix) + 1):
                    return start, size
        return self.start, self.source.size

    def _appendix(self, start: int, size: int, values: Mapping[int, bytes | None]) -> tuple[bytes, int]:
        """What to append to `size` bytes whose first directory is at `start`, and where that then is."""
        old = self.directory(start)
        changed = {tag: value for tag, value in values.items() if value != self.value(old, tag)}
        if not changed:
            return b"", start
        entries = [entry for entry in old.entries if entry.tag not in changed]
        added = {tag: value for tag, value in changed.items() if value is not None}
        count = len(entries) + len(added)
        note = bytes(-size % 4) + _NOTE.pack(_SIGNATURE, start, size)
        position = size + len(note) + self._count.size + count * self._entry.size + self._width
        if position + sum(len(value) + 1 for value in added.values()) >= 1 << 8 * self._width:
            raise Unspliceable("it would outgrow TIFF's 4 GB")
        data = b""
        for tag, value in added.items():
            field = value
            if len(value) > self._width:
                field = self._offset.pack(position + len(data))
                data += value + bytes(len(value) % 2)
            index = next((index for index, entry in enumerate(entries) if entry.tag > tag), len(entries))
            entries.insert(index, Entry(tag, WRITTEN[tag], len(value), field))
        table = b"".join(self._entry.pack(*entry) for entry in entries)
        directory = self._count.pack(count) + table + self._offset.pack(old.following)
        return note + directory + data, size + len(note)
