"""Comparing a place with its replicas: what each field gained and lost, and whether that was meant."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from fuzzytagger.keywords.contents import OUTSIDE_XMP, SUBJECT, TREE, TREES
from fuzzytagger.keywords.paths import Keyword, key_of, leaf_of, without_copies
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.proof import attributed
from fuzzytagger.keywords.reading import has_old_words
from fuzzytagger.keywords.replica import EMPTY, Replica, SeenPlace, marked_key, ordered
from fuzzytagger.keywords.saves import Save, base_of


@dataclass(frozen=True)
class FieldChange:
    field: str
    before: Replica
    now: Replica

    @property
    def predictions_before(self) -> set[str]:
        """In a hierarchical field, our words outside our root are mere copies."""
        return {*self.before.marked, *(() if self.field in TREES else self.before.ours)}

    @property
    def lost_predictions(self) -> set[str]:
        stayed = {*self.now.marked, *map(leaf_of, self.now.others)}
        return self.predictions_before - stayed - set(() if self.field in TREES else self.now.ours)

    @property
    def lost_all_predictions(self) -> bool:
        """A program that saves from a catalogue which never read our words drops them all at once."""
        before = self.predictions_before
        return len(before) > 1 and before.isdisjoint([*self.now.marked, *self.now.ours])

    @property
    def was_emptied(self) -> bool:
        return len(self.before.leaves) > 1 and not self.now.leaves

    @cached_property
    def gained(self) -> set[str]:
        """The keys of the owner's keywords that are new in it."""
        return set(Counter(self.now.others) - Counter(self.before.others))

    def lost(self, key: str) -> bool:
        """Whether one of the owner's keywords left it. `Paris` has not, if it became `Paris|Louvre`."""
        if not self.before.holds(key) or self.now.holds(key):
            return False
        return not any(held.startswith(f"{key}|") or f"|{key}|" in held for held in self.now.others)


@dataclass(frozen=True)
class Comparison:
    save: Save
    changes: dict[str, FieldChange]  # for every field, changed or not
    edited: bool  # the photo has other pixels than before

    @classmethod
    def of(cls, save: Save, photo: PhotoWords, original: PhotoWords | None, edited: bool) -> "Comparison":
        changes = {}
        for field in sorted(
            {*save.fields, *save.before.replicas}, key=lambda name: (name not in TREES, name)
        ):
            base = base_of(save, field, photo)
            changes[field] = FieldChange(field, base, attributed(save, field, base, photo, original))
        return cls(save, changes, edited)

    @cached_property
    def edits(self) -> list[FieldChange]:
        """The fields that can show what the owner did. darktable's flat field only repeats its tree."""
        return [c for c in self.changes.values() if c.field == TREE or not self.save.by_darktable]

    @cached_property
    def is_doubtful(self) -> bool:
        """Whether it may come from a stale catalogue or a backup, or be a stripping."""
        save = self.save
        if save.catalogue:
            return False
        in_xmp = [change for change in self.edits if change.field not in OUTSIDE_XMP]
        has_xmp = bool(save.signature and save.signature.checksum)
        lost_xmp = not has_xmp and any(change.before.leaves for change in in_xmp)
        is_stale = save.is_older or any(change.lost_all_predictions for change in in_xmp)
        return save.lost_record or lost_xmp or is_stale

    def is_wholesale(self, change: FieldChange) -> bool:
        """Whether a field's words went all together, and not because the owner picked them."""
        if self.save.catalogue:
            return False
        dropped_by_an_editor = self.edited and not change.now.leaves
        return self.is_doubtful or change.lost_all_predictions or change.was_emptied or dropped_by_an_editor

    def darktable_never_saw(self, change: FieldChange, key: str) -> bool:
        """darktable reads keywords once, so its saves undo what changed in its sidecar after that."""
        return self.save.by_darktable and self.save.before.darktable and change.before.is_unsynced(key)

    def rejected_predictions(self) -> set[str]:
        """Even an older file shows a removal, if a field lacks a word that the record beside it lists."""
        if self.save.is_older:
            as_if_new = replace(self, save=replace(self.save, is_older=False))
            return as_if_new.rejected_predictions() & self.save.recorded
        return {
            leaf
            for change in self.edits
            if not self.is_wholesale(change)
            for leaf in change.lost_predictions
            if not (self.save.by_darktable and marked_key(leaf) in change.before.unsynced)
        }

    @cached_property
    def gains(self) -> list[tuple[FieldChange, Keyword]]:
        """The owner's keywords that are new in some field, each once, without flat copies of paths."""
        arrivals = [
            (change, keyword)
            for change in self.edits  # the hierarchical fields come first
            for keyword in self.save.words(change.field).plain
            if key_of(keyword) in change.gained
        ]
        first_field = {keyword: change for change, keyword in reversed(arrivals)}
        return [(first_field[keyword], keyword) for keyword in without_copies(k for _, k in arrivals)]

    def seen(self) -> SeenPlace:
        """The place as the next comparison starts from it."""
        save = self.save
        assert save.signature
        replicas = {
            field: change.now._replace(unsynced=self._unsynced(change), dropped=self._dropped(change))
            for field, change in self.changes.items()
        }
        kept = {field: replica for field, replica in replicas.items() if replica != EMPTY}
        return SeenPlace(kept, save.record, save.signature, save.darktable, has_old_words(save.fields))

    def _unsynced(self, change: FieldChange) -> tuple[str, ...]:
        """A program that saves a field has seen all that it kept there."""
        save, before = self.save, change.before
        if save.record_changed:
            return before.unsynced
        if save.darktable and save.before.darktable and not save.by_darktable:
            return ordered({*before.unsynced, *(before.keys ^ change.now.keys)})
        saved = change.field in save.changed or (save.saved_xmp and change.field not in OUTSIDE_XMP)
        return () if saved else before.unsynced

    def _dropped(self, change: FieldChange) -> tuple[str, ...]:
        """Predictions that left a field, and the owner's words that darktable overwrote."""
        overwritten = {k for k in change.before.others if self.darktable_never_saw(change, k)}
        if self.save.lost_record or change.field in (SUBJECT, TREE):
            dropped = overwritten  # the plan itself sees what these two fields lack
        else:
            dropped = overwritten | change.lost_predictions
        return ordered({*change.before.dropped, *dropped} - change.now.leaves - set(change.now.others))
