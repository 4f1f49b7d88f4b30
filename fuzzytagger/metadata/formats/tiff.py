"""TIFF and BigTIFF, and the RAW formats that are built like them: DNG, CR2, NEF, ARW, ORF, RW2 and more."""

from piexif import ImageIFD

from fuzzytagger.metadata import exif, ifd, iptc, superseded
from fuzzytagger.metadata.formats import trailer
from fuzzytagger.metadata.formats.container import SIGNED, Blocks, Container
from fuzzytagger.metadata.formats.raw import CAMERA_ORIGINAL
from fuzzytagger.metadata.source import CUT_OFF, Damaged, Piece, Source, Spliced, check_count

_PLAIN = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PANASONIC = b"IIU\0"

_PANASONIC_DATA = 0x118
_CONTENT_CREDENTIALS = 0xCD41
_SENSOR_DATA = (32803, 34892)  # the photometric interpretations CFA and LinearRaw
_RAW_HEADERS = (b"CR\2", b"\xba\xb0\xac\xbb", b"IIII", b"MMMM")  # Canon's and Phase One's, after TIFF's own
_MAX_DIRECTORIES = 4096
_MAX_BRANCHES = 16
_DAMAGED = "its tags point at the wrong places"


class Tiff(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._tiff = tiff = ifd.Tiff(source)
        self._raw = self._is_raw()
        directories = self._directories()
        if source.peek(0, 4) == _PANASONIC and _PANASONIC_DATA in tiff.first.tags:
            start = tiff.number(tiff.first, _PANASONIC_DATA)
            self.image = [source.span(start, source.size - start)]
        else:
            self.image = self._largest_image(directories)
        if not any(self.image):
            raise Damaged("the TIFF holds no image")
        if self._raw:
            self.refusal = CAMERA_ORIGINAL
        elif any(_CONTENT_CREDENTIALS in directory.tags for directory in directories):
            self.refusal = SIGNED
        elif trailer.is_anchored(source):
            self.refusal = "it ends in another program's data"
        elif not self._is_sound(directories):
            self.refusal = _DAMAGED

        self.capture, xp = self._read_exif(source)
        self._resources = tiff.value(tiff.first, ifd.RESOURCES) or b""
        records = tiff.value(tiff.first, ifd.IPTC) or iptc.in_resources(self._resources)
        self.blocks = Blocks(tiff.value(tiff.first, ifd.XMP) or None, records, xp)

    def splice(self, blocks: Blocks) -> list[Piece]:
        changes: dict[int, bytes | None] = {}
        if blocks.xmp != self.blocks.xmp:
            changes[ifd.XMP] = blocks.xmp
        if blocks.xp != self.blocks.xp:
            changes[ifd.XP_KEYWORDS] = blocks.xp
        if (new := blocks.iptc or b"") != (old := self.blocks.iptc or b""):
            if ifd.IPTC in self._tiff.first.tags:
                changes[ifd.IPTC] = new or None
            if self._resources:
                # Photoshop keeps a copy among its resources, and its digest, without the tag's padding.
                copy = iptc.in_resources(self._resources) or old
                padding = len(old) - len(copy) if old.startswith(copy) else 0
                resources = iptc.into_resources(self._resources, old, new)
                if padding:
                    resources = iptc.into_resources(resources, copy, new[:-padding])
                changes[ifd.RESOURCES] = resources
        amended = Spliced(self.source, self._tiff.amended(changes))
        return amended.in_old_terms(superseded.blanked(amended, blocks.erased))

    def _directories(self) -> list[ifd.Directory]:
        """Each page, and the images under it."""
        tiff = self._tiff
        found = {tiff.start: tiff.first}
        waiting, count = [tiff.first], 0
        while waiting and len(found) < _MAX_DIRECTORIES:
            directory = waiting.pop()
            offsets = (directory.following, *tiff.numbers(directory, ImageIFD.SubIFDs))
            check_count(count := count + len(directory.entries) + len(offsets))
            if directory.following >= self.source.size and not self._raw:
                raise Damaged(CUT_OFF)
            for offset in offsets[:_MAX_BRANCHES]:
                if offset and offset not in found:
                    try:
                        found[offset] = tiff.directory(offset)
                        waiting.append(found[offset])
                    except Damaged:  # some cameras put other things behind these pointers
                        self.refusal = _DAMAGED
        return list(found.values())

    def _largest_image(self, directories: list[ifd.Directory]) -> list[range]:
        """Previews come and go with edits to the metadata, so only the picture itself is its fingerprint."""
        tiff, source = self._tiff, self.source
        images: list[list[range]] = [[]]
        count = 0
        for directory in directories:
            for tags in ifd.IMAGE_DATA:
                starts, sizes = (tiff.numbers(directory, tag) for tag in tags)
                check_count(count := count + max(len(starts), len(sizes)))
                # Some cameras list parts at wild offsets. A RAW that is cut off has one that starts inside.
                pairs = zip(starts, sizes, strict=False)
                images.append(
                    [source.span(*pair) for pair in pairs if pair[0] < source.size or not self._raw]
                )
        return max(images, key=lambda spans: sum(map(len, spans)))

    def _is_sound(self, directories: list[ifd.Directory]) -> bool:
        """Whether nothing points at the header, which we change, or past the end, where we append."""
        entries = (entry for directory in directories for entry in directory.entries)
        # Some programs write the tags' values last, so a file that lacks one is cut off: `span` raises.
        spans = [*self.image, *map(self._tiff.span, entries)]
        return all(span.start >= self._tiff.header for span in spans if span) and exif.self_contained(
            self._tiff
        )

    def _is_raw(self) -> bool:
        first = self._tiff.first
        return (
            self.source.peek(0, 4) not in _PLAIN
            or self.source.peek(8, 4).startswith(_RAW_HEADERS)
            or ImageIFD.DNGVersion in first.tags
            or ImageIFD.SubIFDs in first.tags
            or self._tiff.number(first, ImageIFD.PhotometricInterpretation) in _SENSOR_DATA
        )
