"""AVI: RIFF chunks in nested lists. A video of over a gigabyte goes on in further RIFF chunks."""

import re
from collections import defaultdict
from contextlib import suppress

from fuzzytagger.metadata import iptc
from fuzzytagger.metadata.formats.container import Blocks
from fuzzytagger.metadata.formats.riff import chunks
from fuzzytagger.metadata.formats.video import MAX_TEXT, NO_PICTURE, Video
from fuzzytagger.metadata.source import CUT_OFF, Damaged, Source, check_count

_MAX_CHUNKS = 4096  # outside the lists of frames, which are never entered
_PICTURE_STREAMS = (b"vids", b"iavs")  # the second is DV, with its sound inside
_LISTS = (b"hdrl", b"strl", b"INFO", b"exif", b"ncdt", b"hydt")
_CAMERA_CHUNKS = (b"strd", b"nctg", b"hymn")  # Fujifilm's, Nikon's and Pentax's own notes
_NAMES = {
    b"IDIT": "creationdate",
    b"ICRD": "date",
    b"INAM": "title",
    b"ISBJ": "description",
    b"IKEY": "keywords",
    b"ecor": "make",
    b"emdl": "model",
}
# Most cameras write `Mon Mar 10 15:04:43 2003`. Others write `2005/11/28/ 09:19` or `2001/ 1/27  1:42PM`.
_NUMERIC_DATE = re.compile(r"(\d{4})[-/:] ?(\d\d?)[-/:] ?(\d\d?)/? +(\d\d?): ?(\d\d?)(?::(\d\d))? ?([AP]M)?")


class Avi(Video):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._chunks: dict[bytes, list[range]] = defaultdict(list)
        self._lists: list[range] = []  # those that are still to be read
        self._count = position = 0
        while source.peek(position, 4) == b"RIFF":
            length = source.number("<I", position + 4)
            # Some cameras state the length of the whole file, with this header.
            body = source.span(position + 8, length - 8 if length == source.size else length)
            self._read_list(body[4:])
            position = body.stop + length % 2
        while self._lists:
            with suppress(Damaged):  # the frames are all there, whatever is wrong with a list of tags
                self._read_list(self._lists.pop())
        if not any(self.image):
            raise Damaged(CUT_OFF)
        if not any(source.take(header[:4]) in _PICTURE_STREAMS for header in self._chunks[b"strh"]):
            raise Damaged(NO_PICTURE)

        for kind in _CAMERA_CHUNKS:
            self._read_camera_block(self._first(kind))
        texts = {name: source.take(self._first(kind)[:MAX_TEXT]) for kind, name in _NAMES.items()}
        tags = {name: iptc.decode(text.partition(b"\0")[0]) for name, text in texts.items()}
        self._read_tags(tags | {"creationdate": _usual_spelling(tags["creationdate"])})
        self.blocks = Blocks(source.take(self._first(b"_PMX")) or None)

    def _read_list(self, span: range) -> None:
        for kind, body in chunks(self.source, span):
            self._count += 1
            check_count(self._count, _MAX_CHUNKS)
            if not any(kind):  # a copy has its full length, with zeros where the data has yet to arrive
                if b"idx1" in self._chunks:
                    return
                raise Damaged(CUT_OFF)
            if kind != b"LIST":
                self._chunks[kind].append(body)
            elif (name := self.source.take(body[:4])) == b"movi":
                self.image.append(body[4:])
            elif name in _LISTS:
                self._lists.append(body[4:])

    def _first(self, kind: bytes) -> range:
        return next(iter(self._chunks[kind]), range(0))


def _usual_spelling(date: str) -> str:
    if not (match := _NUMERIC_DATE.match(date)):
        return date
    year, month, day, hour, minute, second = map(int, match.groups("0")[:6])
    if match[7]:
        hour = hour % 12 + (12 if match[7] == "PM" else 0)
    return f"{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"
