"""Which of the keywords in a field are ours. A word is ours only by proof, and any other is the owner's."""

from collections import Counter

from fuzzytagger.keywords import hosts
from fuzzytagger.keywords.contents import FILE, OUTSIDE_XMP, SUBJECT, TREE, TREES, XP
from fuzzytagger.keywords.paths import leaf_of
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.replica import Replica, ordered
from fuzzytagger.keywords.saves import Save
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Status

MIN_COPIED_WORDS = 3  # the owner may well type the same two words as we predicted, but hardly three


def attributed(
    save: Save, field: str, base: Replica, photo: PhotoWords, original: PhotoWords | None
) -> Replica:
    """The field's keywords, sorted into ours and the others. `original` is what a new file was made from."""
    now = save.words(field)
    unexplained = Counter(now.keys) - Counter(base.others)
    ours: set[str] = set()
    if unexplained:
        written = _written(save, base)
        proved = written | _beside_our_mark(save, field) | _copied(save, unexplained.keys() - written, photo)
        proved |= _exported(save, field, original or (photo if save.lost_record else None))
        proved |= _brought_back_by_darktable(save, field, base, photo)
        # What we wrote of a word that is private again is still ours to take out of the photo itself.
        leaving = written if save.place == FILE else set()
        owned = {
            key
            for word in photo.owner
            for key in (word.key, word.leaf)
            if not (word.private and key in leaving)
        }
        ours = (proved & unexplained.keys()) - owned
    others = Counter(now.keys) - Counter(ours)
    return Replica(ordered(now.marked), ordered(ours), tuple(sorted(others.elements())))


def _written(save: Save, base: Replica) -> set[str]:
    """We wrote it into that field, and the file still has our record."""
    return set() if save.lost_record else set(base.ours)


def _beside_our_mark(save: Save, field: str) -> set[str]:
    """It stands under our root or in our record, and this is the copy that goes with that in a flat field."""
    if field in TREES:
        return set()
    now, ours = save.words(field), save.marked | save.recorded
    if now.lists_root:
        paths = (path for words in save.fields.values() for path in words.marked.values())
        return ours | {identity(level) for path in paths for level in path}
    if field == SUBJECT or hosts.mirrors_the_subject(field, save.fields, _changed_by_a_program(save)):
        return ours
    newly_marked = save.marked - save.before.marked if save.before.marked else set()
    # Where no record lists the fields that we wrote, one that has all of our words is taken to be among them.
    names_no_fields = not save.record or save.record.is_first_version
    has_no_base = save.lost_record or not save.before.marked
    standing = {leaf for leaf in ours & save.words(SUBJECT).leaves if leaf.isascii()}
    return ours if names_no_fields and has_no_base and standing <= now.leaves else newly_marked


def _changed_by_a_program(save: Save) -> set[str]:
    """Beside a record that is new to us, the fields that it lists are no sign of another program's save."""
    return save.changed - set(save.record.fields) if save.record and save.record_changed else save.changed


def _copied(save: Save, gained: set[str], photo: PhotoWords) -> set[str]:
    """A field gained all of our three or more words at once, so another program copied them."""
    written = [save.marked, save.recorded, *(place.marked for place in photo.places.values())]
    if any(len(words) >= MIN_COPIED_WORDS and words <= gained for words in written):
        return set().union(*written, ever_predicted(photo))
    return set()


def _exported(save: Save, field: str, original: PhotoWords | None) -> set[str]:
    """It holds exactly our words for the photo that it was made from, as after an export without XMP."""
    if original is None or field in TREES:
        return set()
    held, needed = set(map(leaf_of, save.words(field).keys)), _words_needed_as_proof(save, field, original)
    predicted = Replica(ours=tuple(word.leaf for word in original.predicted))
    for source in (original.place(FILE).replica(field), *original.replicas(), predicted):
        ours = set(source.ours)
        is_exact = held <= source.leaves | {word.leaf for word in original.decided}
        if ours <= held and len(ours) >= (needed if is_exact else MIN_COPIED_WORDS):
            return ours | (ever_predicted(original) if field == XP else set())
    # It may have been exported before a later correction or undo took some of our words from the original.
    earlier = held - {word.leaf for word in original.owner}
    is_earlier_export = field == XP and needed == 1 and len(held) > 1 and earlier <= ever_predicted(original)
    return earlier if is_earlier_export else set()


def _words_needed_as_proof(save: Save, field: str, original: PhotoWords) -> int:
    """The likelier it is that the owner typed the words, the more of them must match ours."""
    was_written = field == XP or (field in OUTSIDE_XMP and bool(original.place(FILE).replica(field).ours))
    lost_xmp = save.fields.keys() <= OUTSIDE_XMP or not original.place(FILE).record
    if was_written and lost_xmp:
        return 1
    if save.lost_record:  # it may be an untagged master, on which the owner typed
        return MIN_COPIED_WORDS
    return 2


def _brought_back_by_darktable(save: Save, field: str, base: Replica, photo: PhotoWords) -> set[str]:
    """What darktable's catalogue still holds of the words that we took out, or copied from IPTC."""
    if not (save.by_darktable or (save.darktable and save.record_changed)):
        return set()
    tree = save.words(TREE)
    unsynced = base.unsynced if field == TREE else save.before.replica(TREE).unsynced
    withdrawn = {key for key in tree.keys if save.by_darktable and key in unsynced and not photo.find(key)}
    # Once our plugin has detached the copies, a plain tag beside a prediction is a confirmation.
    is_known_to_plugin = save.catalogue and save.signature is not None
    if hosts.darktable_copies_predictions(tree, save.beside_iptc) and not is_known_to_plugin:
        withdrawn |= ever_predicted(photo) | tree.marked.keys()
    return withdrawn | set(map(leaf_of, withdrawn))


def ever_predicted(photo: PhotoWords) -> set[str]:
    return {
        word.leaf
        for word in photo.words
        if word.source is Source.MODEL or (word.status is Status.REJECTED and not word.was_erased)
    }
