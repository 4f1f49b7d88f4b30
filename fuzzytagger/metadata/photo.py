"""Reading what a photo and its sidecars say."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from fuzzytagger.errors import PhotoError, cause_of
from fuzzytagger.facts import Facts
from fuzzytagger.keywords.contents import FILE, LONG_SIDECAR, SHORT_SIDECAR, Contents
from fuzzytagger.metadata import dates
from fuzzytagger.metadata.facts import read_facts, read_people
from fuzzytagger.metadata.names import OnDisk, mark, sidecars
from fuzzytagger.metadata.place import Place
from fuzzytagger.metadata.source import Damaged, PastLimit, Source
from fuzzytagger.metadata.takeout import Takeout, read_takeout


@dataclass(frozen=True, kw_only=True)
class PhotoFile(Contents):
    path: Path
    marks: Mapping[str, str]  # each place's part of the stamp, those of ignored sidecars too
    inode: int
    fingerprint: str  # of the image data, so no metadata edit changes it
    orientation: int
    taken: str | None  # "2023-06-14T09:30:00", local time as the camera wrote it
    shot: str | None  # the same, from the photo itself whatever its sidecars say
    saved: str | None  # when a program last saved it, if the photo says so
    exposure: str  # what the files of one shot share, by the camera's own data; empty if that says too little
    people: frozenset[str]  # the names on faces
    facts: Facts  # without the areas of its position
    takeout: Takeout
    sidecar_suffix: str = ""  # of the photo that `photo.xmp` says it was made for, as Lightroom's do
    trailing: int | None = None  # the bytes after the image, which spares a write the search for its end
    obstacle: str = field(
        default="", compare=False
    )  # why the write that made it left erased words in the photo

    @property
    def stamp(self) -> str:
        return " ".join([*self.marks.values(), self.takeout.mark]).rstrip()

    @property
    def ignored(self) -> frozenset[str]:
        """The places whose sidecars have this photo's name, but belong to another."""
        return frozenset(self.marks.keys() - self.signatures.keys())


def read(path: Path, ignoring: Collection[str] = ()) -> PhotoFile:
    """Raises PhotoError for a file that is no whole photo, and FileNotFoundError for one that is gone."""
    statuses, takeout = {}, read_takeout(path)
    with opened(path, FILE, path) as (photo, statuses[FILE]):
        fingerprint, places = photo.container.fingerprint(), [photo]
        for name, file in locate(path).items():
            if name != FILE:
                with opened(path, name, file) as (place, statuses[name]):
                    places += [] if name in ignoring else [place]
        return describe(places, statuses, fingerprint, read_facts(places, takeout), takeout)


def is_only_ours(sidecar: Path) -> bool:
    """Whether we made a sidecar, and no other program has written to it."""
    with opened(sidecar, LONG_SIDECAR, sidecar) as (place, _):
        return place.is_only_ours


def locate(path: Path) -> dict[str, Path]:
    """The photo and its sidecars, by place."""
    found = sidecars(path.name, OnDisk(path.parent))
    return {FILE: path} | {place: path.with_name(name) for place, name in found.items()}


@contextmanager
def opened(
    photo: Path, name: str, path: Path, trailing: int | None = None
) -> Iterator[tuple[Place, os.stat_result]]:
    """A place, with its status from before it was read: a change meanwhile shows at the next look."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Damaged("not a regular file")
        with path.open("rb") as file:
            yield Place(name, photo, Source(file, status.st_size), trailing), status
    except (Damaged, PastLimit, OSError) as error:
        if name != FILE:
            raise PhotoError(photo, f"the sidecar {path.name} can't be read: {cause_of(error)}") from error
        if isinstance(error, FileNotFoundError):
            raise
        raise PhotoError(photo, cause_of(error)) from error


def describe(
    places: Sequence[Place],
    statuses: Mapping[str, os.stat_result],
    fingerprint: str,
    facts: Facts,
    takeout: Takeout,
) -> PhotoFile:
    """The first place is the photo itself."""
    short = (packet for place in places if place.name == SHORT_SIDECAR for packet in place.packets)
    suffixes = (packet.text("photoshop:SidecarForExtension") for packet in short)
    return PhotoFile(
        path=places[0].path,
        marks={
            name: mark(statuses[name]) for name in (FILE, LONG_SIDECAR, SHORT_SIDECAR) if name in statuses
        },
        inode=statuses[FILE].st_ino,
        fingerprint=fingerprint,
        orientation=_orientation(places[0]),
        taken=dates.taken(places, takeout.taken),
        shot=dates.taken(places[:1]),
        saved=dates.saved(places[0]),
        fields=tuple(each for place in places for each in place.fields),
        records={place.name: place.record for place in places if place.record},
        signatures={place.name: place.signature for place in places},
        exposure=_exposure(places[0]),
        people=read_people(places, takeout),
        facts=facts,
        takeout=takeout,
        sidecar_suffix="".join(f".{suffix.lower()}" for suffix in suffixes if suffix),
        trailing=places[0].container.trailing,
        darktable=any(
            packet.text("darktable:xmp_version")
            for place in places
            if place.name == LONG_SIDECAR
            for packet in place.packets
        ),
    )


def _exposure(file: Place) -> str:
    """Fractions of a second and serial numbers are left out, since a RAW or its JPEG may lack them."""
    capture = file.container.capture
    if capture.content_identifier:
        return capture.content_identifier
    model, taken = capture.model.strip(), dates.original(file)  # a video's capture has neither
    return f"{model} {taken}" if model and taken else ""


def _orientation(place: Place) -> int:
    found = [
        str(place.container.capture.orientation),
        *(each.text("tiff:Orientation") for each in place.packets),
    ]
    return next((int(text) for text in found if text in {*"12345678"}), 1)
