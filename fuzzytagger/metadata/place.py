"""One place that holds keywords, the photo or a sidecar: what it says, and how an edit changes it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import xxhash

from fuzzytagger.formats import RAW_SUFFIXES
from fuzzytagger.keywords.contents import FILE, Field, Record, Signature
from fuzzytagger.keywords.edit import Edit
from fuzzytagger.keywords.paths import Keyword
from fuzzytagger.keywords.renaming import Renamer
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.metadata import categories, exif, fields, iptc, record, xmp
from fuzzytagger.metadata.fields import COPY_KINDS, HIERARCHY, IPTC, KINDS, SUBJECT, XMP_KINDS, XP, Kind
from fuzzytagger.metadata.formats import detect, raw, tiff
from fuzzytagger.metadata.formats.container import Blocks, Sidecar
from fuzzytagger.metadata.source import Damaged, PastLimit, Piece, Source, Unspliceable

MAX_KEYWORDS = 5000  # in one field

_PACKET = "xmp"
_SAVED_WITH_KEYWORDS = {
    *(kind.name for kind in (*XMP_KINDS, *COPY_KINDS)),
    *(categories.PROPERTY, "xmp:MetadataDate", "xmp:ModifyDate"),
}
_TOOLKIT = re.compile(rb"""\bx:x[ma]ptk=["']([^"']*)""")
_VERSION_NUMBERS = re.compile(r" *\d[\w.,/:]*")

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
        texts[SUBJECT] += [
            word for word in dict.fromkeys(container.own_keywords) if word not in texts[SUBJECT]
        ]
        texts |= {IPTC: self.iptc.keywords, XP: exif.keywords(blocks.xp or b"")}
        self.texts: Texts = {kind: found for kind, found in texts.items() if found}
        if any(len(found) > MAX_KEYWORDS for found in self.texts.values()):
            raise PastLimit(f"it has more keywords than the limit of {MAX_KEYWORDS:,}")
        self.record = next(filter(None, (record.read(packet, path) for packet in self.packets)), None)
        self.created = record.created(self._packet) if self._packet else {}
        self._always_written = {SUBJECT, HIERARCHY, XP} if container.gets_xp else {SUBJECT, HIERARCHY}

    def adopt_fields_of(self, photo: "Place") -> None:
        """Have edits give this sidecar each XMP keyword field that its photo has.

        Immich merges the two field by field, so the photo's `digiKam:TagsList` would hide all our words.
        """
        self._always_written |= photo.texts.keys() & set(XMP_KINDS)

    def keywords(self, kind: Kind, texts: Sequence[str] | None = None) -> list[Keyword]:
        flat = {text for each in (SUBJECT, IPTC, XP) for text in self.texts.get(each, ())}
        return [kind.parse(text, flat) for text in (self.texts.get(kind, ()) if texts is None else texts)]

    @property
    def fields(self) -> list[Field]:
        return [Field(self.name, kind.name, (*self.keywords(kind),)) for kind in self.texts]

    @property
    def signature(self) -> Signature:
        """The toolkit is named without its version, since an upgrade makes no other program of it."""
        if not (data := b"".join(packet.data for packet in self.packets)):
            return Signature()
        toolkit = found[1][:80].decode(errors="replace") if (found := _TOOLKIT.search(data)) else ""
        others = sorted(
            (name, packet.texts(name))
            for packet in self.packets
            for name in packet.names
            if name not in _SAVED_WITH_KEYWORDS and not name.startswith((record.PREFIX, "xmpMM:"))
        )
        checksums = map(xxhash.xxh32_hexdigest, (data, ascii(others).encode()))
        return Signature(_VERSION_NUMBERS.sub("", toolkit), *checksums)

    @property
    def is_only_ours(self) -> bool:
        """Whether it is a sidecar that we made, and that no other program has written to."""
        names = {
            name for packet in self.packets for name in packet.names if not name.startswith(record.PREFIX)
        }
        ours = {SUBJECT.name, HIERARCHY.name, *self.created}
        return bool(self.record) and names <= ours and not self.signature.program

    @property
    def holds_ours(self) -> bool:
        return bool(self.record) or any(map(fields.is_ours, self._all_keywords()))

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
            kinds |= self._always_written
        result, renamer = {}, Renamer(edit.renamings, self._all_keywords() if edit.renamings else ())
        for kind in (kind for kind in KINDS if kind in kinds):

            def can_hold(text: str, kind: Kind = kind) -> bool:
                return kind.name not in full and (kind is not IPTC or self.iptc.encode(text) is not None)

            entries: fields.Entries = list(zip(self.texts.get(kind, ()), self.keywords(kind), strict=True))
            if edit.renamings:
                entries = fields.renamed(kind, entries, edit, renamer, can_hold)
            if texts := fields.edited(kind, entries, edit, can_hold):
                result[kind] = fields.in_standing_order(texts, self.texts.get(kind, ()))
        return result

    def rewrite(self, edit: Edit, texts: Texts | None = None) -> Rewrite | None:
        """None if nothing would change. `texts` are the fields' new texts, if the caller has decided them."""
        full: set[str] = set()
        while True:
            wanted = self.edited(edit, full) if texts is None else texts
            try:
                blocks = self._blocks(wanted, self._share_of(edit))
                if blocks == self.container.blocks and not self.container.holds_superseded(blocks.erased):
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
            or (after.capture, after.more_xmp) != (before.capture, before.more_xmp)
            or after.source.digest(after.attachments()) != rewrite.attachments
        ):
            raise Unspliceable("the rewritten file did not pass its check")

    def _all_keywords(self) -> list[Keyword]:
        return [keyword for kind in self.texts for keyword in self.keywords(kind)]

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
        blocks = replace(self.container.blocks, erased=edit.erased)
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
            values |= self._record_values(edit.record, texts, created)
        for kind in COPY_KINDS:
            copies = packet.texts(kind.name)
            values[kind.name] = [
                text for text in copies if not fields.is_unwanted_copy(kind.parse(text), edit)
            ]
        in_categories = packet.text(categories.PROPERTY)
        values[categories.PROPERTY] = categories.without(
            in_categories, partial(fields.is_unwanted_copy, edit=edit)
        )
        data = packet.with_values(values)
        if data == packet.data:
            return blocks
        if edit.record is None and (_PACKET in created or self.name != FILE) and xmp.Packet(data).empty:
            return replace(blocks, xmp=None)
        return replace(blocks, xmp=data)

    def _record_values(
        self, new: Record | None, texts: Texts, created: Mapping[str, int]
    ) -> dict[str, xmp.Value]:
        new = new and new._replace(fields=tuple(kind.name for kind in texts))
        if new and self.record and created == self.created and record.says_the_same(self.record, new):
            return {}
        return record.values(new, created)
