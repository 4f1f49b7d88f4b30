"""The fields in which programs keep each kind of text, and reading them."""

from collections.abc import Iterator
from typing import NamedTuple

from piexif import ExifIFD, ImageIFD

from fuzzytagger.metadata import exif, iptc
from fuzzytagger.metadata.place import Place


class TextFields(NamedTuple):
    """The fields of one kind of text, the most trusted first."""

    xmp_properties: tuple[str, ...] = ()
    xmp_members: tuple[str, ...] = ()  # of structures, at any depth
    iptc_datasets: tuple[bytes, ...] = ()
    exif_tags: tuple[int, ...] = ()


CAPTION = TextFields(
    xmp_properties=("dc:description", "tiff:ImageDescription", "exif:UserComment", "acdsee:notes"),
    iptc_datasets=(iptc.CAPTION,),
    exif_tags=(ImageIFD.ImageDescription, ExifIFD.UserComment, ImageIFD.XPComment, ImageIFD.XPSubject),
)
TITLE = TextFields(
    xmp_properties=("dc:title", "photoshop:Headline", "acdsee:caption"),  # digiKam's copy of the title
    iptc_datasets=(iptc.OBJECT_NAME, iptc.HEADLINE),
    exif_tags=(ImageIFD.XPTitle,),
)
PLACE = TextFields(
    xmp_properties=("Iptc4xmpCore:Location", "photoshop:City", "photoshop:State", "photoshop:Country"),
    xmp_members=tuple(
        f"Iptc4xmpExt:{name}" for name in ("Sublocation", "City", "ProvinceState", "CountryName")
    ),
    iptc_datasets=iptc.PLACE,
)
MAKE = TextFields(("tiff:Make",), exif_tags=(ImageIFD.Make,))
MODEL = TextFields(("tiff:Model",), exif_tags=(ImageIFD.Model,))
LENS = TextFields(("exifEX:LensModel", "aux:Lens"), exif_tags=(ExifIFD.LensModel,))

_WINDOWS_TAGS = (ImageIFD.XPTitle, ImageIFD.XPComment, ImageIFD.XPSubject)


def texts(place: Place, fields: TextFields) -> Iterator[str]:
    for packet in place.packets:
        for name in fields.xmp_properties:
            yield from packet.texts(name)
        for name in fields.xmp_members:
            yield from (structure[name] for structure in packet.structures(name))
    for dataset in fields.iptc_datasets:
        yield from place.iptc.texts(dataset)
    for source in place.container.exif_sources if fields.exif_tags else ():
        for tag, value in exif.values(source, fields.exif_tags):
            yield from _readings(tag, value)
    for name in fields.xmp_properties:
        yield from place.container.own_texts.get(name, ())


def _readings(tag: int, value: bytes) -> list[str]:
    """The text of an EXIF value. Programs disagree on the byte order of a comment, so both may be given."""
    if tag in _WINDOWS_TAGS:
        return [value.decode("utf-16-le", "replace")]
    if tag == ExifIFD.UserComment:
        character_set, value = value[:8], value[8:]
        if character_set == b"UNICODE\0":
            both = [value.decode(encoding, "replace") for encoding in ("utf-16-le", "utf-16-be")]
            return [text for text in both if 2 * sum(map(str.isascii, text)) > len(text)] or both
    return [iptc.decode(value)]
