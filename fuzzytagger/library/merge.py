"""Seeing outside edits: a three-way merge of each field against what it held when we last saw it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from fuzzytagger.index.entry import Entry
from fuzzytagger.library import fields, rejections, saves
from fuzzytagger.library.fields import RECORD, Holding
from fuzzytagger.metadata.names import FILE
from fuzzytagger.metadata.photo import PhotoFile
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.words import identity


@dataclass
class Edits:
    """What was done to a photo's fields elsewhere, as identities."""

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


def merge(entry: Entry, photo: PhotoFile, vocabulary: Vocabulary) -> Entry:
    """The entry after taking in whatever the photo's fields and records say now."""
    merged = saves.merged(entry, photo, vocabulary, partial(_merge, vocabulary=vocabulary))
    # A photo is shared without its sidecar, so what the owner has kept there alone must not move into it.
    inside = fields.words_at(photo, FILE)
    outside = {word for place in photo.places[1:] for word in fields.words_at(photo, place)}
    arrived = _own_words(merged, vocabulary) - _own_words(entry, vocabulary)
    private = (set(entry.private) | (arrived & outside)) - inside
    return replace(merged, private=sorted(private & _own_words(merged, vocabulary)))


def _own_words(entry: Entry, vocabulary: Vocabulary) -> set[str]:
    """What the owner has typed, whether it still stands or has been rejected since."""
    return set(_spellings([*entry.owner_words, *(word for word in entry.rejected if word not in vocabulary)]))


def _merge(entry: Entry, photo: PhotoFile, vocabulary: Vocabulary) -> Entry:
    marked = fields.marked_words(photo)
    ours = _spellings(entry.written) | marked
    edits = _edits(entry, photo, set(ours))

    owner = {identity(keyword[-1]): tuple(keyword) for keyword in entry.owner}
    taught, rejected = set(_spellings(entry.taught)), rejections.by_spelling(entry.rejected, vocabulary)
    standing = fields.plain_keywords(photo)
    for place, record in photo.records.items():
        held = {w for f in photo.fields if f.place == place for w in Holding.of(f.keywords).plain} - set(ours)
        # A word that stands beside the record that rejects it was put back by the owner.
        recorded = rejections.by_spelling(record.rejected, vocabulary)
        back = {text for word, text in recorded.items() if word in held | taught}
        rejected |= {word: text for word, text in recorded.items() if text not in back}
        taught |= {w for w in _spellings(record.taught) if w in standing and w not in rejected}

    for word in edits.removed & (owner.keys() | ours.keys()):
        rejected[word] = rejections.kept_as(owner.pop(word)[-1] if word in owner else ours[word], vocabulary)
        taught.discard(word)
    added = edits.added - edits.removed
    welcome = set(map(vocabulary.name, added))
    rejected = {
        word: text
        for word, text in rejected.items()
        if word in edits.removed or rejections.name_of(text, vocabulary) not in welcome
    }
    if entry.fingerprint:
        taught |= added
    taught |= added & ours.keys()

    plain = {w for f in photo.fields for w in Holding.of(f.keywords).plain}
    owner = {word: keyword for word, keyword in owner.items() if word in plain or word in taught}
    owner |= {word: (ours[word],) for word in added & ours.keys()}
    for word, keyword in standing.items():
        if word in owner or word in taught or not (word in ours or word in rejected):
            owner[word] = keyword

    return replace(
        entry,
        owner=list(owner.values()),
        taught=[keyword[-1] for word, keyword in owner.items() if word in taught],
        people=fields.people_in(photo, owner.values()),
        rejected=sorted({text for text in rejected.values() if identity(text) not in owner}),
        written=[text for word, text in ours.items() if word not in owner],
        seen=fields.snapshot(photo),
        pending=entry.pending or edits.disturbed,
    )


def _edits(entry: Entry, photo: PhotoFile, ours: set[str]) -> Edits:
    edits = Edits(disturbed=bool(ours) and not photo.records)
    changes = _changes(entry, photo)
    known = set(_spellings(entry.written if entry.seen else fields.marked_words(photo).values()))
    thinned = any((change.before.words - change.now.words) & known for change in changes)
    overwritten = {change.place for change in changes if _is_stale(change, known)}
    for change in changes:
        marked = set(fields.marked_words(photo, change.place))
        gained = change.now.gained(change.before)
        copied = _copied(change, gained, known)
        lost = change.before.words - change.now.marked - (set(change.now.plain) - copied)
        stale = _is_stale(change, known) or (change.place in overwritten and len(lost & known) > 1)
        if not (stale or _was_stripped(entry, photo, change)):
            edits.removed |= lost - _withdrawn(entry, photo, change.place)
        if copied:
            gained -= copied | set(_spellings([*entry.rejected, *entry.former]))
        if change.hierarchical:
            edits.added |= gained | _picked_from_our_tree(entry, photo, change)
        else:
            edits.added |= (gained - marked - known) | _confirmed(change, gained & known, known, thinned)
        edits.disturbed |= bool(lost or copied or change.now.marked != change.before.marked)
    edits.disturbed |= bool(edits.added & ours)
    edits.disturbed |= bool(entry.written) and any(
        f"{place}/{RECORD}" not in entry.seen for place in photo.places[1:]
    )
    if not entry.fingerprint:  # at first sight only a record can show that a word was added
        edits.added &= ours
    return edits


def _changes(entry: Entry, photo: PhotoFile) -> list[Change]:
    present = {fields.field_key(field): field for field in photo.fields}
    changes = []
    for key in sorted(present.keys() | entry.seen.keys()):
        place, _, name = key.partition("/")
        if name == RECORD:
            continue
        now = Holding.of(present[key].keywords) if key in present else Holding()
        recorded = photo.records[place].predicted if place in photo.records else entry.written
        if key in entry.seen:
            before = Holding.from_seen(entry.seen[key])
        elif now.marked:  # new to us, but made from our words: any that it lacks were taken out
            before = Holding(marked=frozenset(_spellings(recorded)))
        elif not entry.seen and name == "dc:subject":
            before = Holding(plain=tuple(_spellings(recorded)))
        else:
            before = Holding()
        # Windows copies the flat keywords into its own fields as they are, ours without their root.
        hierarchical = key in present and present[key].hierarchical and not name.startswith("MicrosoftPhoto:")
        changes.append(Change(place, hierarchical, before, now))
    return changes


def _is_stale(change: Change, ours: set[str]) -> bool:
    """A program that saves from its own catalogue drops all our words at once."""
    return len(change.before.words & ours) > 1 and not change.now.words & ours


def _was_stripped(entry: Entry, photo: PhotoFile, change: Change) -> bool:
    """Whether a field went with the metadata around it: its sidecar, our record, or in an editor's export."""
    lost_record = f"{change.place}/{RECORD}" in entry.seen and change.place not in photo.records
    emptied = not change.now.words and (lost_record or entry.fingerprint != photo.fingerprint)
    return emptied or change.place not in photo.places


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
    ever_ours = _spellings([*entry.written, *entry.former, *entry.rejected, *recorded])
    return set(change.now.marked - change.before.marked - ever_ours.keys())


def _withdrawn(entry: Entry, photo: PhotoFile, place: str) -> set[str]:
    """Words that left the record too: by a write of ours, or because an older copy came back."""
    if place not in photo.records:
        return set()
    return set(entry.seen.get(f"{place}/{RECORD}", ())) - fields.listed(photo.records[place])


def _spellings(words: Iterable[str]) -> dict[str, str]:
    return {identity(word): word for word in words}
