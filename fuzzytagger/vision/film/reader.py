"""Finding frames in a film, with as little reading and decoding as its keyframes allow."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO, NamedTuple

import av
from av.container import InputContainer
from av.stream import Discard, Disposition

from fuzzytagger.formats import Format
from fuzzytagger.vision.film.errors import UnusableFilm

# FFmpeg is never left to guess. Some of its other demuxers read lists of files and addresses.
DEMUXERS = {
    Format.QUICKTIME: "mov",
    Format.AVI: "avi",
    Format.MATROSKA: "matroska",
    Format.TRANSPORT_STREAM: "mpegts",
}
NO_PROTOCOLS = {"protocol_whitelist": "none"}
NO_REFERENCES = {"enable_drefs": "0"}  # only QuickTime has this option, for a reference movie's files
NOT_THE_FILM = Disposition.attached_pic | Disposition.timed_thumbnails

# These bound the work on a film that has hardly any keyframes, or does not say how long it is.
MAX_DECODED_PIXELS = 1500 * 10**6  # 24 seconds of 1080p at 30 frames a second
MIN_PACKET_PIXELS = 10**5  # what a packet counts for at least, since reading it costs something too
MAX_PACKETS_TO_KEYFRAME = 600
MAX_MEASURED_BYTES = 64 << 20


class Stretch(NamedTuple):
    """A part of a film, in seconds from its start."""

    start: float
    end: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def split(self, count: int) -> list["Stretch"]:
        step = (self.end - self.start) / count
        return [Stretch(self.start + step * n, self.start + step * (n + 1)) for n in range(count)]


@contextmanager
def open_film(file: IO[bytes], format: Format) -> Iterator["Reader"]:
    """FFmpeg can read nothing but `file`."""
    options = NO_PROTOCOLS | (NO_REFERENCES if format is Format.QUICKTIME else {})
    try:
        with av.open(file, "r", DEMUXERS[format], container_options=options, io_open=_refuse) as container:
            yield Reader(container, os.fstat(file.fileno()).st_size, format)
    except av.FFmpegError as error:
        if isinstance(error, EOFError | MemoryError):
            raise
        raise UnusableFilm("the film is damaged or cut off") from error


def _refuse(address: str, flags: int, options: dict[str, str]) -> object:
    raise UnusableFilm("the film refers to another file, which is never opened")


class Reader:
    def __init__(self, container: InputContainer, file_size: int, format: Format) -> None:
        self._container, self.stream = container, _picture_stream(container)
        entries = self.stream.index_entries
        if len(entries) and (last := entries[len(entries) - 1]).pos + last.size > file_size:
            raise EOFError
        for other in container.streams:
            if other.index != self.stream.index:
                other.discard = Discard.all
        self.stream.cctx.thread_count = 1  # there is a worker for each core
        self.stream.cctx.skip_frame = "NONREF"  # a neighbour of the wanted frame will do
        self._tick, self._origin = float(self.stream.time_base), self.stream.start_time or 0
        # A transport stream is searched by the times of decoding, which come before those of showing.
        self._before_start = -1.0 if format is Format.TRANSPORT_STREAM else 0.0
        self._pixels_left = MAX_DECODED_PIXELS
        self.duration = self._duration()

    def frames(self, stretches: list[Stretch]) -> Iterator[tuple[Stretch, float, av.VideoFrame]]:
        """A frame and its time for each of the stretches, which are in order. A damaged one is left out.

        It is a keyframe if the stretch has one. Otherwise the decoder runs on to the stretch's middle.
        """
        keyframes = [self._keyframe_near(stretch) for stretch in stretches]
        running, position = self._decode_from(self._before_start), -math.inf
        for stretch, keyframe in zip(stretches, keyframes, strict=True):
            if keyframe is not None and keyframe > position:
                running = self._decode_from(stretch.middle)
            wanted = keyframe if keyframe is not None and keyframe >= stretch.start else stretch.middle
            found = None
            while position < wanted and (decoded := next(running, None)):
                position, found = decoded
                if self._pixels_left <= 0:
                    break
            if found is not None:
                yield stretch, position, found

    def _keyframe_near(self, stretch: Stretch) -> float | None:
        """The time of the keyframe that a seek to the stretch's middle leads to, unless it comes too late."""
        for packet in islice(self._packets_from(stretch.middle), MAX_PACKETS_TO_KEYFRAME):
            seconds = self._seconds(packet)
            if seconds >= stretch.end:
                break
            if packet.is_keyframe and packet.size:
                return seconds
        return None

    def _decode_from(self, seconds: float) -> Iterator[tuple[float, av.VideoFrame]]:
        has_begun = False
        for number, packet in enumerate(self._packets_from(seconds)):
            self._pixels_left -= max(self.stream.cctx.width * self.stream.cctx.height, MIN_PACKET_PIXELS)
            if self._pixels_left <= 0 and number > MAX_PACKETS_TO_KEYFRAME:
                return
            has_begun |= packet.is_keyframe
            if not has_begun:
                continue
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                return
            yield from ((self._seconds(frame), frame) for frame in frames)

    def _packets_from(self, seconds: float) -> Iterator["av.Packet[av.VideoStream]"]:
        """They begin at the keyframe before that time or, in a transport stream, at any packet near it."""
        with suppress(av.FFmpegError):
            self._container.seek(self._origin + round(seconds / self._tick), stream=self.stream)
            yield from self._container.demux(self.stream)

    def _seconds(self, timed: "av.Packet[av.VideoStream] | av.VideoFrame") -> float:
        ticks = timed.dts if timed.pts is None else timed.pts
        return 0.0 if ticks is None else (ticks - self._origin) * self._tick

    def _duration(self) -> float:
        if self.stream.duration:
            return self.stream.duration * self._tick
        if self._container.duration:
            return self._container.duration / av.time_base
        duration, size = 0.0, 0  # a browser's recording does not say
        for packet in self._container.demux(self.stream):
            duration, size = max(duration, self._seconds(packet)), size + packet.size
            if size > MAX_MEASURED_BYTES:
                break
        return duration


def _picture_stream(container: InputContainer) -> av.VideoStream:
    """Beside the film there may be a cover, a depth map or a small copy."""
    streams = [stream for stream in container.streams.video if not stream.disposition & NOT_THE_FILM]
    if not streams:
        raise UnusableFilm("the film has no picture")
    if not (known := [stream for stream in streams if stream.cctx is not None]):
        raise UnusableFilm("the film's picture is of a kind that can't be decoded")
    return max(known, key=lambda each: (Disposition.default in each.disposition, each.cctx.width))
