"""Which format a file has, by its content: names lie."""

from fuzzytagger.metadata.formats import heif, raw, tiff
from fuzzytagger.metadata.formats.container import Container
from fuzzytagger.metadata.formats.jpeg import Jpeg
from fuzzytagger.metadata.formats.png import Png
from fuzzytagger.metadata.formats.webp import WebP
from fuzzytagger.metadata.source import Damaged, Source


def parse(source: Source, trailing: int | None = None) -> Container:
    head = source.peek(0, 64)
    if head.startswith(b"\xff\xd8\xff"):
        return Jpeg(source, trailing)
    if head.startswith(b"\x89PNG\r\n\x1a\n"):
        return Png(source)
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return WebP(source)
    if head.startswith(tiff.SIGNATURES):
        return tiff.Tiff(source)
    if head[4:12] == b"ftypcrx ":
        return raw.Cr3(source)
    if head[4:8] == b"ftyp" and heif.BRANDS & {head[at : at + 4] for at in range(8, min(head[3], 64), 4)}:
        return heif.Heif(source)
    if head.startswith(b"FUJIFILMCCD-RAW"):
        return raw.Raf(source)
    if head.startswith(b"\0MRM"):
        return raw.Mrw(source)
    if head.startswith(b"II") and head[6:14] == b"HEAPCCDR":
        return raw.Crw(source)
    raise Damaged("not a photo in a format that fuzzytagger reads" if head else "the file is empty")
