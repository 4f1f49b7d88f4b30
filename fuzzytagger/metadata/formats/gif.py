"""GIF: frames and extensions, each a chain of blocks of up to 255 bytes. One extension may hold XMP."""

from fuzzytagger.metadata.formats.container import Blocks, Container
from fuzzytagger.metadata.source import CUT_OFF, Damaged, Source, check_count

_FRAME, _EXTENSION, _END = b",", b"!", b";"
_XMP = b"!\xff\x0bXMP DataXMP"
# XMP is not cut into blocks. These bytes follow it, and lead a reader of blocks to the end from anywhere.
_AFTER_XMP = b"\1" + bytes(range(255, -1, -1)) + b"\0"
_READ_AHEAD = 8 << 10


class Gif(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.refusal = "GIF files are never written"
        self._count = 0
        position = 13 + _palette_size(source.number("B", 10))
        self.image = [source.span(6, position - 6)]  # without the version, which XMP raises
        # Many GIFs lack the mark of their end, and some have a stray zero after a frame.
        while (mark := source.peek(position, 1)) not in (_END, b""):
            start = position
            if mark == _FRAME:
                position = self._after_chain(start + 11 + _palette_size(source.number("B", start + 9)))
                self.image.append(range(start, position))
            elif mark == _EXTENSION:
                position = self._after_chain(start + 2)
                if source.peek(start, len(_XMP)) == _XMP and not self.blocks.xmp:
                    packet = source.take(range(start + len(_XMP), position))
                    self.blocks = Blocks(packet.removesuffix(_AFTER_XMP) or None)
            elif mark == b"\0" and source.peek(start + 1, 1) in (_FRAME, _EXTENSION, _END):
                position += 1
            else:
                raise Damaged("the GIF is damaged, or still being copied")
        if len(self.image) < 2:
            raise Damaged("the GIF holds no image" if mark else CUT_OFF)

    def _after_chain(self, position: int) -> int:
        """Each block starts with its length, and an empty one ends the chain."""
        while data := self.source.peek(position, _READ_AHEAD):
            check_count(self._count)
            at = 0
            while at < len(data):
                self._count += 1
                if not data[at]:
                    return position + at + 1
                at += data[at] + 1
            position += at
        raise Damaged(CUT_OFF)


def _palette_size(flags: int) -> int:
    return 3 * (2 << (flags & 7)) if flags & 0x80 else 0
