"""Bytes after the image. They are always copied, but a splice moves them, and something may point at them."""

import re
from collections.abc import Sequence
from contextlib import suppress

from fuzzytagger.metadata.source import Damaged, Source, Unspliceable
from fuzzytagger.metadata.xmp import Packet

PADDING = 16  # so few bytes hold nothing to point at

# Sony and Minolta overwrite the first byte of a preview.
_PREVIEW = re.compile(rb"\xd8\xff[\xc4\xdb\xe0\xe1]")
# AFCP, Samsung's sound shots, Canon's recipes and ZIP archives count from the start of the file.
_ABSOLUTE = re.compile(rb"AXS[!*].{8}\Z|QDIOBS\Z|CANON OPTIONAL DATA\0|PK\x05\x06", re.DOTALL)
_MAX_TRAILERS = 64


def attachments(source: Source, start: int, listed: Sequence[range] = ()) -> list[range]:
    """The parts of a trailer, if it can be shown that each is still found after it has moved.

    `listed` are those that the caller has found, and whose offsets it keeps right.
    """
    if source.size - start <= PADDING:
        return [range(start, source.size)]
    if _ABSOLUTE.search(_ending(source, source.size)):
        raise Unspliceable("the data after its image holds offsets from the start of the file")
    known = sorted([*listed, *_counted_from_the_end(source, start)], key=lambda span: span.start)
    parts = []
    position = start
    for span in [*known, range(source.size, source.size)]:
        if span.start > position:
            gap = range(position, span.start)
            # Cameras fill the last sector with zeros, and some leave whatever the card held after that.
            filler = len(gap) <= PADDING or len(set(source.read(position, PADDING))) == 1
            hides_preview = any(_PREVIEW.search(chunk) for _, chunk in source.overlapping(gap, 2))
            if hides_preview or not (filler or span):
                raise Unspliceable("the data after its image is of an unknown kind")
            parts.append(gap)
        parts.append(range(max(position, span.start), span.stop))
        position = max(position, span.stop)
    return parts


def videos(source: Source, xmp: bytes | None) -> list[range]:
    """The video of a motion photo, whose XMP gives its distance from the end of the file."""
    lengths = []
    with suppress(Damaged):
        packet = Packet(xmp or b"")
        lengths = [item["Item:Length"] for item in packet.structures("Item:Length")]
        lengths += packet.texts("GCamera:MicroVideoOffset")
    starts = [source.size - int(length[:15]) for length in lengths if length.isdecimal()]
    return [range(start, source.size) for start in starts if source.peek(start + 4, 4) == b"ftyp"]


def is_anchored(source: Source) -> bool:
    """Whether the file ends in a trailer that appending to it would hide."""
    return bool(_ABSOLUTE.search(_ending(source, source.size)) or _length(source, source.size))


def _ending(source: Source, stop: int) -> bytes:
    return source.read(max(stop - 64, 0), min(stop, 64))


def _counted_from_the_end(source: Source, start: int) -> list[range]:
    spans: list[range] = []
    stop = source.size
    while len(spans) < _MAX_TRAILERS and 0 < (length := _length(source, stop)) <= stop - start:
        spans.append(range(stop - length, stop))
        stop -= length
    return spans


def _length(source: Source, stop: int) -> int:
    """The length of the trailer that ends at `stop`, or 0 if it is none that we know."""
    ending = _ending(source, stop)
    if ending.endswith(b"cbipcbbl"):  # Photo Mechanic
        return int.from_bytes(ending[-12:-8]) + 12
    if ending.endswith(b"\xa1\xb2\xc3\xd4"):  # FotoStation
        return int.from_bytes(ending[-8:-4])
    if ending.endswith(b"SEFT"):  # Samsung: a directory that gives each block's distance back from itself
        directory = stop - 8 - int.from_bytes(ending[-8:-4], "little")
        if source.peek(directory, 4) == b"SEFH":
            count = min(int.from_bytes(source.peek(directory + 8, 4), "little"), _MAX_TRAILERS)
            distances = (source.peek(directory + 16 + 12 * index, 4) for index in range(count))
            return stop - directory + max((int.from_bytes(each, "little") for each in distances), default=0)
    return 0
