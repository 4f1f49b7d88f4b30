"""Reading a photo's title, caption, place, camera, rating and people."""

import re
from collections.abc import Iterable, Iterator, Sequence

from fuzzytagger.facts import Facts
from fuzzytagger.metadata.place import Place
from fuzzytagger.metadata.takeout import Takeout
from fuzzytagger.metadata.texts import CAPTION, LENS, MAKE, MODEL, PLACE, TITLE, TextFields, texts

MAX_LETTERS = 2000  # of one text, as in IPTC; the rest is not indexed
MAX_TEXTS = 20  # of one kind

_UNREADABLE = re.compile(r"[\0-\x08\x0e-\x1f\ud800-\udfff\ufffd]")
# What cameras and their programs write where the owner has written nothing.
_PLACEHOLDER = re.compile(
    r"[-. ]*|.*digital (still )?camera.*|sony dsc|exif_jpeg\w*|default|dcim.*|unknown|n/a|\W*0\.0 ?mm.*", re.I
)
# XMP's form is `48,51.504N` or `48,51,30N`. Some programs write plain degrees.
_DEGREES = re.compile(r"([-+]?\d+(?:\.\d+)?)(?:,(\d+(?:\.\d+)?))?(?:,(\d+(?:\.\d+)?))? ?([NSEW]?)", re.I)


def read_facts(places: Sequence[Place], takeout: Takeout) -> Facts:
    """The first place is the photo itself. Its sidecars are trusted more, as corrections are kept there."""
    trusted = [*places[1:], places[0]]

    def found(fields: TextFields, *more: str) -> list[str]:
        return _readable([*(text for place in trusted for text in texts(place, fields)), *more])

    make, model, lens = (next(iter(found(fields)), "") for fields in (MAKE, MODEL, LENS))
    titles, captions = found(TITLE), found(CAPTION, takeout.caption)
    captions = [text for text in captions if text not in (make, model)]
    positions = [*(position for place in trusted for position in _positions(place)), takeout.position]
    return Facts(
        title=titles[0] if titles else "",
        caption=captions[0] if captions else "",
        other_texts=(*titles[1:], *captions[1:]),
        place_fields=tuple(found(PLACE)),
        position=next(filter(None, map(on_earth, positions)), None),
        camera=_camera(make, model),
        lens=lens,
        rating=next((rating for place in trusted for rating in _ratings(place)), 0),
    )


def read_people(places: Sequence[Place], takeout: Takeout) -> frozenset[str]:
    """The names on faces, and those of the people who are said to be in the picture."""
    names = list(takeout.people)
    for packet in (packet for place in places for packet in place.packets):
        names += packet.texts("Iptc4xmpExt:PersonInImage")
        names += [face["MPReg:PersonDisplayName"] for face in packet.structures("MPReg:PersonDisplayName")]
        regions = packet.structures("mwg-rs:Name")
        names += [each["mwg-rs:Name"] for each in regions if each.get("mwg-rs:Type", "Face") == "Face"]
    return frozenset(name for name in names if name and not _UNREADABLE.search(name))


def _readable(found: Iterable[str]) -> list[str]:
    cut = (text[:MAX_LETTERS].partition("\0")[0].strip() for text in found)
    real = (text for text in cut if not _UNREADABLE.search(text) and not _is_placeholder(text))
    return list(dict.fromkeys(real))[:MAX_TEXTS]


def _is_placeholder(text: str) -> bool:
    return len(text) < 40 and bool(_PLACEHOLDER.fullmatch(text))


def _camera(make: str, model: str) -> str:
    """`NIKON CORPORATION` and `NIKON D750` are one name, and so are `Apple` and `iPhone 11`."""
    brand = make.partition(" ")[0].lower()
    return model if brand in model.lower() else f"{make} {model}".strip()


def _positions(place: Place) -> Iterator[tuple[float, float] | None]:
    yield place.container.capture.position
    for packet in place.packets:
        north, east = (_degrees(packet.text(f"exif:GPS{name}")) for name in ("Latitude", "Longitude"))
        if north is not None and east is not None:
            yield north, east


def _degrees(text: str) -> float | None:
    if not (match := _DEGREES.fullmatch(text)):
        return None
    size = sum(abs(float(part or 0)) / 60**place for place, part in enumerate(match.groups()[:3]))
    return -size if match[4].upper() in ("S", "W") or text.startswith("-") else size


def on_earth(position: tuple[float, float] | None) -> tuple[float, float] | None:
    """0°, 0° is what a receiver writes when it has no fix."""
    if not position or not any(position) or not (abs(position[0]) <= 90 and abs(position[1]) <= 180):
        return None
    return round(position[0], 6), round(position[1], 6)


def _ratings(place: Place) -> Iterator[int]:
    for packet in place.packets:
        if match := re.fullmatch(r"(-1|[0-5])(\.\d*)?", packet.text("xmp:Rating")):
            yield int(match[1])
    if 1 <= (rating := place.container.capture.rating) <= 5:
        yield rating
