"""PNG: XMP in an iTXt chunk, EXIF in eXIf, and either or IPTC in ImageMagick's "raw profiles"."""

import re
import struct
import zlib
from contextlib import suppress
from typing import NamedTuple

from fuzzytagger.metadata import exif, iptc
from fuzzytagger.metadata.formats import trailer
from fuzzytagger.metadata.formats.container import SIGNED, Blocks, Container
from fuzzytagger.metadata.source import (
    MAX_METADATA,
    Damaged,
    Piece,
    Source,
    Unspliceable,
    check_count,
    check_size,
)

_XMP = b"XML:com.adobe.xmp"
_CREATED = b"Creation Time"
_PROFILE = b"Raw profile type "
# A raw profile is a line with its name, which may have several words, its length, and hexadecimal digits.
_PROFILE_HEADER = re.compile(rb"\n?([^\n]*)\n\s*\d+\s")
_LABELS = {
    _XMP: "xmp",
    _PROFILE + b"xmp": "xmp",
    _PROFILE + b"exif": "exif",
    _PROFILE + b"APP1": "exif",
    _PROFILE + b"iptc": "iptc",
    _PROFILE + b"8bim": "iptc",
}


class _Held(NamedTuple):
    place: tuple[int, int]
    label: bytes  # empty for eXIf
    data: bytes
    profile_name: bytes = b""


class Png(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._held: dict[str, _Held] = {}
        self._budget = MAX_METADATA
        self._pinned = range(0)
        if source.read(12, 4) != b"IHDR":
            raise Damaged("the PNG has no header")
        position, count, kind = 8, 0, b""
        while kind != b"IEND":
            check_count(count := count + 1)
            length, kind = source.unpack(">I4s", position)
            if not kind.isalpha():
                raise Damaged("the PNG is damaged, or still being copied")
            self._note(kind, source.span(position, length + 12))
            position += length + 12
        self._end = position
        if len(self.image) < 2:
            raise Damaged("the PNG holds no image")

        data = {name: held.data for name, held in self._held.items()}
        self._exif = data.get("exif", b"").removeprefix(exif.HEADER)
        self.capture, xp = self._read_exif(Source.of(self._exif))
        self._resources = data.get("iptc", b"")
        bare = self._resources.startswith(b"\x1c")
        self.blocks = Blocks(
            data.get("xmp") or None, self._resources if bare else iptc.in_resources(self._resources), xp
        )

    def attachments(self) -> list[range]:
        return trailer.attachments(self.source, self._end)

    def splice(self, blocks: Blocks) -> list[Piece]:
        new: dict[str, bytes | None] = {}
        if blocks.xmp != self.blocks.xmp:
            new["xmp"] = blocks.xmp
        if (block := self._spliced_exif(self._exif, blocks)) != self._exif:
            new["exif"] = block and self._held["exif"].data.removesuffix(self._exif) + block
        if blocks.iptc != self.blocks.iptc:
            new["iptc"] = blocks.iptc
            if self._resources != self.blocks.iptc:
                new["iptc"] = iptc.into_resources(
                    self._resources, self.blocks.iptc or b"", blocks.iptc or b""
                )
        after_header = self.image[0].stop + 4
        changes = {}
        for name, data in new.items():
            held = self._held.get(name, _Held((after_header, after_header), _XMP, b""))
            if held.place[0] in self._pinned:
                raise Unspliceable("its iDOT chunk holds offsets across its metadata")
            changes[held.place] = _chunk(held._replace(data=data)) if data else b""
        return self.source.replaced(changes)

    def _note(self, kind: bytes, span: range) -> None:
        body = span[8:-4]
        if kind in (b"IHDR", b"PLTE", b"tRNS", b"IDAT"):
            self.image.append(body)
            if self._pinned:
                self._pinned = range(self._pinned.start, span.stop)
        elif kind == b"iDOT":  # Apple's: the distances from itself to some of the image's chunks
            self._pinned = span[1:]
        elif kind in (b"caBX", b"dSIG"):
            self.refusal = SIGNED
        elif kind == b"eXIf":
            self._hold("exif", _Held((span.start, span.stop), b"", self.source.take(body)))
        elif kind == b"tIME" and len(body) == 7:
            moment = self.source.unpack(">HBBBBB", body.start)
            self.own_dates.append("{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*moment))
        elif kind in (b"iTXt", b"zTXt", b"tEXt"):
            label = self.source.take(body[:80]).partition(b"\0")[0]
            if label == _CREATED:
                with suppress(zlib.error, ValueError, IndexError):
                    text = self._decode(kind, label, self.source.take(body[len(label) + 1 :]))
                    self.own_dates.insert(0, text.decode("latin-1"))
            if label in _LABELS:
                with suppress(zlib.error, ValueError, IndexError):
                    data = self._decode(kind, label, self.source.take(body[len(label) + 1 :]))
                    name, data = _read_profile(data) if label.startswith(_PROFILE) else (b"", data)
                    return self._hold(_LABELS[label], _Held((span.start, span.stop), label, data, name))
                self.refusal = "a chunk of its metadata is damaged"
        return None

    def _hold(self, name: str, held: _Held) -> None:
        if self._held.setdefault(name, held) is not held and name == "xmp":
            self.more_xmp.append(held.data)

    def _decode(self, kind: bytes, label: bytes, data: bytes) -> bytes:
        compressed = kind == b"zTXt" or (kind == b"iTXt" and data[0])
        if kind != b"tEXt":
            data = data[1:] if kind == b"zTXt" else data[2:].split(b"\0", 2)[2]
        if compressed:
            inflater = zlib.decompressobj()
            data = inflater.decompress(data, self._budget + 1)
        self._budget -= len(data)
        check_size(MAX_METADATA - self._budget)
        if compressed and not inflater.eof:
            raise ValueError
        return data


def _read_profile(text: bytes) -> tuple[bytes, bytes]:
    """A raw profile's name and its data."""
    if not (header := _PROFILE_HEADER.match(text)):
        raise ValueError
    return header[1], bytes.fromhex(text[header.end() :].decode())


def _chunk(held: _Held) -> bytes:
    label, data = held.label, held.data
    if not label:
        body = b"eXIf" + data
    elif label == _XMP:
        body = b"iTXt" + label + bytes(5) + data
    else:
        text = b"\n%b\n%8d\n%b\n" % (held.profile_name, len(data), data.hex("\n", -36).encode())
        body = b"zTXt" + label + bytes(2) + zlib.compress(text)
    return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
