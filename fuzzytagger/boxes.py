"""Walking the boxes of the ISO base media format, of which HEIC, AVIF, CR3 and MP4 are made."""

import struct
from collections.abc import Callable, Iterable, Iterator

Box = tuple[bytes, range]  # its four-letter type, and where its body lies

# EXIF orientations, by the signs of a display matrix's a, b, c and d (ISO/IEC 14496-12, 6.2.2).
_ORIENTATIONS: dict[tuple[int, ...], int] = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}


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


def orientation_of_matrix(a: int, b: int, c: int, d: int) -> int:
    """EXIF's number for the quarter turn or mirroring that is nearest to a video's display matrix."""
    nearest = (a, 0, 0, d) if abs(a) >= abs(b) else (0, b, c, 0)
    return _ORIENTATIONS.get(tuple((each > 0) - (each < 0) for each in nearest), 1)
