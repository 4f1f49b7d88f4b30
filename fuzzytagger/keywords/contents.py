"""What a photo and its sidecars say now: their keyword fields, and our record in each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from fuzzytagger.keywords.paths import Keyword
from fuzzytagger.keywords.spelling import identity

# The places that hold keywords. They name no file, so that a renamed photo keeps them.
FILE = "file"
LONG_SIDECAR = "photo.ext.xmp"
SHORT_SIDECAR = "photo.xmp"

# The fields that we always write, and the two that are not XMP.
SUBJECT = "dc:subject"
TREE = "lr:hierarchicalSubject"
IPTC = "iptc"
XP = "xp"
# Windows copies flat keywords into its own hierarchical fields as they are, so those count as flat.
TREES = frozenset({TREE, "digiKam:TagsList", "mediapro:CatalogSets"})
OUTSIDE_XMP = frozenset({IPTC, XP})


class Record(NamedTuple):
    """What we note in a photo's XMP: the proof of which words are ours, and what a lost index needs."""

    library: str
    predicted: tuple[str, ...]  # as spelled in the fields
    rejected: tuple[str, ...]  # words of the vocabulary
    taught: tuple[str, ...]  # added or confirmed by the owner
    digests: tuple[str, ...] = ()  # of all other rejected words
    revision: int = 0  # grows with every change, which tells a restored backup from a write that we missed
    photo: str = ""  # the fingerprint of the photo that it was written for
    fields: tuple[str, ...] = ()  # those that we wrote the predictions into

    @property
    def listed(self) -> set[str]:
        return {*map(identity, (*self.predicted, *self.rejected, *self.taught)), *self.digests}

    @property
    def rejections(self) -> set[str]:
        """What stands for each rejected word, as an identity."""
        return {*map(identity, self.rejected), *self.digests}

    @property
    def is_first_version(self) -> bool:
        """That names neither its photo nor its fields."""
        return not self.revision

    def is_same_as(self, other: "Record | None") -> bool:
        return other is not None and (self.revision, self.listed) == (other.revision, other.listed)


class Field(NamedTuple):
    """One list of keywords in one place, as it stands, duplicates included."""

    place: str
    name: str
    keywords: tuple[Keyword, ...]


class Signature(NamedTuple):
    """What shows that a place's XMP was saved again, and by what."""

    program: str = ""  # the XMP toolkit that it names
    checksum: str = ""  # empty if the place has no XMP
    other_properties: str = ""  # a checksum of all but the keywords, our record and the time of the save


@dataclass(frozen=True, kw_only=True)
class Contents:
    fields: tuple[Field, ...]  # those that hold any keyword
    records: Mapping[str, Record]  # by place
    signatures: Mapping[str, Signature]  # by place: the photo first, and then each sidecar that exists
    darktable: bool = False  # darktable keeps its edits in the sidecar, and rewrites the keywords there

    @property
    def places(self) -> tuple[str, ...]:
        return tuple(self.signatures)
