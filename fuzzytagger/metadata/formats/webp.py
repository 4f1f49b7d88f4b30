"""WebP: RIFF chunks. Metadata needs the extended form, whose VP8X chunk says what the file holds."""

import struct

from fuzzytagger.metadata import exif
from fuzzytagger.metadata.formats import riff, trailer
from fuzzytagger.metadata.formats.container import SIGNED, Blocks, Container
from fuzzytagger.metadata.source import Damaged, Piece, Source, Unspliceable

_HAS_XMP, _HAS_EXIF, _HAS_ALPHA = 0x04, 0x08, 0x10
_FIRST = 12


class WebP(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._end = source.span(8, source.number("<I", 4)).stop
        self._chunks: dict[bytes, range] = {}  # the body of the first of each kind
        position = _FIRST
        for kind, body in riff.chunks(source, range(_FIRST, self._end)):
            if kind in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF"):
                self.image.append(body)
            elif kind in self._chunks and kind in (b"XMP ", b"EXIF", b"VP8X"):
                self.refusal = "it holds the same kind of metadata twice"
            self._chunks.setdefault(kind, body)
            position = body.stop + len(body) % 2
        if not self.image:
            raise Damaged("the WebP holds no image")
        if position != self._end:
            self.refusal = "its chunks don't add up to its length"
        if b"C2PA" in self._chunks:
            self.refusal = SIGNED
        self._exif = self._body(b"EXIF").removeprefix(exif.HEADER)
        self.capture, xp = self._read_exif(Source.of(self._exif))
        self.blocks = Blocks(self._body(b"XMP ") or None, xp=xp)

    def attachments(self) -> list[range]:
        return trailer.attachments(self.source, self._end)

    def splice(self, blocks: Blocks) -> list[Piece]:
        new = {b"XMP ": blocks.xmp}
        header = bytearray(self._body(b"VP8X") or self._new_header())
        header[0] = header[0] | _HAS_XMP if blocks.xmp else header[0] & ~_HAS_XMP
        if (block := self._spliced_exif(self._exif, blocks)) != self._exif:
            new[b"EXIF"] = block and self._body(b"EXIF").removesuffix(self._exif) + block
            header[0] &= 0xFF if block else ~_HAS_EXIF
        remaining = {kind for kind in {*self._chunks, *new} if new.get(kind, True)} - {b"VP8X"}
        new[b"VP8X"] = None if remaining in ({b"VP8 "}, {b"VP8L"}) else bytes(header)

        changes = {}
        for kind, data in new.items():
            start = stop = _FIRST if kind == b"VP8X" else self._end
            if (body := self._chunks.get(kind)) is not None:
                start, stop = body.start - 8, body.stop + len(body) % 2
            changes[start, stop] = (
                struct.pack("<4sI", kind, len(data)) + data + bytes(len(data) % 2) if data else b""
            )
        length = self._end - 8 + sum(len(data) - (stop - start) for (start, stop), data in changes.items())
        if length >= 1 << 32:
            raise Unspliceable("it would outgrow WebP's 4 GB")
        return self.source.replaced({(4, 8): struct.pack("<I", length), **changes})

    def _body(self, kind: bytes) -> bytes:
        return self.source.take(self._chunks.get(kind, range(0)))

    def _new_header(self) -> bytes:
        """A VP8X chunk for a simple file, from the size in its bitstream."""
        head = self.source.take(self.image[0][:10])
        if b"VP8L" in self._chunks and head.startswith(b"\x2f"):
            bits = int.from_bytes(head[1:5], "little")
            flags, width, height = (
                _HAS_ALPHA * (bits >> 28 & 1),
                (bits & 0x3FFF) + 1,
                (bits >> 14 & 0x3FFF) + 1,
            )
        else:
            bits = int.from_bytes(head[6:], "little") if head[3:6] == b"\x9d\x01\x2a" else 0
            flags, width, height = 0, bits & 0x3FFF, bits >> 16 & 0x3FFF
        if not width or not height:
            raise Unspliceable("its size can't be read")
        return (
            struct.pack("<I", flags) + (width - 1).to_bytes(3, "little") + (height - 1).to_bytes(3, "little")
        )
