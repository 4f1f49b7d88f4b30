"""Reading the boxes of a HEIC, AVIF or CR3 from a `Source`, within the limits for metadata."""

from collections.abc import Iterator

from fuzzytagger.boxes import BadBoxSize, Box, first_body, walk_boxes
from fuzzytagger.metadata.source import CUT_OFF, Damaged, Source, check_count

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
