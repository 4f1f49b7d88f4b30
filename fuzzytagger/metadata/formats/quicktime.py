"""QuickTime, MP4 and 3GP: boxes, of which `moov` describes the video and each `mdat` holds its data.

The tables in `moov` grow with the video, so we step over them and never load it.
"""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

import xxhash

from fuzzytagger.boxes import orientation_of_matrix
from fuzzytagger.metadata.formats import quicktime_tags
from fuzzytagger.metadata.formats.box_reading import CANON_UUID, XMP_UUID, box, boxes, extension
from fuzzytagger.metadata.formats.container import Blocks
from fuzzytagger.metadata.formats.video import MAX_FRAGMENTS, NO_PICTURE, Video, in_utc, moment_after
from fuzzytagger.metadata.source import CUT_OFF, Damaged, Source

_EPOCH, _UNIX_EPOCH = datetime(1904, 1, 1, tzinfo=UTC), datetime(1970, 1, 1, tzinfo=UTC)
_TOP_BOXES = (b"moov", b"mdat", b"moof", b"mfra", b"meta", b"uuid", b"free")
# Where Canon, Nikon, Panasonic, Fujifilm and Casio keep their own notes, and where older cameras do.
_CAMERA_BOXES = (b"CNTH", b"NCDT", b"PANA", b"MVTG", b"QVMI", b"TAGS")
_COMPRESSED = (b"avc1", b"avc3", b"hvc1", b"hev1", b"dvh1", b"av01", b"vp09", b"mp4v", b"jpeg")


class QuickTime(Video):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        top = self._top_boxes()
        movie = next((body for kind, body in top if kind == b"moov"), None)
        if movie is None:
            raise Damaged(CUT_OFF)
        tracks = (body for kind, body in boxes(source, movie) if kind == b"trak")
        track = next((each for each in tracks if self._holds_pictures(each)), range(0))
        if not track and not self._inside(movie, b"cmov"):  # old programs compressed the whole description
            raise Damaged(NO_PICTURE)
        fragments = [range(body.start, source.size) for kind, body in top if kind == b"moof"]
        self.image = fragments[:1] or [body for kind, body in top if kind == b"mdat"]
        if not any(self.image):
            raise Damaged(CUT_OFF)
        self._check_last_chunk(self._inside(track, b"mdia", b"minf", b"stbl"))
        self._edits = self._inside(track, b"edts", b"elst")

        user_data = quicktime_tags.children(source, self._inside(movie, b"udta"))
        tags = quicktime_tags.read(source, movie, track)
        self._read_tags(tags)
        canon = quicktime_tags.children(source, extension(source, movie, CANON_UUID))
        self._read_camera_boxes(user_data | canon)
        with suppress(Damaged):
            self.recorded += self._creation_times(movie, tags, _keeps_local_time(source, user_data))
            self.capture = replace(self.capture, orientation=self._orientation(track))
        packets = [body[16:] for kind, body in top if kind == b"uuid" and source.take(body[:16]) == XMP_UUID]
        found = [source.take(span) for span in (*packets[:1], user_data.get(b"XMP_")) if span]
        self.blocks, self.more_xmp = Blocks(next(iter(found), None)), found[1:]

    def fingerprint(self) -> str:
        """A program may trim a video by changing only its list of edits, so that counts too."""
        return xxhash.xxh3_128_hexdigest((super().fingerprint() + self.source.digest([self._edits])).encode())

    def _top_boxes(self) -> list[tuple[bytes, range]]:
        """Some cameras append data that is no box. That is passed over, but a box that is cut off is not."""
        found = []
        try:
            for each in islice(boxes(self.source, range(self.source.size)), MAX_FRAGMENTS):
                found.append(each)
        except Damaged:
            if not found or self.source.peek(found[-1][1].stop + 4, 4) in _TOP_BOXES:
                raise
        return found

    def _inside(self, span: range, *path: bytes) -> range:
        for kind in path:
            span = box(self.source, span, kind)
        return span

    def _holds_pictures(self, track: range) -> bool:
        return self.source.take(self._inside(track, b"mdia", b"hdlr")[8:12]) == b"vide"

    def _check_last_chunk(self, tables: range) -> None:
        """A copy may have its full length from the start, with zeros where the data has yet to arrive."""
        source = self.source
        is_compressed = source.take(self._inside(tables, b"stsd")[12:16]) in _COMPRESSED
        for kind, width in (b"stco", 4), (b"co64", 8):
            table = self._inside(tables, kind)
            count = int.from_bytes(source.take(table[4:8]))
            if count and (entry := table[8 + (count - 1) * width :][:width]):
                start = source.peek(int.from_bytes(source.take(entry)), 64)
                if not start or (is_compressed and not any(start)):
                    raise Damaged(CUT_OFF)

    def _read_camera_boxes(self, found: dict[bytes, range]) -> None:
        for kind in _CAMERA_BOXES:
            if kind in found:
                self._read_camera_block(found[kind])

    def _creation_times(self, movie: range, tags: dict[str, str], is_local: bool) -> list[str]:
        """The time in the movie's header, which is meant to be UTC."""
        header = self.source.take(self._inside(movie, b"mvhd")[:12])
        seconds = int.from_bytes(header[4:12] if header.startswith(b"\1") else header[4:8])
        counts_from_1970 = seconds < (_UNIX_EPOCH - _EPOCH).total_seconds()  # as some programs do by mistake
        moment = moment_after(_UNIX_EPOCH if counts_from_1970 else _EPOCH, seconds)
        if moment is None:
            return []
        with suppress(ValueError, OverflowError):
            zone = datetime.strptime(tags.get("com.samsung.android.utc_offset", ""), "%z").tzinfo
            return [moment.astimezone(zone).isoformat()]
        return [moment.isoformat() if is_local else in_utc(moment)]

    def _orientation(self, track: range) -> int:
        header = self._inside(track, b"tkhd")
        matrix = header[52 if self.source.take(header[:1]) == b"\1" else 40 :]
        return orientation_of_matrix(*self.source.window(matrix).unpack(">ii4xii", 0))


def _keeps_local_time(source: Source, user_data: dict[bytes, range]) -> bool:
    """Older cameras know no time zone, and nor do the GoPros whose firmware's name starts with HD."""
    return b"TAGS" in user_data or source.take(user_data.get(b"FIRM", range(0))[:2]) == b"HD"
