"""The container that reads each format."""

from collections.abc import Callable

from fuzzytagger.formats import HEAD_BYTES, Format, format_of
from fuzzytagger.metadata.formats import raw
from fuzzytagger.metadata.formats.avi import Avi
from fuzzytagger.metadata.formats.bmp import Bmp
from fuzzytagger.metadata.formats.container import Container
from fuzzytagger.metadata.formats.gif import Gif
from fuzzytagger.metadata.formats.heif import Heif
from fuzzytagger.metadata.formats.jpeg import Jpeg
from fuzzytagger.metadata.formats.jpeg_xl import JpegXl
from fuzzytagger.metadata.formats.matroska import Matroska
from fuzzytagger.metadata.formats.png import Png
from fuzzytagger.metadata.formats.psd import Psd
from fuzzytagger.metadata.formats.quicktime import QuickTime
from fuzzytagger.metadata.formats.tiff import Tiff
from fuzzytagger.metadata.formats.transport_stream import TransportStream
from fuzzytagger.metadata.formats.webp import WebP
from fuzzytagger.metadata.source import Damaged, Source

_CONTAINERS: dict[Format, Callable[[Source], Container]] = {
    Format.PNG: Png,
    Format.WEBP: WebP,
    Format.TIFF: Tiff,
    Format.HEIC: Heif,
    Format.AVIF: Heif,
    Format.CR3: raw.Cr3,
    Format.RAF: raw.Raf,
    Format.MRW: raw.Mrw,
    Format.CRW: raw.Crw,
    Format.JPEG_XL: JpegXl,
    Format.GIF: Gif,
    Format.BMP: Bmp,
    Format.PSD: Psd,
    Format.QUICKTIME: QuickTime,
    Format.AVI: Avi,
    Format.MATROSKA: Matroska,
    Format.TRANSPORT_STREAM: TransportStream,
}


def parse(source: Source, trailing: int | None = None) -> Container:
    head = source.peek(0, HEAD_BYTES)
    found = format_of(head)
    if found is None:
        raise Damaged(
            "not a photo or video in a format that fuzzytagger reads" if head else "the file is empty"
        )
    return Jpeg(source, trailing) if found is Format.JPEG else _CONTAINERS[found](source)
