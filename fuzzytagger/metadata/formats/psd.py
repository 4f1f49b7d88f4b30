"""Photoshop's PSD: a header, a palette, resources with metadata, the layers and the flattened picture."""

import struct

from fuzzytagger.metadata import iptc
from fuzzytagger.metadata.formats.container import Blocks, Container
from fuzzytagger.metadata.source import Source, check_count

_HEADER = 26
_EXIF, _XMP = b"8BIM\4\x22", b"8BIM\4\x24"
_RAW, _RUN_LENGTHS = 0, 1


class Psd(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.refusal = "PSD files are never written"
        is_large = source.number(">H", 4) == 2  # that variant has longer numbers
        palette = self._section(_HEADER, ">I")
        resources = self._section(palette.stop, ">I")
        layers = self._section(resources.stop, ">Q" if is_large else ">I")
        self._check_picture(layers.stop, ">I" if is_large else ">H")
        # The layers count too, since the flattened picture is blank without "Maximize Compatibility".
        self.image = [range(palette.stop), range(layers.start, source.size)]

        data = source.take(resources)
        self.capture, xp = self._read_exif(Source.of(iptc.in_resources(data, _EXIF) or b""))
        self.blocks = Blocks(iptc.in_resources(data, _XMP) or None, iptc.in_resources(data), xp)

    def _section(self, position: int, length_layout: str) -> range:
        length = self.source.number(length_layout, position)
        return self.source.span(position + struct.calcsize(length_layout), length)

    def _check_picture(self, position: int, length_layout: str) -> None:
        """Raises Damaged if the flattened picture is not all there."""
        source = self.source
        channels, height, width, bits = source.unpack(">HIIH", 12)
        rows, compression, start = channels * height, source.number(">H", position), position + 2
        if compression == _RAW:
            source.span(start, rows * ((width * bits + 7) // 8))
        elif compression == _RUN_LENGTHS:
            table = source.span(start, rows * struct.calcsize(length_layout))
            check_count(rows)
            lengths = struct.iter_unpack(length_layout, source.take(table))
            source.span(table.stop, sum(length for (length,) in lengths))
