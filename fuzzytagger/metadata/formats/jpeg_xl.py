"""JPEG XL: a bare codestream, or boxes that hold it beside EXIF and XMP, which may be compressed."""

from dataclasses import replace

from fuzzytagger.formats import JPEG_XL_CODESTREAM
from fuzzytagger.metadata import exif
from fuzzytagger.metadata.formats.box_reading import boxes
from fuzzytagger.metadata.formats.container import Blocks, Container
from fuzzytagger.metadata.source import CUT_OFF, MAX_METADATA, Damaged, Source

_EXIF, _XMP = b"Exif", b"xml "


class JpegXl(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.refusal = "JPEG XL files are never written"
        if source.peek(0, 2) == JPEG_XL_CODESTREAM:
            self.image = [range(source.size)]  # only a decoder can tell whether it is all there
            return
        blocks: dict[bytes, bytes] = {}
        is_whole = False
        for kind, body in boxes(source, range(source.size)):
            if kind == b"jxlc":
                self.image.append(body)
                is_whole = bool(body)
            elif kind == b"jxlp":  # a part of the codestream, after a number whose top bit marks the last
                self.image.append(body[4:])
                is_whole = is_whole or source.take(body[:1]) >= b"\x80"
            elif kind in (_EXIF, _XMP) and kind not in blocks:
                blocks[kind] = source.take(body)
            elif kind == b"brob" and (inner := source.take(body[:4])) in {_EXIF, _XMP} - blocks.keys():
                blocks[inner] = _decompressed(source.take(body[4:]))
        if not is_whole:
            raise Damaged(CUT_OFF)
        capture, xp = self._read_exif(exif.in_box(blocks.get(_EXIF, b"")))
        self.capture = replace(capture, orientation=1)  # decoders follow the codestream's, and not EXIF's
        self.blocks = Blocks(blocks.get(_XMP) or None, xp=xp)


def _decompressed(data: bytes) -> bytes:
    """Nothing if it is damaged or past the limit for metadata, which the decoder does not tell apart."""
    import imagecodecs  # slow to import, and few libraries have a file that needs it

    try:
        return bytes(imagecodecs.brotli_decode(data, out=MAX_METADATA))
    except imagecodecs.BrotliError:
        return b""
