"""Matroska and WebM (RFC 9559): nested elements. Clusters hold the data, and a table lists the rest."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from fuzzytagger.metadata.formats.video import (
    MAX_FRAGMENTS,
    MAX_TEXT,
    NO_PICTURE,
    Video,
    in_utc,
    moment_after,
)
from fuzzytagger.metadata.source import CUT_OFF, Damaged, Source, check_count

_SEGMENT, _CLUSTER = 0x18538067, 0x1F43B675
_SEEK_HEAD, _SEEK, _SEEK_ID, _SEEK_POSITION = 0x114D9B74, 0x4DBB, 0x53AB, 0x53AC
_INFO, _DATE, _TITLE = 0x1549A966, 0x4461, 0x7BA9
_TRACKS, _TRACK, _TRACK_TYPE, _PICTURES = 0x1654AE6B, 0xAE, 0x83, 1
_TAGS, _TAG, _SIMPLE_TAG, _TAG_NAME, _TAG_TEXT = 0x1254C367, 0x7373, 0x67C8, 0x45A3, 0x4487
_TARGETS, _TARGET_PARTS = 0x63C0, (0x63C4, 0x63C5, 0x63C6)  # a chapter, a track or an attachment
_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
_MAX_ELEMENTS = 0xFFFF
_MAX_ALIKE = 256  # that are read of one list, since some programs put every cluster into the table


class _Element(NamedTuple):
    kind: int
    body: range
    has_length: bool  # a recorder that can't go back leaves it open, and the body then reaches to the end


class Matroska(Video):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._count = 0
        segment = next((each for each in self._elements(range(source.size)) if each.kind == _SEGMENT), None)
        if segment is None:
            raise Damaged(CUT_OFF)
        self._parts: dict[int, range] = {}  # the body of each kind of element in the segment
        clusters = self._find_parts(segment.body)
        if not segment.has_length:
            self._check_end(clusters.start)
        tracks = self._all(self._parts.get(_TRACKS, range(0)), _TRACK)
        if not any(self._number(track, _TRACK_TYPE) == _PICTURES for track in tracks):
            raise Damaged(NO_PICTURE)
        self.image = [clusters]

        info = self._parts.get(_INFO, range(0))
        tags, nanoseconds = {}, 0
        with suppress(Damaged):  # a video with damaged tags still plays
            nanoseconds = int.from_bytes(self._value(info, _DATE)[:8], signed=True)
            tags["title"] = self._text(info, _TITLE)
            tags.update(self._tags())
        self._read_tags(tags)
        if moment := moment_after(_EPOCH, nanoseconds // 10**9):
            self.recorded.append(in_utc(moment))

    def _find_parts(self, segment: range) -> range:
        """Note the elements before the clusters and those in the table. Returns where the clusters lie."""
        start, tables = segment.start, []
        for kind, body, _ in self._elements(segment):
            if kind == _CLUSTER:
                break
            self._parts.setdefault(kind, body)
            tables += [body] if kind == _SEEK_HEAD else []
            start = body.stop
        else:
            raise Damaged(CUT_OFF)
        stop, seen = segment.stop, set()
        while tables:
            for entry in self._all(tables.pop(), _SEEK):
                kind, position = (
                    self._number(entry, _SEEK_ID),
                    segment.start + self._number(entry, _SEEK_POSITION),
                )
                if kind == _CLUSTER or position in seen or not start < position < segment.stop:
                    continue
                seen.add(position)
                if self.source.peek(position, 4) not in (kind.to_bytes(8)[4:], bytes(4)):
                    continue  # the table is out of date; zeros instead mean that the data has yet to arrive
                body = self._element(position, segment.stop).body
                self._parts.setdefault(kind, body)
                tables += [body] if kind == _SEEK_HEAD else []
                stop = min(stop, position)
        return range(start, stop)

    def _check_end(self, position: int) -> None:
        """Where the segment states no length, only its last element shows whether it is cut off."""
        for _ in range(MAX_FRAGMENTS):
            if position == self.source.size:
                return
            _, body, has_length = self._element(position, self.source.size)
            position = body.stop if has_length else body.start

    def _tags(self) -> Iterator[tuple[str, str]]:
        """Those of the whole video."""
        for tag in self._all(self._parts.get(_TAGS, range(0)), _TAG):
            targets = self._all(tag, _TARGETS)
            if not any(self._number(target, part) for target in targets for part in _TARGET_PARTS):
                for each in self._all(tag, _SIMPLE_TAG):
                    yield self._text(each, _TAG_NAME), self._text(each, _TAG_TEXT)

    def _all(self, span: range, kind: int) -> list[range]:
        return list(islice((each.body for each in self._elements(span) if each.kind == kind), _MAX_ALIKE))

    def _value(self, span: range, kind: int) -> bytes:
        return self.source.take(next(iter(self._all(span, kind)), range(0))[:MAX_TEXT])

    def _number(self, span: range, kind: int) -> int:
        return int.from_bytes(self._value(span, kind)[:8])

    def _text(self, span: range, kind: int) -> str:
        return self._value(span, kind).partition(b"\0")[0].decode(errors="replace").strip()

    def _elements(self, span: range) -> Iterator[_Element]:
        position = span.start
        while position < span.stop:
            self._count += 1
            check_count(self._count, _MAX_ELEMENTS)
            yield (element := self._element(position, span.stop))
            position = element.body.stop

    def _element(self, position: int, stop: int) -> _Element:
        kind = self._variable_integer(position)
        size = self._variable_integer(position + len(kind))
        start, all_ones = position + len(kind) + len(size), (1 << 7 * len(size)) - 1
        length = int.from_bytes(size) & all_ones
        end = stop if length == all_ones else start + length
        if not start <= end <= stop:
            raise Damaged(CUT_OFF)
        return _Element(int.from_bytes(kind), range(start, end), length != all_ones)

    def _variable_integer(self, position: int) -> bytes:
        """It has one byte, and one more for each zero bit that it starts with."""
        if not (first := self.source.number("B", position)):
            raise Damaged(CUT_OFF)
        return self.source.read(position, 9 - first.bit_length())
