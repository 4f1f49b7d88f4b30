"""JPEG and MPO: segments of metadata, then the image, and perhaps more after it."""

import struct
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from fuzzytagger.metadata import exif, iptc, xmp
from fuzzytagger.metadata.formats import mpf, trailer
from fuzzytagger.metadata.formats.container import SIGNED, Blocks, Container
from fuzzytagger.metadata.ifd import Tiff
from fuzzytagger.metadata.source import CUT_OFF, Damaged, Piece, Source, Unspliceable, check_count, check_size

_APP0, _APP1, _APP2, _APP11, _APP13, _COMMENT = 0xE0, 0xE1, 0xE2, 0xEB, 0xED, 0xFE
_SCAN, _END = 0xDA, 0xD9
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_BODY = 0xFFFF - 2
_MAX_SEGMENTS = 0xFFFF

_EXIF = (_APP1, b"Exif\0")
_XMP = (_APP1, b"http://ns.adobe.com/xap/1.0/\0")
_EXTENSION = (_APP1, b"http://ns.adobe.com/xmp/extension/\0")
_PHOTOSHOP = (_APP13, b"Photoshop 3.0\0")
_MPF = (_APP2, b"MPF\0")

# Their maker notes point past the image, at data that nothing else lists.
_POINTING_MAKES = ("SONY", "LEICA", "HASSELBLAD")


class _Segment(NamedTuple):
    place: tuple[int, int]  # start and stop, marker included
    body: range  # after its signature


