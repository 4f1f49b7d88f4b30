"""The RAW formats that are not TIFF inside. Like every RAW, they are read but never written."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from fuzzytagger.metadata import exif
from fuzzytagger.metadata.formats.box_reading import CANON_UUID, XMP_UUID, box, extension
from fuzzytagger.metadata.formats.container import Blocks, Container
from fuzzytagger.metadata.formats.jpeg import Jpeg
from fuzzytagger.metadata.ifd import Tiff
from fuzzytagger.metadata.source import CUT_OFF, Damaged, Source, check_count

CAMERA_ORIGINAL = "RAW files are never written"

_PREVIEW = bytes.fromhex("eaf42b5e1c984b88b9fbb7dc406e4d16")
_RAW_DATA, _CAMERA, _CAPTURED, _IMAGE_INFO = 0x2005, 0x080A, 0x180E, 0x1810
_MAX_ENTRIES = 4096


class Cr3(Container):
    """Canon's, made of boxes. Each of EXIF's directories is a TIFF of its own."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.refusal = CAMERA_ORIGINAL
        whole = range(source.size)
        self.image = [box(source, whole, b"mdat") or extension(source, whole, _PREVIEW)]
        if not any(self.image):
            raise Damaged(CUT_OFF)
        canon = extension(source, box(source, whole, b"moov"), CANON_UUID)
        first, xp = self._read_exif(source.window(box(source, canon, b"CMT1")))
        details, _ = self._read_exif(source.window(box(source, canon, b"CMT2")))
        self.capture = replace(first, original=details.original, digitized=details.digitized)
        with suppress(Damaged):
            gps = Tiff(source.window(box(source, canon, b"CMT4")))
            self.capture = replace(self.capture, position=exif.position_in(gps, gps.first))
        self.blocks = Blocks(source.take(extension(source, whole, XMP_UUID)) or None, xp=xp)


class Raf(Container):
    """Fujifilm's: the metadata is that of its JPEG preview."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.refusal = CAMERA_ORIGINAL
        self.image = [source.span(*source.unpack(">II", 100))]
        preview = Jpeg(source.window(source.span(*source.unpack(">II", 84))))
        self.capture, self.blocks, self.more_xmp = preview.capture, preview.blocks, preview.more_xmp
        self.exif_sources = preview.exif_sources


class Mrw(Container):
    """Minolta's: a few blocks, one of them EXIF, and then the sensor's data."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.refusal = CAMERA_ORIGINAL
        end = source.span(8, source.number(">I", 4)).stop
        self.image = [range(end, source.size)]
        position, count = 8, 0
        while position < end:
            check_count(count := count + 1, _MAX_ENTRIES)
            kind, size = source.unpack(">4sI", position)
            if kind == b"\0TTW":
                self.capture, _ = self._read_exif(source.window(source.span(position + 8, size)))
            position += 8 + size


class Crw(Container):
    """Canon's oldest: nested heaps, each of which ends with the offset of its table."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.refusal = CAMERA_ORIGINAL
        found = self._entries(range(source.number("<I", 2), source.size))
        if _RAW_DATA not in found:
            raise Damaged(CUT_OFF)
        self.image = [found[_RAW_DATA]]
        if span := found.get(_CAPTURED):
            # The camera's local time, counted as if it were UTC.
            taken = datetime.fromtimestamp(source.number("<I", span.start), UTC)
            self.capture = replace(self.capture, original=taken.isoformat())
        if span := found.get(_CAMERA):  # the make and then the model, each ended by a zero
            model = source.take(span[:256]).partition(b"\0")[2].partition(b"\0")[0]
            self.capture = replace(self.capture, model=model.decode("latin-1"))
        if span := found.get(_IMAGE_INFO):
            turn = source.number("<i", span.start + 12) % 360
            self.capture = replace(self.capture, orientation={90: 6, 180: 3, 270: 8}.get(turn, 1))

    def _entries(self, root: range) -> dict[int, range]:
        source = self.source
        found = {}
        heaps, count = [root], 0
        while heaps:
            heap = heaps.pop()
            table = heap.start + source.number("<I", heap.stop - 4)
            for index in range(source.number("<H", table)):
                check_count(count := count + 1, _MAX_ENTRIES)
                tag, size, offset = source.unpack("<HII", table + 2 + 10 * index)
                if tag < 0x4000:  # the others hold their value themselves
                    found[tag] = source.span(heap.start + offset, size)
                    if tag >> 11 in (5, 6):
                        heaps.append(found[tag])
        return found
