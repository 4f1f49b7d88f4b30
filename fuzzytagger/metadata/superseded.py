"""Blanking the old values in a TIFF or an EXIF block that spell a word which the owner has erased.

`ifd.Tiff.amended` moves no byte: it appends a new first directory, and the values that this supersedes stay
in the file for an undo. Here we find those that must not stay, and overwrite them with zeros where they lie.
"""

from collections.abc import Iterable, Iterator, Set
from contextlib import suppress

from piexif import ExifIFD, ImageIFD

from fuzzytagger.keywords.spelling import identity
from fuzzytagger.metadata import categories, exif, fields, ifd, iptc, record, xmp
from fuzzytagger.metadata.source import Damaged, Piece, Source, check_count

_POINTERS = (ImageIFD.ExifTag, ImageIFD.GPSTag, ExifIFD.InteroperabilityTag, ImageIFD.SubIFDs)
_MAX_OLD_VALUES = 2048

# The name of a field, and the identities of the words that one of its keywords spells.
_Keyword = tuple[str, frozenset[str]]


def blanked(source: Source, erased: Set[str]) -> list[Piece]:
    """A TIFF structure with zeros in place of `spans_to_blank`."""
    spans = spans_to_blank(source, erased)
    return source.replaced({(span.start, span.stop): bytes(len(span)) for span in spans})


def spans_to_blank(source: Source, erased: Set[str]) -> list[range]:
    """Where the superseded values lie that hold an erased word in a keyword which the file no longer has.

    The spans don't overlap, and leave out every byte that a tag or an image still uses.
    """
    if not erased:
        return []
    try:
        tiff = ifd.Tiff(source)
    except Damaged:  # we append to no such block
        return []
    whole, in_use = range(source.size), list(_spans_in_use(tiff))
    old_values = {
        (entry.tag, span)
        for offset in tiff.noted_directories(_gaps(whole, in_use))
        for entry, span in _values(tiff, offset)
        if entry.tag in ifd.WRITTEN
    }
    check_count(len(old_values), _MAX_OLD_VALUES)
    current = {tag: _current_keywords(tiff, tag) for tag, _ in old_values}
    unwanted = [
        span
        for tag, span in old_values
        if any(words & erased for _, words in _keywords(tag, source.take(span)) - current[tag])
    ]
    return _gaps(whole, [*in_use, *_gaps(whole, unwanted)])  # what is unwanted, and not in use


def _spans_in_use(tiff: ifd.Tiff) -> Iterator[range]:
    """The header, and every directory, value and piece of an image that a reader reaches from it."""
    yield range(tiff.header)
    waiting, seen, count = [tiff.start], {0}, 0
    while waiting:
        if (offset := waiting.pop()) in seen:
            continue
        seen.add(offset)
        with suppress(Damaged):  # no reader gets further than we do
            directory = tiff.directory(offset)
            waiting.append(directory.following)
            yield tiff.table_span(offset, directory)
            yield from (span for _, span in _values(tiff, offset))
            waiting += (pointer for tag in _POINTERS for pointer in tiff.numbers(directory, tag))
            for tags in ifd.IMAGE_DATA:
                starts, sizes = (tiff.numbers(directory, tag) for tag in tags)
                check_count(count := count + len(starts))
                yield from (range(start, start + size) for start, size in zip(starts, sizes, strict=False))
            check_count(count := count + 1 + len(directory.entries))


def _values(tiff: ifd.Tiff, offset: int) -> Iterator[tuple[ifd.Entry, range]]:
    """The entries of the directory at an offset, each with where its value lies. Damaged ones are skipped."""
    with suppress(Damaged):
        for index, entry in enumerate(tiff.directory(offset).entries):
            with suppress(Damaged):
                yield entry, tiff.span(entry) or tiff.field_span(offset, index)


def _gaps(whole: range, spans: Iterable[range]) -> list[range]:
    """The parts of `whole` that none of the spans covers, in order."""
    gaps, position = [], whole.start
    for span in sorted(filter(None, spans), key=lambda span: span.start):
        gaps.append(range(position, min(span.start, whole.stop)))
        position = max(position, span.stop)
    return [gap for gap in (*gaps, range(position, whole.stop)) if gap]


def _current_keywords(tiff: ifd.Tiff, tag: int) -> set[_Keyword]:
    with suppress(Damaged):
        return _keywords(tag, tiff.value(tiff.first, tag) or b"")
    return set()


def _keywords(tag: int, value: bytes) -> set[_Keyword]:
    """The keywords in the value of one of the tags that we write."""
    if tag == ifd.XMP:
        return _xmp_keywords(value)
    if tag == ifd.XP_KEYWORDS:
        return {_keyword(fields.XP, text) for text in exif.keywords(value)}
    records = value if tag == ifd.IPTC else iptc.in_resources(value) or b""
    return {_keyword(fields.IPTC, text) for text in iptc.Records(records).keywords}


def _xmp_keywords(value: bytes) -> set[_Keyword]:
    """Our record counts too: in an appendix that was left behind, it spells the words of that time."""
    try:
        packet = xmp.Packet(value)
    except Damaged:  # as it is once it has been blanked
        return set()
    recorded = [fields.Kind(name) for name in packet.names if name.startswith(record.PREFIX)]
    found = {
        _keyword(kind, text)
        for kind in (*fields.XMP_KINDS, *fields.COPY_KINDS, *recorded)
        for text in packet.texts(kind.name)
    }
    paths = categories.assigned(packet.text(categories.PROPERTY))
    return found | {(categories.PROPERTY, frozenset(map(identity, path))) for path in paths}


def _keyword(kind: fields.Kind, text: str) -> _Keyword:
    """The whole text counts as a word besides its levels, since AC/DC looks like a path."""
    return kind.name, frozenset(map(identity, (text, *kind.parse(text))))
