"""Where a photo still names a word outside its keyword fields. Those texts are not ours to change."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from piexif import ExifIFD, ImageIFD

from fuzzytagger.keywords.spelling import identity
from fuzzytagger.metadata import exif, iptc
from fuzzytagger.metadata.photo import locate, opened
from fuzzytagger.metadata.place import Place


class _TextFields(NamedTuple):
    """The fields in which programs keep one kind of text."""

    xmp_properties: tuple[str, ...] = ()
    xmp_members: tuple[str, ...] = ()  # of structures, at any depth
    iptc_datasets: tuple[bytes, ...] = ()
    exif_tags: tuple[int, ...] = ()


_FIELDS = {
    "caption": _TextFields(
        xmp_properties=("dc:description", "tiff:ImageDescription", "exif:UserComment", "acdsee:notes"),
        iptc_datasets=(iptc.CAPTION,),
        exif_tags=(ImageIFD.ImageDescription, ExifIFD.UserComment, ImageIFD.XPComment, ImageIFD.XPSubject),
    ),
    "title": _TextFields(
        xmp_properties=("dc:title", "photoshop:Headline", "acdsee:caption"),  # digiKam's copy of the title
        iptc_datasets=(iptc.OBJECT_NAME, iptc.HEADLINE),
        exif_tags=(ImageIFD.XPTitle,),
    ),
    "metadata that we can't rewrite": _TextFields(
        xmp_properties=("pdf:Keywords", "xmp:Keywords"),
        xmp_members=("mwg-kw:Keyword",),
        iptc_datasets=(iptc.CATALOGUE_SETS,),
    ),
    "face region": _TextFields(
        xmp_properties=("Iptc4xmpExt:PersonInImage",),
        xmp_members=("mwg-rs:Name", "MPReg:PersonDisplayName"),
    ),
}
_WINDOWS_TAGS = (ImageIFD.XPTitle, ImageIFD.XPComment, ImageIFD.XPSubject)
# A letter or digit, except in Thai, Japanese and Chinese, where no space shows that a word ends.
_WORD_LETTER = r"[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"


def mentions(path: Path, word: str) -> list[str]:
    """The kinds of text, such as "caption", that hold the whole word, in the photo or its sidecars.

    It raises what `photo.read` does.
    """
    whole_word = re.compile(f"(?<!{_WORD_LETTER}){re.escape(identity(word))}(?!{_WORD_LETTER})")
    texts: dict[str, list[str]] = {kind: [] for kind in _FIELDS}
    for name, file in locate(path).items():
        with opened(path, name, file) as (place, _):
            for kind, fields in _FIELDS.items():
                texts[kind] += _texts(place, fields)
    return [kind for kind, found in texts.items() if any(whole_word.search(identity(text)) for text in found)]


def _texts(place: Place, fields: _TextFields) -> Iterator[str]:
    for packet in place.packets:
        for name in fields.xmp_properties:
            yield from packet.texts(name)
        for name in fields.xmp_members:
            yield from (structure[name] for structure in packet.structures(name))
    for dataset in fields.iptc_datasets:
        yield from place.iptc.texts(dataset)
    for source in place.container.exif_sources:
        for tag, value in exif.values(source, fields.exif_tags):
            yield from _readings(tag, value)


def _readings(tag: int, value: bytes) -> list[str]:
    """The text of an EXIF value. Programs disagree on the byte order of a comment, so both are given."""
    if tag in _WINDOWS_TAGS:
        return [value.decode("utf-16-le", "replace")]
    if tag == ExifIFD.UserComment:
        character_set, value = value[:8], value[8:]
        if character_set == b"UNICODE\0":
            return [value.decode(encoding, "replace") for encoding in ("utf-16-le", "utf-16-be")]
    return [iptc.decode(value)]
