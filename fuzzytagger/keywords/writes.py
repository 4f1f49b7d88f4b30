"""The edit that brings a photo's files up to its words, and the replicas once it has been made."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fuzzytagger.keywords import hosts, moving, plan
from fuzzytagger.keywords.contents import FILE, TREE, TREES, Contents, Record
from fuzzytagger.keywords.edit import Edit
from fuzzytagger.keywords.paths import ROOT, ROOT_KEY, key_of, leaf_of
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.reading import NO_WORDS, FieldWords, has_old_words, meanings_in, words_in
from fuzzytagger.keywords.renaming import Renaming
from fuzzytagger.keywords.replica import EMPTY, Replica, SeenPlace, marked_key, ordered
from fuzzytagger.keywords.word import Source, Word


def edit_for(photo: PhotoWords, contents: Contents, library: str, fingerprint: str) -> Edit:
    """`contents` are what the photo's replicas were last reconciled with."""
    predicted = photo.predicted if photo.mode is Mode.TAGGED else []
    owner = photo.owner
    dropped = {key for replica in photo.replicas() for key in replica.dropped}
    dropped |= moving.words_without_a_flat_copy(photo) if photo.has_old_words else set()
    missing = {word for word in owner if word.key in dropped or not photo.holds(word.key)}
    ours = {leaf for replica in photo.replicas() for leaf in (*replica.marked, *map(leaf_of, replica.ours))}
    erased = {word.leaf for word in photo.words if word.must_leave_files}
    renamings = photo.renamings if photo.has_old_words else ()
    old = {leaf_of(key_of(each.old)) for each in renamings} - {word.leaf for word in predicted}
    public = {word.leaf for word in (*owner, *predicted) if not word.private}
    record = Record(
        library,
        predicted=tuple(word.text for word in sorted(predicted)),
        rejected=tuple(sorted({word.name for word in photo.rejected if word.name})),
        taught=tuple(dict.fromkeys(word.text for word in owner if word.taught)),
        digests=ordered(plan.erased_digest(word, photo) for word in photo.rejected if not word.name),
        revision=photo.revision + 1,
        photo=fingerprint,
    )
    return Edit(
        ours=tuple(sorted(word.path for word in predicted)),
        add=tuple(dict.fromkeys(word.text for word in owner if word.taught or word in missing)),
        remove=frozenset({ROOT_KEY, *ours, *erased}),
        keep=tuple(word.path for word in owner),
        record=record if _needs_a_record(photo, record, bool(missing)) else None,
        private=frozenset({word.leaf for word in photo.words if word.private} - public),
        private_paths=frozenset(word.key for word in owner if _has_a_private_path(word, photo)),
        erased=frozenset((erased | old) - {level for word in owner for level in word.key.split("|")}),
        meanings=meanings_in(contents, photo.paths),
        renamings=(*renamings, *_respellings(predicted if photo.respelled else [])),
    )


def having_written(photo: PhotoWords, contents: Contents) -> PhotoWords:
    """So that the next comparison does not take our own write for an edit in another program."""
    predicted = {word.leaf for word in photo.predicted} if photo.mode is Mode.TAGGED else set()
    was_tagged = photo.revision > 0 or any(replica.marked for replica in photo.replicas())
    photo, places = moving.without_spent_renamings(photo), {}
    for name, fields in words_in(contents, photo).items():
        before, darktable = photo.place(name), hosts.is_darktables_sidecar(name, contents)
        replicas = {}
        for field in sorted({*fields, *before.replicas}):
            old = before.replica(field)
            new = _after_our_write(old, fields.get(field, NO_WORDS), set() if field in TREES else predicted)
            changed = set(new.others) - set(old.others)
            if field in TREES:  # only there can a catalogue's save bring back what we removed
                changed |= {*old.others, *old.ours} - set(new.others)
            # A program that shows any of our predictions has read the photo after our first write.
            if field == TREE and (darktable or was_tagged):
                changed |= set(map(marked_key, set(old.marked) ^ set(new.marked)))
            if (new := new._replace(unsynced=ordered({*old.unsynced, *changed}))) != EMPTY:
                replicas[field] = new
        record, signature = contents.records.get(name), contents.signatures[name]
        places[name] = SeenPlace(replicas, record, signature, darktable, has_old_words(fields))
    revision = max([photo.revision, *(record.revision for record in contents.records.values())])
    photo = photo._replace(places=places, revision=revision, respelled=False)
    if photo.mode is not Mode.TAGGED and not contents.records:
        return photo
    return photo._replace(sidecar_only=plan.is_behind(photo, FILE))


def _respellings(predicted: Sequence[Word]) -> Iterator[Renaming]:
    """A field keeps its own letter case for a prediction, unless the owner has chosen another."""
    for word in predicted:
        yield Renaming((ROOT, *word.path), ((ROOT, *word.path),))
        yield Renaming(word.path[-1:], (word.path[-1:],), is_flat=True)


def _has_a_private_path(word: Word, photo: PhotoWords) -> bool:
    """The photo may have `Anna` where only its sidecar has `Clients|Anna`."""
    holders = {
        name
        for name, place in photo.places.items()
        if any(word.key in replica.others_by_leaf.get(word.leaf, ()) for replica in place.replicas.values())
    }
    return len(word.path) > 1 and FILE not in holders and (bool(holders) or word.source is Source.PROGRAM)


def _needs_a_record(photo: PhotoWords, record: Record, adds_a_word: bool) -> bool:
    """A photo that was stripped or undone gets no record just so that a word can be taken out of it."""
    if photo.mode is Mode.TAGGED:
        return bool(record.listed) or adds_a_word
    has_one = any(place.record for place in photo.places.values())
    is_owed = any(plan.place_lacks_a_correction(photo, name) for name in plan.written_places(photo))
    return photo.mode is not Mode.UNDONE and (has_one or is_owed)


def _after_our_write(old: Replica, now: FieldWords, predicted: set[str]) -> Replica:
    ours = (Counter(now.keys) - Counter(old.others)).keys() & {*old.ours, *predicted}
    others = Counter(now.keys) - Counter(ours)
    return Replica(ordered(now.marked), ordered(ours), tuple(sorted(others.elements())))
