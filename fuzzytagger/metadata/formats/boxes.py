"""The ISO base media format's boxes, of which HEIC, AVIF and Canon's CR3 are made."""

from collections.abc import Iterator

from fuzzytagger.metadata.source import CUT_OFF, Damaged, Source, check_count

_MAX_BOXES = 0xFFFF


def boxes(source: Source, span: range) -> Iterator[tuple[bytes, range]]:
    """The type and body of each box in a span."""
    position, count = span.start, 0
    while position + 8 <= span.stop:
        check_count(count := count + 1, _MAX_BOXES)
        size, kind = source.unpack(">I4s", position)
        body = position + 8
        if size == 1:
            size, body = source.number(">Q", body), body + 8
        stop = position + size if size else span.stop
        if not body <= stop <= span.stop:
            raise Damaged(CUT_OFF)
        yield kind, range(body, stop)
        position = stop


def box(source: Source, span: range, kind: bytes) -> range:
    """The body of the first box of a type, which is empty if there is none."""
    return next((body for found, body in boxes(source, span) if found == kind), range(0))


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
