"""HEIC and AVIF, which we read but never write: images and metadata are items, located by a table."""

from dataclasses import replace

from fuzzytagger.metadata import exif
from fuzzytagger.metadata.formats.box_reading import Cursor, box, boxes
from fuzzytagger.metadata.formats.container import Blocks, Container
from fuzzytagger.metadata.source import Damaged, Source, check_count, check_size

_XMP = b"mime" + b"application/rdf+xml"
_NOT_IMAGES = (b"Exif", b"mime", b"uri ")
# EXIF's orientation after a further quarter turn to the left, and after mirroring top to bottom or sideways.
_TURNED = {1: 8, 8: 3, 3: 6, 6: 1, 2: 5, 5: 4, 4: 7, 7: 2}
_MIRRORED = ({1: 4, 8: 5, 3: 2, 6: 7}, {1: 2, 8: 7, 3: 4, 6: 5})


class Heif(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.refusal = "HEIC and AVIF files are never written"
        self._meta = dict(boxes(source, box(source, range(source.size), b"meta")[4:]))
        if not {b"iinf", b"iloc", b"pitm"} <= self._meta.keys():
            raise Damaged("it holds no still image")
        kinds = self._kinds()
        blocks: dict[bytes, list[bytes]] = {b"Exif": [], _XMP: []}
        size = 0
        for item, spans in sorted(self._locations().items()):
            kind = kinds.get(item, b"uri ")
            if kind in blocks:
                check_size(size := size + sum(map(len, spans)))
                blocks[kind].append(b"".join(source.stream(spans)))
            elif not kind.startswith(_NOT_IMAGES):
                self.image += spans
        if not any(self.image):
            raise Damaged("it holds no still image")
        capture, xp = self._read_exif(exif.in_box(next(iter(blocks[b"Exif"]), b"")))
        self.capture = replace(capture, orientation=self._orientation())
        self.blocks = Blocks(xp=xp)
        self.more_xmp = blocks[_XMP]

    def _kinds(self) -> dict[int, bytes]:
        """Each item's type, followed by its content type if it has one."""
        span = self._meta[b"iinf"]
        kinds = {}
        for _, body in boxes(self.source, span[6 if self.source.peek(span.start, 1) == b"\0" else 8 :]):
            entry = self.source.take(body[:256])
            stop = 8 if entry.startswith(b"\3") else 6
            kind, texts = entry[stop + 2 : stop + 6], entry[stop + 6 :].split(b"\0")
            kinds[int.from_bytes(entry[4:stop])] = kind + b"".join(texts[1:2]) if kind == b"mime" else kind
        return kinds

    def _locations(self) -> dict[int, list[range]]:
        table = Cursor(self.source, self._meta[b"iloc"])
        version = table.number(4) >> 24
        offset_size, length_size = divmod(table.number(1), 16)
        base_size, index_size = divmod(table.number(1), 16)
        wide = 4 if version > 1 else 2
        locations: dict[int, list[range]] = {}
        count = 0
        for _ in range(table.number(wide)):
            spans = locations[table.number(wide)] = []
            method = table.number(2 if version else 0) & 15
            elsewhere = table.number(2) or method > 1  # in another file, or in another item
            base = table.number(base_size) + (self._meta.get(b"idat", range(0)).start if method else 0)
            extents = table.number(2)
            check_count(count := count + 1 + extents, 0xFFFF)
            for _ in range(extents):
                table.number(index_size if version else 0)
                start, length = base + table.number(offset_size), table.number(length_size)
                if not elsewhere:
                    spans.append(self.source.span(start, length or self.source.size - start))
        return locations

    def _orientation(self) -> int:
        """The main image's own turns and mirroring, which decoders follow, whatever its EXIF says."""
        source = self.source
        groups = self._meta.get(b"iprp", range(0))
        properties = dict(enumerate(boxes(source, box(source, groups, b"ipco")), 1))
        main = int.from_bytes(source.take(self._meta[b"pitm"][4:8]))
        table = Cursor(source, box(source, groups, b"ipma"))
        head = table.number(4)
        size = 2 if head & 1 else 1
        orientation = 1
        for _ in range(min(table.number(4), 0xFFFF)):
            item = table.number(4 if head >> 24 else 2)
            for index in [table.number(size) & ~(1 << 8 * size - 1) for _ in range(table.number(1))]:
                kind, body = properties.get(index, (b"", range(0)))
                if item == main and kind == b"irot":
                    for _ in range(source.number("B", body.start) & 3):
                        orientation = _TURNED[orientation]
                elif item == main and kind == b"imir":
                    orientation = _MIRRORED[source.number("B", body.start) & 1].get(orientation, orientation)
        return orientation
