"""MTS and M2TS: packets of one size. An AVCHD camera puts its notes into the H.264 stream that they carry."""

import struct
from collections.abc import Iterator
from dataclasses import replace

from fuzzytagger.formats import HEAD_BYTES, PACKET_BYTES, PACKET_MARK, packet_layout
from fuzzytagger.metadata import exif, iptc
from fuzzytagger.metadata.formats.video import NO_PICTURE, Video
from fuzzytagger.metadata.source import CUT_OFF, Damaged, Source

_SEARCHED_PACKETS = 8192  # the first picture starts within these
_PICTURE_START = 8 << 10  # the camera's notes lie within these bytes of it
_NOTES = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM"
# Each note is a tag and four bytes. A longer value goes on under the next tags.
_DATE, _NORTH, _EAST, _FIX, _MAKE, _SONY_MODEL = 0x18, 0xB1, 0xB5, 0xBE, 0xE0, 0xE4
_MAKES = {b"\x01\x03": "Panasonic", b"\x01\x08": "Sony", b"\x10\x11": "Canon", b"\x11\x04": "JVC"}


class TransportStream(Video):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._mark, self._length = packet_layout(source.peek(0, HEAD_BYTES)) or (0, PACKET_BYTES)
        # The format states no length, so a video cut off between two packets passes for a shorter one.
        if source.size % self._length or source.peek(source.size - PACKET_BYTES, 1) != PACKET_MARK:
            raise Damaged(CUT_OFF)
        if not (start := self._first_picture()):
            raise Damaged(NO_PICTURE)
        self.image = [range(source.size)]

        # H.264 puts a 3 after two zeros, so that no data looks like the start of a unit.
        table = start.replace(b"\0\0\3", b"\0\0").partition(_NOTES)[2]
        entries = (table[at : at + 5] for at in range(1, 1 + 5 * int.from_bytes(table[:1]), 5))
        self._notes = {entry[0]: entry[1:] for entry in entries if len(entry) == 5}
        if len(date := self._joined(_DATE, 2)) == 8:  # a time zone, and then local time in decimal digits
            self.recorded.append(f"{date[1:5].hex()} {date[5:].hex()}")
        north, east = self._degrees(_NORTH), self._degrees(_EAST)
        if north is not None and east is not None and not self._joined(_FIX, 1).startswith(b"V"):
            self.capture = replace(self.capture, position=(north, east))
        make = _MAKES.get(self._joined(_MAKE, 1)[:2], "")
        model = iptc.decode(self._joined(_SONY_MODEL, 3).partition(b"\0")[0]) if make == "Sony" else ""
        self._read_tags({"make": make, "model": model})

    def _first_picture(self) -> bytes:
        """The start of the first stream of pictures, which is empty if there is none."""
        found, pictures = b"", None
        for stream, starts_a_unit, payload in self._packets():
            if pictures is None and starts_a_unit and b"\0\0\1\xe0" <= payload[:4] <= b"\0\0\1\xef":
                pictures = stream
            if stream == pictures:
                found += payload
                if len(found) >= _PICTURE_START:
                    break
        return found

    def _packets(self) -> Iterator[tuple[int, bool, bytes]]:
        for position in range(self._mark, self.source.size, self._length)[:_SEARCHED_PACKETS]:
            packet = self.source.read(position, PACKET_BYTES)
            has_padding, has_payload = packet[3] & 0x20, packet[3] & 0x10
            if has_payload:
                payload = packet[5 + packet[4] if has_padding else 4 :]
                yield int.from_bytes(packet[1:3]) & 0x1FFF, bool(packet[1] & 0x40), payload

    def _joined(self, first: int, count: int) -> bytes:
        return b"".join(self._notes.get(tag, b"") for tag in range(first, first + count))

    def _degrees(self, first: int) -> float | None:
        """From the letter of a hemisphere, and then degrees, minutes and seconds as fractions."""
        if len(value := self._joined(first, 4)) < 16:
            return None
        parts = [above / below if below else None for above, below in struct.iter_unpack(">HH", value[4:])]
        return exif.degrees(parts, value[:1])
