"""The container that reads each format."""

from collections.abc import Callable

from fuzzytagger.formats import HEAD_BYTES, Format, format_of
from fuzzytagger.metadata.formats import raw
from fuzzytagger.metadata.formats.container import Container
from fuzzytagger.metadata.formats.heif import Heif
from fuzzytagger.metadata.formats.jpeg import Jpeg
from fuzzytagger.metadata.formats.png import Png
from fuzzytagger.metadata.formats.tiff import Tiff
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
}


def parse(source: Source, trailing: int | None = None) -> Container:
    head = source.peek(0, HEAD_BYTES)
    found = format_of(head)
    if found is None:
        raise Damaged("not a photo in a format that fuzzytagger reads" if head else "the file is empty")
    return Jpeg(source, trailing) if found is Format.JPEG else _CONTAINERS.get(found, _whole)(source)


def _whole(source: Source) -> Container:
    container = Container(source)
    container.image, container.refusal = [range(source.size)], "this format is never written"
    return container
