"""BMP, which holds no metadata."""

from fuzzytagger.metadata.formats.container import Container
from fuzzytagger.metadata.source import Source

_HEADER = 14  # where the picture's own header starts
_OLDEST = 12  # the length of OS/2's first header, whose numbers are shorter
_UNCOMPRESSED = (0, 3, 6)


class Bmp(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.refusal = "BMP files can't hold keywords"
        start, header = source.unpack("<II", _HEADER - 4)
        width, height, bits = source.unpack("<HH2xH" if header == _OLDEST else "<ii2xH", _HEADER + 4)
        compression, size = source.unpack("<II", _HEADER + 16) if header >= 40 else (0, 0)
        if compression in _UNCOMPRESSED:
            # Rows are padded to four bytes, though some programs leave that off the last one.
            row = (width * bits + 7) // 8
            size = (row + -row % 4) * (abs(height) - 1) + row
        source.span(start, size)  # raises Damaged if the pixels are not all there
        self.image = [range(_HEADER, source.size)]