class Jpeg(Container):
    gets_xp = True

    def __init__(self, source: Source, trailing: int | None = None) -> None:
        """`trailing`, from an earlier look at the same image, saves searching for its end."""
        super().__init__(source)
        self._segments: dict[tuple[int, bytes], list[_Segment]] = defaultdict(list)
        self._after_jfif = self._after_exif = 2
        scan = self._read_segments()
        known = trailing is not None and source.peek(source.size - trailing - 2, 2) == b"\xff\xd9"
        self._end = source.size - (trailing or 0) if known else self._find_end(scan)
        self.trailing = source.size - self._end
        self.image.append(range(scan, self._end))
        self._index = self._read_index()

        # The byte after the signature is padding, which is not always zero.
        self._exif = next((body[1:] for body in self._bodies(_EXIF)), None)
        self.capture, xp = self._read_exif(Source.of(self._exif or b""))
        packet, *self.more_xmp = self._bodies(_XMP) or [b""]
        self.more_xmp += self._extensions(packet)
        self._resources = b"".join(self._bodies(_PHOTOSHOP))
        self.blocks = Blocks(packet or None, iptc.in_resources(self._resources), xp)

    def attachments(self) -> list[range]:
        source = self.source
        if self.trailing <= trailer.PADDING:
            return trailer.attachments(source, self._end)
        images = self._index.images if self._index else []
        for image in images:
            if (
                image.start < self._end
                or image.stop > source.size
                or source.peek(image.start, 2) != b"\xff\xd8"
            ):
                raise Unspliceable("its list of images is wrong")
        if self._exif and self._exif_points_at([self._end, *(image.start for image in images)]):
            raise Unspliceable("its EXIF may point at the data after its image")
        return trailer.attachments(source, self._end, [*images, *trailer.videos(source, self.blocks.xmp)])

    def splice(self, blocks: Blocks) -> list[Piece]:
        changes: dict[tuple[int, int], bytes] = {}

        def put(kind: tuple[int, bytes], data: bytes, position: int) -> None:
            place = self._segments[kind][0].place if self._segments[kind] else (position, position)
            changes[place] = changes.get(place, b"") + data

        if (block := self._spliced_exif(self._exif, blocks)) != self._exif:
            if len(self._segments[_EXIF]) > 1 or len(exif.HEADER) + len(block or b"") > _MAX_BODY:
                raise exif.Unfit("xp")
            put(_EXIF, _segment(_EXIF, block and b"\0" + block), self._after_jfif)
        if (packet := blocks.xmp) != self.blocks.xmp:
            room = _MAX_BODY - len(_XMP[1])
            if packet and len(packet) > room and len(packet := xmp.without_padding(packet)) > room:
                raise Unspliceable("its XMP would outgrow a JPEG segment")
            put(_XMP, _segment(_XMP, packet), self._after_exif)
        if blocks.iptc != self.blocks.iptc:
            resources = iptc.into_resources(self._resources, self.blocks.iptc or b"", blocks.iptc or b"")
            room = _MAX_BODY - len(_PHOTOSHOP[1])
            parts = (resources[start : start + room] for start in range(0, len(resources), room))
            changes |= {segment.place: b"" for segment in self._segments[_PHOTOSHOP]}
            put(_PHOTOSHOP, b"".join(_segment(_PHOTOSHOP, part) for part in parts), self._after_exif)
        # Editors drop the other images and leave their list behind. Such a list stays as it is.
        if self._index and self.trailing > trailer.PADDING:
            changes[self._index.table] = self._index.moved(changes)
        return self.source.replaced(changes)

    def _read_segments(self) -> int:
        """Sort the segments into metadata and image, and return where the compressed data starts."""
        source = self.source
        position, count, framed = 2, 0, False
        while True:
            check_count(count := count + 1, _MAX_SEGMENTS)
            lead, marker, length = source.unpack(">BBH", position)
            if lead == marker == 0xFF:  # a fill byte
                position += 1
                continue
            if lead != 0xFF or marker < 0xC0 or 0xD0 <= marker < _END or length < 2:
                self.refusal = "it has stray bytes between its segments"  # which decoders skip
                ahead = source.peek(position + 1, 4096)
                position += 1 + (ahead.index(0xFF) if 0xFF in ahead else len(ahead))
                continue
            if marker == _END or (marker == _SCAN and not framed):
                raise Damaged("the JPEG holds no image")
            span = source.span(position, 2 + length)
            if marker >= _APP0 and (marker < _APP0 + 16 or marker == _COMMENT):
                self._note(marker, span)
            else:
                self.image.append(span)
                framed |= marker in _FRAMES
            if marker == _SCAN:
                return span.stop
            position = span.stop

    def _note(self, marker: int, span: range) -> None:
        head = self.source.take(span[4:68])
        for kind in _EXIF, _XMP, _EXTENSION, _PHOTOSHOP, _MPF:
            if marker == kind[0] and head.startswith(kind[1]):
                self._segments[kind].append(_Segment((span.start, span.stop), span[4 + len(kind[1]) :]))
                if kind is _EXIF:
                    self._after_exif = span.stop
        if marker == _APP0 and span.start == self._after_jfif:
            self._after_jfif = self._after_exif = span.stop
        if marker == _APP11 and b"c2pa" in head:
            self.refusal = SIGNED

    def _find_end(self, scan: int) -> int:
        for start, chunk in self.source.overlapping(range(scan, self.source.size), 1):
            if (found := _end_marker(chunk)) >= 0:
                return start + found + 2
        if self.source.peek(self.source.size - 4, 4) != b"SEFT":
            raise Damaged(CUT_OFF)
        self.refusal = "its image has no end marker"  # Samsung's panoramas, whole though they are
        return self.source.size

    def _read_index(self) -> mpf.Index | None:
        index = None
        with suppress(Damaged):  # then nothing accounts for the other images, and no splice moves them
            index = next((mpf.Index(self.source, segment.body) for segment in self._segments[_MPF]), None)
        size = self.source.size
        unfinished = self.trailing > trailer.PADDING and self.source.peek(size - 2, 2) != b"\xff\xd9"
        for image in index.images if index and unfinished else ():
            if image.stop > size and self.source.peek(image.start, 2) == b"\xff\xd8":
                raise Damaged(CUT_OFF)
        return index

    def _bodies(self, kind: tuple[int, bytes]) -> list[bytes]:
        check_size(sum(len(segment.body) for segment in self._segments[kind]))
        return [self.source.take(segment.body) for segment in self._segments[kind]]

    def _extensions(self, packet: bytes) -> list[bytes]:
        """Extended XMP: each part has the digest that the main packet names, a length and an offset."""
        parts = sorted(self._bodies(_EXTENSION), key=lambda body: body[36:40])
        whole = b"".join(body[40:] for body in parts if body[:32] in packet)
        return [whole] if whole else []

    def _exif_points_at(self, positions: list[int]) -> bool:
        if self.capture.make.upper().startswith(_POINTING_MAKES):
            return True
        block = self._exif or b""
        try:
            tiff = Tiff(Source.of(block))
        except Damaged:
            return True
        base = self._segments[_EXIF][0].body.start + 1
        offsets = [offset for position in positions for offset in (position, position - base)]
        # An offset of few digits turns up by chance.
        pointers = [struct.pack(f"{tiff.order}I", offset) for offset in offsets if 0xFFFF < offset < 1 << 32]
        return not exif.self_contained(tiff) or any(pointer in block for pointer in pointers)


def _end_marker(chunk: bytes) -> int:
    """Where the image ends, or -1. Compressed data never holds the marker: there a zero follows each 0xFF."""
    import numpy as np  # ten times as fast as `bytes.find`; commands that read no JPEG start without it

    found = []
    for shift in 0, 1:
        matches = np.frombuffer(chunk, "<u2", (len(chunk) - shift) // 2, shift) == 0xD9FF
        if matches.any():
            found.append(shift + 2 * int(matches.argmax()))
    return min(found, default=-1)


def _segment(kind: tuple[int, bytes], body: bytes | None) -> bytes:
    marker, signature = kind
    return (
        struct.pack(">BBH", 0xFF, marker, 2 + len(signature) + len(body)) + signature + body if body else b""
    )
