"""What every format gives: its image data, its blocks of metadata, and perhaps a way to replace those."""

from dataclasses import dataclass, field

from fuzzytagger.metadata import exif, superseded
from fuzzytagger.metadata.exif import Capture
from fuzzytagger.metadata.source import Piece, Source, Unspliceable

SIGNED = "a change would break its Content Credentials"


@dataclass(frozen=True)
class Blocks:
    xmp: bytes | None = None
    iptc: bytes | None = None
    xp: bytes | None = None
    # The identities of words that the owner erased. A splice blanks the superseded values that spell one.
    erased: frozenset[str] = field(default=frozenset(), compare=False)


class Container:
    """A format's constructor parses the file. It raises Damaged if the image is not all there."""

    gets_xp = False  # whether a file without XPKeywords is given them

    def __init__(self, source: Source) -> None:
        self.source = source
        self.image: list[range] = []  # the bytes that make the picture, which no metadata edit changes
        self.blocks = Blocks()
        self.more_xmp: list[bytes] = []  # packets that we read but never write
        self.capture = Capture()
        self.own_dates: list[str] = []  # those that the format keeps itself, the most trusted first
        # When a video was recorded, the most trusted first. Each is local time, unless it ends in Z.
        self.recorded: list[str] = []
        self.own_keywords: list[str] = []  # from a video's own tags
        self.own_texts: dict[str, list[str]] = {}  # likewise, under the names that XMP has for them
        self.exif_sources: list[Source] = []  # each TIFF structure that holds EXIF tags
        self.trailing = 0  # the number of bytes after the image, where finding that takes a search
        self.refusal = ""  # why it can't be spliced, if that is known from reading it

    def fingerprint(self) -> str:
        return self.source.digest(self.image)

    def attachments(self) -> list[range]:
        """What follows the image, as its readers find it. Unspliceable if a splice could lose it."""
        return []

    def splice(self, blocks: Blocks) -> list[Piece]:
        """The file with these blocks in place of its own."""
        raise Unspliceable(self.refusal)

    def holds_superseded(self, erased: frozenset[str]) -> bool:
        """Whether a splice would blank an old value for these words, even if no block changed."""
        return any(superseded.spans_to_blank(source, erased) for source in self.exif_sources)

    def _read_exif(self, source: Source) -> tuple[Capture, bytes | None]:
        """The capture and XPKeywords of an EXIF block, which is noted in `exif_sources`."""
        self.exif_sources.append(source)
        return exif.read(source)

    def _spliced_exif(self, block: bytes | None, blocks: Blocks) -> bytes | None:
        """The file's EXIF block with the XPKeywords of `blocks`, and without their erased words."""
        if blocks.xp != self.blocks.xp:
            block = exif.with_xp(block, blocks.xp)
        if not block or not blocks.erased:
            return block
        source = Source.of(block)
        return b"".join(source.stream(superseded.blanked(source, blocks.erased)))


class Sidecar(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.blocks = Blocks(source.read(0, source.size))

    def splice(self, blocks: Blocks) -> list[Piece]:
        return [blocks.xmp] if blocks.xmp else []
