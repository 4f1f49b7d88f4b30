"""Reading parts of a file without loading it, and describing a new file by the parts of an old one."""

import io
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO, NamedTuple

import xxhash

MAX_METADATA = 64 << 20  # bytes in one block. Photoshop's bloated histories reach tens of megabytes
MAX_PARTS = 1 << 20  # segments, chunks, strips or XML elements in one file
CUT_OFF = "the file ends early; it will be tried again when it changes"

_CHUNK = 256 << 10  # stays in the processor's cache between being read and being hashed

# New bytes, or bytes to copy from the old file.
Piece = bytes | range


class Sampling(NamedTuple):
    """How much of some data is hashed. Fingerprints are stored, so these numbers must never change."""

    whole_up_to: int  # bytes
    samples: int
    sample_size: int


_IMAGE_SAMPLING = Sampling(whole_up_to=16 << 20, samples=256, sample_size=32 << 10)


class Damaged(Exception):
    """The bytes are not what their format requires. The text says how, and can follow a file's name."""


class PastLimit(Exception):
    """More than we agree to read. Unlike damage to metadata, this is never passed over."""


class Unspliceable(Exception):
    """The file can't take keywords with certainty, so they go to a sidecar."""


class Source:
    """A stretch of an open file. It is not mapped: a file that shrinks under a mapping kills the process."""

    def __init__(self, file: BinaryIO, size: int, start: int = 0) -> None:
        self._file = file
        self._start = start
        self.size = size

    @classmethod
    def of(cls, data: bytes) -> "Source":
        return cls(io.BytesIO(data), len(data))

    def span(self, offset: int, size: int) -> range:
        if offset < 0 or size < 0 or offset + size > self.size:
            raise Damaged(CUT_OFF)
        return range(offset, offset + size)

    def window(self, span: range) -> "Source":
        return Source(self._file, len(span), self._start + span.start)

    def peek(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes: fewer at the end, none outside."""
        if not 0 <= offset < self.size:
            return b""
        self._file.seek(self._start + offset)
        return self._file.read(min(size, self.size - offset))

    def read(self, offset: int, size: int) -> bytes:
        self.span(offset, size)
        check_size(size)
        data = self.peek(offset, size)
        if len(data) < size:
            raise Damaged(CUT_OFF)
        return data

    def take(self, span: range) -> bytes:
        return self.read(span.start, len(span))

    def unpack(self, layout: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(offset, struct.calcsize(layout)))

    def number(self, layout: str, offset: int) -> int:
        return int(self.unpack(layout, offset)[0])

    def stream(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        for piece in pieces:
            if isinstance(piece, bytes):
                yield piece
            else:
                for start in piece[::_CHUNK]:
                    yield self.read(start, min(_CHUNK, piece.stop - start))

    def overlapping(self, span: range, overlap: int) -> Iterator[tuple[int, bytes]]:
        """Chunks with their offsets, for finding a pattern of up to `overlap` + 1 bytes."""
        for start in span[::_CHUNK]:
            yield start, self.read(start, min(_CHUNK + overlap, span.stop - start))

    def replaced(self, changes: Mapping[tuple[int, int], bytes]) -> list[Piece]:
        """The whole file, with new bytes for each (start, stop). Equal ones make an insertion."""
        pieces: list[Piece] = []
        position = 0
        for (start, stop), data in sorted(changes.items()):
            pieces += [range(position, start), data]
            position = stop
        return [*pieces, range(position, self.size)]

    def digest(self, spans: Sequence[range], sampling: Sampling = _IMAGE_SAMPLING) -> str:
        """A hash of what the spans hold, wherever they lie. Of a large image, evenly spread samples count."""
        total = sum(map(len, spans))
        digest = xxhash.xxh3_128(struct.pack("<Q", total))
        for chunk in self.stream(
            spans if total <= sampling.whole_up_to else _samples(spans, total, sampling)
        ):
            digest.update(chunk)
        return digest.hexdigest()


class Spliced(Source):
    """The file that some pieces would make, which can be read and changed further before it is written."""

    def __init__(self, old: Source, pieces: Sequence[Piece]) -> None:
        super().__init__(io.BytesIO(), sum(map(len, pieces)))
        self._old = old
        self._pieces = pieces

    def window(self, span: range) -> Source:
        return Spliced(self, [span])

    def peek(self, offset: int, size: int) -> bytes:
        return b"".join(self._old.stream(self._cut(range(offset, offset + size)))) if offset >= 0 else b""

    def in_old_terms(self, pieces: Iterable[Piece]) -> list[Piece]:
        """Pieces of this file, as pieces of the old one."""
        return [
            part for piece in pieces for part in (self._cut(piece) if isinstance(piece, range) else [piece])
        ]

    def _cut(self, span: range) -> Iterator[Piece]:
        position = 0
        for piece in self._pieces:
            if part := piece[max(span.start - position, 0) : max(span.stop - position, 0)]:
                yield part
            position += len(piece)


def check_size(size: int) -> None:
    if size > MAX_METADATA:
        raise PastLimit(f"its metadata is larger than the limit of {MAX_METADATA >> 20} MB")


def check_count(count: int, limit: int = MAX_PARTS) -> None:
    if count > limit:
        raise PastLimit(f"it has more parts than the limit of {limit:,}")


def _samples(spans: Sequence[range], total: int, sampling: Sampling) -> Iterator[range]:
    step = total // sampling.samples
    passed = 0
    for span in spans:
        for start in range(-(passed % step), len(span), step):
            yield span[max(start, 0) : max(start + sampling.sample_size, 0)]
        passed += len(span)
