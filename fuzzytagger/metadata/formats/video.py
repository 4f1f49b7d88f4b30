"""What the video formats share: a fingerprint from a small sample, and the meaning of their tags."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from fuzzytagger.metadata import exif
from fuzzytagger.metadata.formats.container import Container
from fuzzytagger.metadata.source import Sampling, Source

NO_PICTURE = "the video has no picture"
MAX_TEXT = 64 << 10  # bytes that are read of one tag
MAX_FRAGMENTS = 4096  # how far a video that does not state its length is followed, to see if it is cut off

_SAMPLING = Sampling(whole_up_to=512 << 10, samples=32, sample_size=16 << 10)
_APPLE = "com.apple.quicktime."
# The tags that hold each fact, the most trusted first. FFmpeg carries these names from format to format.
_DATES = ("creationdate", "date_recorded", "date")
_POSITIONS = ("location.iso6709", "location")
_TEXTS = {
    "dc:title": ("title", "displayname"),
    "dc:description": ("description",),
    "tiff:Make": ("make", "com.android.manufacturer"),
    "tiff:Model": ("model", "com.android.model"),
    "exifEX:LensModel": ("camera.lens_model",),
}
_ISO_6709 = re.compile(r"([-+]\d{1,6}(?:\.\d+)?)([-+]\d{1,7}(?:\.\d+)?)")
_EXIF_DATE = re.compile(rb"[12]\d{3}:\d\d:\d\d \d\d:\d\d:\d\d")
_UNSET_CLOCK = datetime(1970, 1, 2, tzinfo=UTC)  # an earlier time is some program's zero


class Video(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.refusal = "videos are never written"

    def fingerprint(self) -> str:
        return self.source.digest(self.image, _SAMPLING)

    def _read_tags(self, found: Mapping[str, str]) -> None:
        """Take the facts and keywords from tags, whose names may be in either case."""
        tags = {name.lower().removeprefix(_APPLE): text for name, text in found.items() if text}
        self.recorded += [tags[name] for name in _DATES if name in tags]
        self.own_keywords += filter(None, map(str.strip, re.split("[,;]", tags.get("keywords", ""))))
        for field, names in _TEXTS.items():
            self.own_texts[field] = [tags[name] for name in names if name in tags]
        positions = (_position(tags.get(name, "")) for name in _POSITIONS)
        self.capture = replace(
            self.capture,
            position=next(filter(None, positions), self.capture.position),
            content_identifier=tags.get("content.identifier", ""),
        )

    def _read_camera_block(self, span: range) -> None:
        """Each maker has its own layout, but they spell the local time as EXIF does, and some embed EXIF."""
        start = self.source.take(span[:MAX_TEXT])
        if exif.HEADER in start and not self.exif_sources:
            capture, _ = self._read_exif(Source.of(start.partition(exif.HEADER)[2]))
            position = self.capture.position or capture.position
            self.capture = replace(self.capture, position=position)
        if date := _EXIF_DATE.search(start):
            self.recorded.append(date[0].decode())


def moment_after(epoch: datetime, seconds: float) -> datetime | None:
    """None if no clock that was set can have shown it."""
    with suppress(OverflowError):
        moment = epoch + timedelta(seconds=seconds)
        return moment.replace(microsecond=0) if seconds and moment >= _UNSET_CLOCK else None
    return None


def in_utc(moment: datetime) -> str:
    """A time for `Container.recorded` that has yet to be turned into local time."""
    return f"{moment.replace(tzinfo=None).isoformat()}Z"


def _position(text: str) -> tuple[float, float] | None:
    """Degrees north and east, from a text such as `+48.8577+002.2950+035.000/`."""
    match = _ISO_6709.match(text)
    return (_degrees(match[1]), _degrees(match[2])) if match else None


def _degrees(text: str) -> float:
    """Degrees have up to three digits. Two more are minutes, and another two are seconds."""
    whole, fraction = abs(float(text)), 0.0
    for _ in range(len(text[1:].partition(".")[0]) // 2 - 1):
        whole, part = divmod(whole, 100)
        fraction = (part + fraction) / 60
    return -(whole + fraction) if text.startswith("-") else whole + fraction
