"""A progressive JPEG at an eighth of its size is all in its first scans, which hold each block's mean."""

import re

QUANTISATION, PROGRESSIVE_FRAME, SCAN = 0xDB, 0xC2, 0xDA
END = b"\xff\xd9"
MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # skips a scan's data, with its restart markers


def first_scans(data: bytes) -> bytes:
    """The same JPEG without its detail, or as it is if its scans come in an unusual order (T.81, annex G)."""
    tables: list[int] = []
    missing: set[int] | None = None  # components whose means are still to come
    position = 2
    while (marker := MARKER.search(data, position)) and marker[0] != END:
        start = marker.end() + 2
        position = marker.end() + int.from_bytes(data[marker.end() : start])
        kind, body = marker[0][1], data[start:position]
        if kind == QUANTISATION:
            while start < position:
                width = 2 if data[start] >> 4 else 1
                tables.append(start + 2 * width)
                start += 1 + 64 * width
        elif kind == PROGRESSIVE_FRAME:
            missing = set(body[6::3])
        elif kind == SCAN:
            if missing is None or len(body) < 6:
                break
            if not missing:
                return _cut(data, marker.start(), tables) if data.find(END, position) > 0 else data
            first_coefficient, dropped_bits = body[-3], body[-1] & 15
            if first_coefficient or dropped_bits > 1:
                break
            missing -= set(body[1:-3:2])
    return data


def _cut(data: bytes, end: int, tables: list[int]) -> bytes:
    start = bytearray(data[:end])
    # libjpeg blurs an image whose detail is yet to come, unless a step of that detail is zero.
    for step in tables:
        start[step] = 0
    return bytes(start) + END
