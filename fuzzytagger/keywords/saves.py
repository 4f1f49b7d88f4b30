"""What happened to one place since we last saw it, before any judgement of whose the words are."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from fuzzytagger.keywords import hosts
from fuzzytagger.keywords.contents import FILE, IPTC, SUBJECT, TREE, TREES, Contents, Record, Signature
from fuzzytagger.keywords.paths import leaf_of
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.reading import NO_WORDS, FieldWords, PlaceWords
from fuzzytagger.keywords.replica import EMPTY, Replica, SeenPlace, marked_key, ordered
from fuzzytagger.keywords.spelling import identity


@dataclass(frozen=True)
class Save:
    place: str
    before: SeenPlace
    fields: PlaceWords
    record: Record | None = None
    signature: Signature | None = None  # None if the place is a sidecar that has gone
    darktable: bool = False  # the place is darktable's sidecar or catalogue
    beside_iptc: bool = False  # the photo itself has IPTC keywords
    is_older: bool = False  # its modification time has gone back, as when a backup is restored
    catalogue: bool = False  # our plugin reports it, so every change in it was made by the owner

    @classmethod
    def of(cls, place: str, photo: PhotoWords, contents: Contents, words: Mapping[str, PlaceWords]) -> "Save":
        return cls(
            place,
            photo.place(place),
            words.get(place, {}),
            contents.records.get(place),
            contents.signatures.get(place),
            hosts.is_darktables_sidecar(place, contents),
            IPTC in words[FILE],
        )

    def words(self, field: str) -> FieldWords:
        return self.fields.get(field, NO_WORDS)

    @cached_property
    def changed(self) -> set[str]:
        """The fields that hold other keywords than before."""
        names = {*self.fields, *self.before.replicas}
        return {name for name in names if _differs(self.before.replica(name), self.words(name))}

    @cached_property
    def marked(self) -> set[str]:
        return {leaf for words in self.fields.values() for leaf in words.marked}

    @cached_property
    def recorded(self) -> set[str]:
        """The predictions that our record lists."""
        return set(map(identity, self.record.predicted)) if self.record else set()

    @property
    def predictions(self) -> list[str]:
        """The words under our root and in our record, as they are spelled."""
        marked = [path[-1] for words in self.fields.values() for path in words.marked.values()]
        return [*marked, *(self.record.predicted if self.record else ())]

    @property
    def lost_record(self) -> bool:
        return self.before.record is not None and self.record is None

    @cached_property
    def record_changed(self) -> bool:
        """Whether a backup came back, or we missed a write of our own or of another library."""
        return self.record is not None and not self.record.is_same_as(self.before.record)

    @property
    def saved_xmp(self) -> bool:
        """Whether another program has written the XMP, if only to change a rating."""
        before = self.before.signature.checksum
        return bool(self.signature and before and before != self.signature.checksum)

    @property
    def changed_other_properties(self) -> bool:
        """Whether the save had a reason besides keywords, such as a new rating."""
        return not self.signature or self.signature.other_properties != self.before.signature.other_properties

    @property
    def by_same_program(self) -> bool:
        """Whether the program that saved the place this time also did so the time before."""
        return bool(self.signature and self.signature.program == self.before.signature.program)

    @property
    def old_words_typed_again(self) -> set[str]:
        """The keys of renamed words that are back beside their new ones, if the save did nothing else."""
        doubled = {key for words in self.fields.values() for key in words.doubled}
        if not doubled or self.before.has_old_words or self.darktable:
            return set()
        lacks_new_words = any(words.has_old_words and not words.doubled for words in self.fields.values())
        is_stale = lacks_new_words or self.record_changed or self.lost_record
        return set() if is_stale or self.changed or self.changed_other_properties else doubled

    @cached_property
    def by_darktable(self) -> bool:
        if self.catalogue or not (self.darktable and self.signature):
            return self.catalogue
        program = self.signature.program if self.saved_xmp else ""
        return not self.record_changed and hosts.is_darktables_save(self.fields, self.changed, program)


def base_of(save: Save, field: str, photo: PhotoWords) -> Replica:
    """What a field is compared with: what we last saw in it, or else what it was made from.

    A field that is new to us but has words under our root was made from our predictions. So any that it
    lacks were taken out, unless the program that made it never saw them.
    """
    base, now = save.before.replica(field), save.words(field)
    is_new = not base.leaves and not base.dropped
    if is_new and field in TREES:
        inherited = save.before.replica(TREE).unsynced or photo.place(FILE).replica(TREE).unsynced
        base = base._replace(unsynced=base.unsynced or inherited)
    if save.record_changed:
        return _as_recorded(save, field, base)
    if is_new and now.marked and field in TREES and not save.catalogue:
        written = save.recorded or save.before.marked or photo.place(FILE).marked
        unseen = {leaf for leaf in written if marked_key(leaf) in base.unsynced or "/" in leaf}
        return base._replace(marked=ordered((written - unseen) | (written & now.marked.keys())))
    return base


def _as_recorded(save: Save, field: str, base: Replica) -> Replica:
    """The field as the record that stands beside it says that it was written."""
    assert save.record
    now = save.words(field)
    taught = set(map(identity, save.record.taught))
    unsynced = ordered([*base.unsynced, *(key for key in now.keys if leaf_of(key) in taught)])
    others = tuple(key for key in base.others if key not in save.recorded)
    base = EMPTY._replace(others=others, unsynced=unsynced)
    if field in TREES:
        fitting = {leaf for leaf in save.recorded if field == TREE or "/" not in leaf}
        return base._replace(marked=ordered(fitting)) if now.marked or field == TREE else base
    if field == SUBJECT:
        return base._replace(ours=ordered(save.recorded))
    # The other fields can't hold every word, so one that they lack need not have been taken out.
    if field in save.record.fields or save.before.replica(field).ours:
        return base._replace(ours=ordered(save.recorded.intersection(now.keys)))
    return base


def _differs(replica: Replica, words: FieldWords) -> bool:
    plain = sorted([*replica.ours, *replica.others])
    return set(replica.marked) != words.marked.keys() or plain != sorted(words.keys)
