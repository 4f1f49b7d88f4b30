"""Walking the boxes of the ISO base media format, of which HEIC, AVIF and Canon's CR3 are made."""

import struct
from collections.abc import Callable, Iterable, Iterator

Box = tuple[bytes, range]  # its four-letter type, and where its body lies


class BadBoxSize(ValueError):
    """A box is shorter than its own header, or runs past the end of what holds it."""


def walk_boxes(read: Callable[[int, int], bytes], span: range) -> Iterator[Box]:
    """The boxes that follow one another in a span. `read(offset, size)` gives bytes of the file."""
    position = span.start
    while position + 8 <= span.stop:
        size, kind = struct.unpack(">I4s", read(position, 8))
        body = position + 8
        if size == 1:  # the real size follows, in 64 bits
            size, body = int.from_bytes(read(body, 8)), body + 8
        stop = position + size if size else span.stop
        if not body <= stop <= span.stop:
            raise BadBoxSize
        yield kind, range(body, stop)
        position = stop


def first_body(boxes: Iterable[Box], kind: bytes) -> range:
    """The body of the first box of a type, which is empty if there is none. No later box is read."""
    return next((body for found, body in boxes if found == kind), range(0))
