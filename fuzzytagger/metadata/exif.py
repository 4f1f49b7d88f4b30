"""EXIF: the few facts that we read, and Windows' XPKeywords."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import piexif
from piexif import GPSIFD, ExifIFD, ImageIFD

from fuzzytagger.metadata.ifd import XP_KEYWORDS, Directory, Tiff
from fuzzytagger.metadata.source import Damaged, Source, Unspliceable

HEADER = b"Exif\0\0"

_APPLE_NOTE = b"Apple iOS\0"
_CONTENT_IDENTIFIER = 0x11


class Unfit(Unspliceable):
    """One block can't take its new keywords, though the file's other blocks may."""

    def __init__(self, block: str) -> None:
        super().__init__(f"its {block.upper()} keywords can't be rewritten safely")
        self.block = block


@dataclass(frozen=True)
class Capture:
    """What the camera noted."""

    orientation: int = 0
    original: str = ""  # when it was taken
    digitized: str = ""
    modified: str = ""
    make: str = ""
    model: str = ""
    content_identifier: str = ""  # Apple gives the same one to a live photo's still and to its video
    rating: int = 0
    position: tuple[float, float] | None = None


def read(source: Source) -> tuple[Capture, bytes | None]:
    """The capture and the XPKeywords of an EXIF block, as far as it can be read: many are damaged."""
    try:
        tiff = Tiff(source)
    except Damaged:
        return Capture(), None
    details, orientation, rating, position = tiff.first, 0, 0, None
    with suppress(Damaged):
        rating = tiff.number(tiff.first, ImageIFD.Rating)
        if offset := tiff.number(tiff.first, ImageIFD.GPSTag):
            position = position_in(tiff, tiff.directory(offset))
    with suppress(Damaged):
        orientation = tiff.number(tiff.first, ImageIFD.Orientation)
        if offset := tiff.number(tiff.first, ImageIFD.ExifTag):
            details = tiff.directory(offset)

    def value(directory: Directory, tag: int) -> bytes | None:
        with suppress(Damaged):
            return tiff.value(directory, tag)
        return None

    def text(directory: Directory, tag: int) -> str:
        return (value(directory, tag) or b"").partition(b"\0")[0].decode("latin-1")

    original = text(details, ExifIFD.DateTimeOriginal) or text(tiff.first, ExifIFD.DateTimeOriginal)
    make = text(tiff.first, ImageIFD.Make)
    apple_note = value(details, ExifIFD.MakerNote) if make == "Apple" else None
    capture = Capture(
        orientation=orientation,
        original=original,
        digitized=text(details, ExifIFD.DateTimeDigitized),
        modified=text(tiff.first, ImageIFD.DateTime),
        make=make,
        model=text(tiff.first, ImageIFD.Model),
        content_identifier=_content_identifier(apple_note or b""),
        rating=rating,
        position=position,
    )
    return capture, value(tiff.first, XP_KEYWORDS)


def position_in(tiff: Tiff, gps: Directory) -> tuple[float, float] | None:
    """Degrees north and east."""
    north = degrees(tiff.fractions(gps, GPSIFD.GPSLatitude), tiff.value(gps, GPSIFD.GPSLatitudeRef))
    east = degrees(tiff.fractions(gps, GPSIFD.GPSLongitude), tiff.value(gps, GPSIFD.GPSLongitudeRef))
    return None if north is None or east is None else (north, east)


def degrees(parts: Sequence[float | None], hemisphere: bytes | None) -> float | None:
    """From degrees, minutes and seconds, and the letter of a hemisphere."""
    if not parts or parts[0] is None:
        return None
    size = sum((part or 0) / 60**place for place, part in enumerate(parts[:3]))
    return -abs(size) if (hemisphere or b"")[:1].upper() in (b"S", b"W") else size


def in_box(body: bytes) -> Source:
    """The EXIF block of a HEIC, AVIF or JPEG XL, which starts with the distance to its header."""
    return Source.of(body[4 + int.from_bytes(body[:4]) :].removeprefix(HEADER))


def values(source: Source, tags: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    """Each of these tags that the first directory or the EXIF directory has, with its value, if readable."""
    with suppress(Damaged):
        tiff = Tiff(source)
        directories = [tiff.first]
        with suppress(Damaged):
            directories.append(tiff.directory(tiff.number(tiff.first, ImageIFD.ExifTag)))
        for directory, tag in product(directories, tags):
            with suppress(Damaged):
                if value := tiff.value(directory, tag):
                    yield tag, value


def keywords(xp: bytes) -> list[str]:
    return [item.strip() for item in _items(xp) if item.strip()]


def with_keywords(xp: bytes | None, texts: Sequence[str]) -> bytes | None:
    """XPKeywords that holds `texts`, with those that it held already as they stood."""
    if not texts:
        return None
    old, wanted = set(keywords(xp or b"")), set(texts)
    kept = [item for item in _items(xp or b"") if item.strip() in wanted or (old and not item.strip())]
    return (";".join([*kept, *(text for text in texts if text not in old)]) + "\0").encode("utf-16-le")


def with_xp(block: bytes | None, xp: bytes | None) -> bytes | None:
    """An EXIF block with other XPKeywords. One that exists only to hold them comes and goes with them."""
    if block is None or block == _new_block(read(Source.of(block))[1]):
        return _new_block(xp)
    source = Source.of(block)
    try:
        tiff = Tiff(source)
        if not self_contained(tiff):
            raise Unfit("xp")
        amended = b"".join(source.stream(tiff.amended({XP_KEYWORDS: xp})))
        # A second reader, which shares no code with ours, must find every other tag as it was.
        if _other_tags(amended) != _other_tags(block):
            raise Unfit("xp")
    except (
        Damaged,
        ValueError,
        TypeError,
        struct.error,
    ) as error:  # piexif has no error of its own for these
        raise Unfit("xp") from error
    return amended


def self_contained(tiff: Tiff) -> bool:
    """Whether every standard tag's value lies inside the block, and no pointer leads back to its start."""
    try:
        directories = [tiff.first]
        for parent, tag in (0, ImageIFD.GPSTag), (0, ImageIFD.ExifTag), (-1, ExifIFD.InteroperabilityTag):
            if tag in directories[parent].tags:
                if (offset := tiff.number(directories[parent], tag)) == tiff.start:  # Kodak's ProBack
                    return False
                directories.append(tiff.directory(offset))
        if tiff.first.following:
            directories.append(last := tiff.directory(tiff.first.following))
            start = tiff.number(last, ImageIFD.JPEGInterchangeFormat)
            tiff.source.span(start, tiff.number(last, ImageIFD.JPEGInterchangeFormatLength))
        size = sum(len(tiff.span(entry) or ()) for each in directories for entry in each.entries)
    except Damaged:
        return False
    return size <= 2 * tiff.source.size  # a few tags may share a value, but not thousands


def _content_identifier(note: bytes) -> str:
    """Apple's maker note is a big-endian directory at byte 14, whose offsets count from the note's start."""
    if note.startswith(_APPLE_NOTE):
        with suppress(Damaged):
            tiff = Tiff(Source.of(b"MM\0*" + (14).to_bytes(4) + note[8:]))
            return (tiff.value(tiff.first, _CONTENT_IDENTIFIER) or b"").partition(b"\0")[0].decode("latin-1")
    return ""


def _items(xp: bytes) -> list[str]:
    return xp[: len(xp) & ~1].decode("utf-16-le", "replace").partition("\0")[0].split(";")


def _new_block(xp: bytes | None) -> bytes | None:
    return bytes(piexif.dump({"0th": {XP_KEYWORDS: tuple(xp)}})).removeprefix(HEADER) if xp else None


def _other_tags(block: bytes) -> dict[str, Any]:
    tags: dict[str, Any] = piexif.load(HEADER + block)
    tags["0th"].pop(XP_KEYWORDS, None)
    return tags
