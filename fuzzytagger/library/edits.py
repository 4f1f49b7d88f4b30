"""Reading outside edits: each field is compared with what it held when we last saw it.

Programs copy and drop keywords by themselves, so most of this tells their doing from the owner's.
"""

from dataclasses import dataclass, field

from fuzzytagger.index.entry import Entry
from fuzzytagger.library import fields
from fuzzytagger.library.fields import RECORD, Holding, identities
from fuzzytagger.metadata.photo import PhotoFile


@dataclass
class Edits:
    """What the owner did to a photo's fields elsewhere, as identities."""

    added: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)
    disturbed: bool = False  # some field is no longer as we would leave it


@dataclass(frozen=True)
class Change:
    """One field, then and now."""

    place: str
    hierarchical: bool
    before: Holding
    now: Holding
    branches: set[str]  # the upper levels of the owner's paths in it now
    elsewhere: set[str]  # what the other fields hold now


def edits_of(entry: Entry, photo: PhotoFile, ours: set[str]) -> Edits:
    """`ours` are the words that the index or the photo shows to be predicted."""
    edits, changes = Edits(), _changes(entry, photo)
    known = identities(entry.written if entry.seen else fields.marked_words(photo))
    thinned = any((change.before.words - change.now.words) & known for change in changes)
    overwritten = {change.place for change in changes if _is_stale(change, known)}
    for change in changes:
        gained = change.now.gained(change.before)
        copied = _copied(change, gained, known)
        lost = _lost(change, copied)
        stale = _is_stale(change, known) or (change.place in overwritten and len(lost & known) > 1)
        if not (stale or _was_stripped(entry, photo, change)):
            edits.removed |= lost - _withdrawn(entry, photo, change.place)
        if copied:
            gained -= copied | identities([*entry.rejected, *entry.former])
        if change.hierarchical:
            edits.added |= gained | _picked_from_our_tree(entry, photo, change)
        else:
            edits.added |= gained - known - fields.marked_words(photo, change.place).keys()
            edits.added |= _confirmed(change, gained & known, known, thinned)
        edits.disturbed |= bool(lost or copied or change.now.marked != change.before.marked)
    edits.disturbed |= bool(edits.added & ours) or _needs_a_record(entry, photo, ours)
    if not entry.fingerprint:  # at first sight only a record can show that a word was added
        edits.added &= ours
    return edits


def _changes(entry: Entry, photo: PhotoFile) -> list[Change]:
    present = {fields.field_key(field): field for field in photo.fields}
    held = {key: Holding.of(field.keywords) for key, field in present.items()}
    changes = []
    for key in sorted(present.keys() | entry.seen.keys()):
        place, _, name = key.partition("/")
        if name == RECORD:
            continue
        now, keywords = held.get(key, Holding()), present[key].keywords if key in present else ()
        recorded = photo.records[place].predicted if place in photo.records else entry.written
        if key in entry.seen:
            before = Holding.from_seen(entry.seen[key])
        elif now.marked:  # new to us, but made from our words: any that it lacks were taken out
            before = Holding(marked=frozenset(identities(recorded)))
        elif not entry.seen and name == "dc:subject":
            before = Holding(plain=tuple(identities(recorded)))
        else:
            before = Holding()
        # Windows copies the flat keywords into its own fields as they are, ours without their root.
        hierarchical = key in present and present[key].hierarchical and not name.startswith("MicrosoftPhoto:")
        branches = identities(level for k in keywords if not fields.is_marked(k) for level in k[:-1])
        elsewhere = {word for other in held.keys() - {key} for word in held[other].words}
        changes.append(Change(place, hierarchical, before, now, branches, elsewhere))
    return changes


def _lost(change: Change, copied: set[str]) -> set[str]:
    """The words that left a field. `Paris` has not, if it became `Paris|Louvre`."""
    stayed = change.now.marked | (set(change.now.plain) - copied) | (change.branches - change.before.marked)
    return set(change.before.words - stayed)


def _is_stale(change: Change, ours: set[str]) -> bool:
    """A program that saves from its own catalogue drops all our words at once."""
    return len(change.before.words & ours) > 1 and not change.now.words & ours


def _was_stripped(entry: Entry, photo: PhotoFile, change: Change) -> bool:
    """Whether a field went whole: with its sidecar, with our record, in an export, or as a mere copy."""
    if change.now.words:
        return False
    return (
        change.place not in photo.places
        or (f"{change.place}/{RECORD}" in entry.seen and change.place not in photo.records)
        or entry.fingerprint != photo.fingerprint
        or (len(change.before.words) > 1 and change.before.words <= change.elsewhere)
    )


def _withdrawn(entry: Entry, photo: PhotoFile, place: str) -> set[str]:
    """Words that left the record too: by a write of ours, or because an older copy came back."""
    if place not in photo.records:
        return set()
    return set(entry.seen.get(f"{place}/{RECORD}", ())) - fields.listed(photo.records[place])


def _copied(change: Change, gained: set[str], ours: set[str]) -> set[str]:
    """Our words, if all arrived outside our root at once: darktable does that with what it reads in IPTC."""
    words = set(change.now.marked or ours)
    return words | (gained & ours) if change.hierarchical and len(words) > 1 and words <= gained else set()


def _confirmed(change: Change, gained: set[str], ours: set[str], thinned: bool) -> set[str]:
    """Which of our words the owner typed into a flat field: it stands twice, or arrived on its own.

    Where the same save took others out (`thinned`), a lone word is only the one that was left.
    """
    if len(gained) == 1 < len(ours) and not change.before.words & ours and not thinned:
        return gained
    return {word for word in gained if change.now.plain.count(word) > 1}


def _picked_from_our_tree(entry: Entry, photo: PhotoFile, change: Change) -> set[str]:
    """Words under our root that we never gave this photo. Photo programs offer them as the owner types."""
    if not entry.fingerprint:
        return set()
    recorded = [word for record in photo.records.values() for word in record.predicted]
    ever_ours = identities([*entry.written, *entry.former, *entry.rejected, *recorded])
    return set(change.now.marked - change.before.marked - ever_ours)


def _needs_a_record(entry: Entry, photo: PhotoFile, ours: set[str]) -> bool:
    """Whether our words stand without any record, or a sidecar has come that we have yet to write."""
    unwritten = any(f"{place}/{RECORD}" not in entry.seen for place in photo.places[1:])
    return bool(ours and not photo.records) or bool(entry.written and unwritten)
