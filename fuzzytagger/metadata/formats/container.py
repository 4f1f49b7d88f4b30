"""What every format gives: its image data, its blocks of metadata, and perhaps a way to replace those."""

from dataclasses import dataclass

from fuzzytagger.metadata.exif import Facts
from fuzzytagger.metadata.source import Piece, Source, Unspliceable

SIGNED = "a change would break its Content Credentials"


@dataclass(frozen=True)
class Blocks:
    xmp: bytes | None = None
    iptc: bytes | None = None
    xp: bytes | None = None


class Container:
    """A format's constructor parses the file. It raises Damaged if the image is not all there."""

    gets_xp = False  # whether a file without XPKeywords is given them

    def __init__(self, source: Source) -> None:
        self.source = source
        self.image: list[range] = []  # the bytes that make the picture, which no metadata edit changes
        self.blocks = Blocks()
        self.more_xmp: list[bytes] = []  # packets that we read but never write
        self.facts = Facts()
        self.trailing = 0  # the number of bytes after the image, where finding that takes a search
        self.refusal = ""  # why it can't be spliced, if that is known from reading it

    def attachments(self) -> list[range]:
        """What follows the image, as its readers find it. Unspliceable if a splice could lose it."""
        return []

    def splice(self, blocks: Blocks) -> list[Piece]:
        """The file with these blocks in place of its own."""
        raise Unspliceable(self.refusal)


class Sidecar(Container):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.blocks = Blocks(source.read(0, source.size))

    def splice(self, blocks: Blocks) -> list[Piece]:
        return [blocks.xmp] if blocks.xmp else []
