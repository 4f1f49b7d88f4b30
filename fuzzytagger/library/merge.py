"""Taking outside edits into a photo's entry: whose each keyword now is, and which are rejected."""

from dataclasses import replace
from functools import partial

from fuzzytagger.index.entry import Entry
from fuzzytagger.library import fields, rejections, saves
from fuzzytagger.library.edits import edits_of
from fuzzytagger.library.fields import RECORD, Holding, identities
from fuzzytagger.metadata.names import FILE
from fuzzytagger.metadata.photo import PhotoFile
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.words import identity


def merge(entry: Entry, photo: PhotoFile, vocabulary: Vocabulary) -> Entry:
    """The entry after taking in whatever the photo's fields and records say now."""
    merged = saves.merged(entry, photo, vocabulary, partial(_merge, vocabulary=vocabulary))
    # A photo is shared without its sidecar, so what the owner has kept there alone must not move into it.
    outside = {word for place in photo.places[1:] for word in fields.words_at(photo, place)}
    own = _own_words(merged, vocabulary)
    private = {*entry.private, *(outside - _own_words(entry, vocabulary))} - fields.words_at(photo, FILE)
    return replace(merged, private=sorted(private & own))


def _own_words(entry: Entry, vocabulary: Vocabulary) -> set[str]:
    """What the owner has typed, whether it still stands or has been rejected since."""
    return identities([*entry.owner_words, *(word for word in entry.rejected if word not in vocabulary)])


def _merge(entry: Entry, photo: PhotoFile, vocabulary: Vocabulary) -> Entry:
    """Every set and mapping here is by identity."""
    ours = {identity(word): word for word in entry.written} | fields.marked_words(photo)
    owner = {identity(keyword[-1]): tuple(keyword) for keyword in entry.owner}
    taught, rejected = _recorded(entry, photo, set(ours), vocabulary)
    edits = edits_of(entry, photo, set(ours))

    # A word that was removed is rejected.
    for word in edits.removed & (owner.keys() | ours.keys()):
        rejected[word] = rejections.kept_as(owner.pop(word)[-1] if word in owner else ours[word], vocabulary)
        taught.discard(word)

    # A word that was added is taught, and lifts its rejection in any spelling.
    added = edits.added - edits.removed
    welcome = set(map(vocabulary.name, added))
    rejected = {
        word: text
        for word, text in rejected.items()
        if word in edits.removed or rejections.name_of(text, vocabulary) not in welcome
    }
    taught |= added

    # The owner's words are those that they taught, and whatever stands that is neither ours nor rejected.
    kept = _plain(photo) | taught
    owner = {word: keyword for word, keyword in owner.items() if word in kept}
    owner |= {word: (ours[word],) for word in added & ours.keys()}
    for word, keyword in fields.plain_keywords(photo).items():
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


def _recorded(
    entry: Entry, photo: PhotoFile, ours: set[str], vocabulary: Vocabulary
) -> tuple[set[str], dict[str, str]]:
    """The taught and the rejected words of the entry, with those that only the photo's records know."""
    taught, rejected = identities(entry.taught), rejections.by_spelling(entry.rejected, vocabulary)
    if entry.seen == fields.snapshot(photo):
        return taught, rejected  # nothing is new, and the entry may have taken back what a record still lists
    standing = fields.plain_keywords(photo).keys()
    # Every write reaches the sidecars, but not every one the photo, so their records are the later ones.
    for place, record in reversed(list(photo.records.items())):
        if place == FILE and len(photo.records) > 1 and f"{FILE}/{RECORD}" in entry.seen:
            continue
        recorded = rejections.by_spelling(record.rejected, vocabulary)
        # A word that stands beside the record that rejects it was put back by the owner.
        back = {recorded[word] for word in recorded.keys() & ((_plain(photo, place) - ours) | taught)}
        rejected |= {word: text for word, text in recorded.items() if text not in back}
        taught |= (identities(record.taught) & standing) - rejected.keys()
    return taught, rejected


def _plain(photo: PhotoFile, place: str | None = None) -> set[str]:
    """The words outside our root, in one place or in all."""
    return {word for f in photo.fields if place in (None, f.place) for word in Holding.of(f.keywords).plain}
