"""Reading the boxes of a HEIC, AVIF, CR3, JPEG XL or MP4 from a `Source`, within the limits for metadata."""

from collections.abc import Iterator

from fuzzytagger.boxes import BadBoxSize, Box, first_body, walk_boxes
from fuzzytagger.metadata.source import CUT_OFF, Damaged, Source, check_count

XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
CANON_UUID = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")

_MAX_BOXES = 0xFFFF


def boxes(source: Source, span: range) -> Iterator[Box]:
    """The type and body of each box in a span."""
    try:
        for count, found in enumerate(walk_boxes(source.read, span), 1):
            check_count(count, _MAX_BOXES)
            yield found
    except BadBoxSize:
        raise Damaged(CUT_OFF) from None


def box(source: Source, span: range, kind: bytes) -> range:
    """The body of the first box of a type, which is empty if there is none."""
    return first_body(boxes(source, span), kind)


def extension(source: Source, span: range, uuid: bytes) -> range:
    """The body of the first box that has this UUID for a type, which is empty if there is none."""
    bodies = (body for kind, body in boxes(source, span) if kind == b"uuid")
    return next((body[16:] for body in bodies if source.take(body[:16]) == uuid), range(0))


class Cursor:
    """Reads a box's big-endian numbers one after another."""

    def __init__(self, source: Source, span: range) -> None:
        self._data = source.take(span)
        self._position = 0

    def number(self, size: int) -> int:
        self._position += size
        if self._position > len(self._data):
            raise Damaged("a box of its metadata is damaged")
        return int.from_bytes(self._data[self._position - size : self._position])
