"""One place that holds keywords, the photo or a sidecar: what it says, and how an edit changes it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fuzzytagger.metadata import exif, fields, iptc, record, xmp
from fuzzytagger.metadata.fields import HIERARCHY, IPTC, KINDS, SUBJECT, XMP_KINDS, XP, Kind
from fuzzytagger.metadata.formats import detect, raw, tiff
from fuzzytagger.metadata.formats.container import Blocks, Sidecar
from fuzzytagger.metadata.keywords import Edit, Field, Keyword
from fuzzytagger.metadata.markup import Document
from fuzzytagger.metadata.names import FILE, RAW_SUFFIXES, ROOT
from fuzzytagger.metadata.source import Damaged, Piece, Source, Unspliceable
from fuzzytagger.words import identity

_PACKET = "xmp"
_CATEGORIES = "acdsee:categories"
_OUR_CATEGORY = re.compile(f'<Category Assigned="[01]">{ROOT}<')

Texts = Mapping[Kind, Sequence[str]]


@dataclass(frozen=True)
class Rewrite:
    """A place's next content, and what must be read back from it. With no pieces, it is to be deleted."""

    pieces: list[Piece]
    texts: Texts
    attachments: str  # a digest


class Place:
    def __init__(self, name: str, path: Path, source: Source, trailing: int | None = None) -> None:
        self.name = name
        self.path = path
        self.container = container = detect.parse(source, trailing) if name == FILE else Sidecar(source)
        self.refusal = container.refusal
        if path.suffix.lower() in RAW_SUFFIXES and isinstance(container, tiff.Tiff):
            self.refusal = raw.CAMERA_ORIGINAL  # some pass for a plain TIFF
        blocks = container.blocks
        self._packet = self._parse(blocks.xmp) if blocks.xmp is not None else None
        others = [packet for data in container.more_xmp if (packet := self._parse(data))]
        self.packets = [self._packet, *others] if self._packet else others
        if any(packet.texts(kind.name) for packet in others for kind in XMP_KINDS):
            self.refusal = self.refusal or "its keywords are in a second XMP packet"
        self.iptc = iptc.Records(blocks.iptc or b"")
        texts = {
            kind: [text for each in self.packets for text in each.texts(kind.name)] for kind in XMP_KINDS
        }
        texts |= {IPTC: self.iptc.keywords, XP: exif.keywords(blocks.xp or b"")}
        self.texts: Texts = {kind: found for kind, found in texts.items() if found}
        self.record = next(filter(None, (record.read(packet, path) for packet in self.packets)), None)
        self.created = record.created(self._packet) if self._packet else {}

    def keywords(self, kind: Kind, texts: Sequence[str] | None = None) -> list[Keyword]:
        flat = {text for each in (SUBJECT, IPTC, XP) for text in self.texts.get(each, ())}
        return [kind.parse(text, flat) for text in (self.texts.get(kind, ()) if texts is None else texts)]

    @property
    def fields(self) -> list[Field]:
        return [
            Field(self.name, kind.name, bool(kind.separator), (*self.keywords(kind),)) for kind in self.texts
        ]

    @property
    def holds_ours(self) -> bool:
        return bool(self.record) or any(
            fields.is_ours(each) for kind in self.texts for each in self.keywords(kind)
        )

    def edited(self, edit: Edit, full: Collection[str] = ()) -> dict[Kind, list[str]]:
        """Each field's texts after an edit. The blocks named in `full` can lose keywords but take none."""
        edit = self._share_of(edit)
        if self.record:
            # This place may have missed some edits, and still hold predictions that the caller has forgotten.
            owners = {identity(part) for keyword in edit.keep for part in keyword}
            stale = {identity(word) for word in self.record.predicted} - owners
            stale -= {identity(path[-1]) for path in edit.ours}
            edit = replace(edit, remove=edit.remove | stale)
        kinds = set(self.texts)
        if not edit.is_silent:
            kinds |= {SUBJECT, HIERARCHY, XP} if self.container.gets_xp else {SUBJECT, HIERARCHY}
        result = {}
        for kind in (kind for kind in KINDS if kind in kinds):

            def holds(text: str, kind: Kind = kind) -> bool:
                return kind.name not in full and (kind is not IPTC or self.iptc.encode(text) is not None)

            entries = list(zip(self.texts.get(kind, ()), self.keywords(kind), strict=True))
            if texts := fields.edited(kind, entries, edit, holds):
                result[kind] = texts
        return result

    def rewrite(self, edit: Edit, texts: Texts | None = None) -> Rewrite | None:
        """None if nothing would change. `texts` are the fields' new texts, if the caller has decided them."""
        full: set[str] = set()
        while True:
            wanted = self.edited(edit, full) if texts is None else texts
            try:
                blocks = self._blocks(wanted, self._share_of(edit))
                if blocks == self.container.blocks:
                    return None
                if self.refusal:
                    raise Unspliceable(self.refusal)
                attachments = self.container.source.digest(self.container.attachments())
                return Rewrite(self.container.splice(blocks), wanted, attachments)
            except exif.Unfit as error:
                if error.block in full or texts is not None:
                    raise
                full.add(error.block)
            except Damaged as error:
                raise Unspliceable("its metadata is damaged") from error

    def check(self, rewrite: Rewrite, new: "Place") -> None:
        """Unspliceable unless the rewritten file says what it should, and the rest of it is as it was."""
        before, after = self.container, new.container
        if (
            new.refusal
            or new.texts != rewrite.texts
            or (after.facts, after.more_xmp) != (before.facts, before.more_xmp)
            or after.source.digest(after.attachments()) != rewrite.attachments
        ):
            raise Unspliceable("the rewritten file did not pass its check")

    def _share_of(self, edit: Edit) -> Edit:
        return edit.public() if self.name == FILE else edit

    def _parse(self, data: bytes) -> xmp.Packet | None:
        try:
            return xmp.Packet(data)
        except Damaged as error:
            if self.name != FILE:
                raise
            self.refusal = self.refusal or str(error)  # the picture is still worth tagging
            return None

    def _blocks(self, texts: Texts, edit: Edit) -> Blocks:
        blocks = self.container.blocks
        if texts.get(XP) != self.texts.get(XP):
            blocks = replace(blocks, xp=exif.with_keywords(blocks.xp, texts.get(XP, ())))
        if texts.get(IPTC) != self.texts.get(IPTC):
            blocks = replace(blocks, iptc=self.iptc.with_keywords(texts.get(IPTC, ())))

        packet = self._packet or xmp.Packet(xmp.BLANK)
        created = dict(self.created) if self._packet else {_PACKET: 0}
        new_words = {*map(identity, edit.add), *(identity(path[-1]) for path in edit.ours)}
        for kind in texts.keys() - self.texts.keys():
            keywords = self.keywords(kind, texts[kind])
            created[kind.name] = sum(
                not fields.is_ours(each) and identity(each[-1]) not in new_words for each in keywords
            )
        values: dict[str, xmp.Value] = {kind.name: texts.get(kind, ()) for kind in XMP_KINDS}
        if self.record or not edit.is_silent or edit.record is None:
            values |= record.values(edit.record, created)
        if edit.is_undo:
            values[_CATEGORIES] = _without_our_category(packet.text(_CATEGORIES))
        data = packet.with_values(values)
        if data == packet.data:
            return blocks
        if edit.record is None and (_PACKET in created or self.name != FILE) and xmp.Packet(data).empty:
            return replace(blocks, xmp=None)
        return replace(blocks, xmp=data)


def _without_our_category(categories: str) -> str:
    """digiKam copies every keyword into ACDSee's XML, and reads that when the other fields are gone."""
    if not _OUR_CATEGORY.search(categories):
        return categories
    data = categories.encode()
    try:
        document = Document(data)
    except Damaged:
        return categories
    children = document.root.children
    ours = [
        child for child in children if _OUR_CATEGORY.match(data[child.start :][:64].decode(errors="replace"))
    ]
    for child in ours:
        document.remove(child)
    return document.edited().decode() if len(ours) < len(children) else ""
