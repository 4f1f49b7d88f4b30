"""What it means when keywords arrive in a place."""

from fuzzytagger.keywords import changes, hosts
from fuzzytagger.keywords.comparison import Comparison, FieldChange
from fuzzytagger.keywords.contents import FILE
from fuzzytagger.keywords.lexicon import Lexicon
from fuzzytagger.keywords.paths import Keyword, key_of, leaf_of
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.replica import marked_key
from fuzzytagger.keywords.word import Source, Status, Word


def take_gains(photo: PhotoWords, comparison: Comparison, lexicon: Lexicon, revision: int) -> PhotoWords:
    """`revision` is that of our record before the save."""
    photo = _take_picked_words(_follow_moves(photo, comparison), comparison, lexicon)
    new = []
    for change, keyword in comparison.gains:
        if photo.find(key_of(keyword)):
            photo = _take_known_word(photo, comparison, change, keyword, lexicon, revision)
        else:
            new.append(_as_owners(photo, change, keyword))
    return changes.give_all(photo, new, lexicon)


def _as_owners(photo: PhotoWords, change: FieldChange, keyword: Keyword) -> Word:
    had_it = leaf_of(key_of(keyword)) in change.before.others_by_leaf  # under another path, or as a flat copy
    source = Source.FILE if had_it else Source.PROGRAM
    return Word(keyword, Status.OWNER, source, private=is_outside_the_file(photo, keyword))


def is_outside_the_file(photo: PhotoWords, keyword: Keyword) -> bool:
    """A photo is shared without its sidecar, so what the owner keeps there alone must not move into it."""
    leaf = leaf_of(key_of(keyword))
    return not any(leaf in replica.leaves for replica in photo.place(FILE).replicas.values())


def _follow_moves(photo: PhotoWords, comparison: Comparison) -> PhotoWords:
    """A word that left one place in the tree as it arrived in another has moved, and was not removed."""
    for change, keyword in comparison.gains:
        key = key_of(keyword)
        same_leaf = [word for word in photo.with_leaf(leaf_of(key)) if word.status is Status.OWNER]
        if key not in {word.key for word in same_leaf}:
            left = [w for w in same_leaf if w.key in change.before.others and w.key not in change.now.others]
            bare = [word for word in same_leaf if len(word.path) == 1]
            if (moved := left or bare) and not comparison.darktable_never_saw(change, key):
                photo = changes.move(photo, moved[0], keyword)
    return photo


def _take_picked_words(photo: PhotoWords, comparison: Comparison, lexicon: Lexicon) -> PhotoWords:
    """Programs offer the words under our root as the owner types. One that we never gave is their pick."""
    save = comparison.save
    if save.record_changed or (save.catalogue and not save.signature):
        return photo
    for change in comparison.edits:
        for leaf in sorted(set(change.now.marked) - set(change.before.marked) - save.recorded):
            text = save.words(change.field).marked[leaf][-1]
            known = [w for w in photo.words if w.leaf == leaf or w.meaning(lexicon) == lexicon.name(text)]
            if not (known or photo.find(leaf) or marked_key(leaf) in change.before.unsynced):
                private = save.place != FILE and leaf not in photo.place(FILE).marked
                photo = changes.give(photo, (text,), Source.PROGRAM, lexicon, private)
            elif save.catalogue and any(w.status is Status.REJECTED and not w.was_erased for w in known):
                photo = changes.withdraw(photo, text, lexicon)  # the owner pressed Ctrl+Z
    return photo


def _take_known_word(
    photo: PhotoWords,
    comparison: Comparison,
    change: FieldChange,
    keyword: Keyword,
    lexicon: Lexicon,
    revision: int,
) -> PhotoWords:
    """A known word that arrives is the owner's, unless a save has only brought back what they had erased."""
    save, key = comparison.save, key_of(keyword)
    word = photo.find(key)
    if word and word.status is Status.OWNER:
        return changes.set_private(photo, word, False) if word.private and save.place == FILE else photo
    if word and word.source is Source.DIGEST:
        photo = changes.reject_prediction(photo, keyword[-1], Source.RECORD, lexicon)
        word = photo.find(key)
    if word and _is_stale_return(word, comparison, change, revision):
        return photo
    if word and _may_be_stale_return(word, comparison, change):
        return changes.doubt(photo, word)
    if word and len(keyword) == 1:
        keyword = (*word.path[:-1], *keyword)  # it comes back in its old place in the tree
    return changes.give_all(photo, [_as_owners(photo, change, keyword)], lexicon)


def _is_stale_return(word: Word, comparison: Comparison, change: FieldChange, revision: int) -> bool:
    """Whether the owner certainly did not type a word again: a backup came back, say."""
    save = comparison.save
    if save.before.holds(word.key):
        return True  # it had not left this place yet, and a program has copied it to another field
    if save.by_darktable and change.before.is_unsynced(word.key):
        return True
    is_backup = save.record is not None and save.record_changed and save.record.revision <= revision
    return _was_erased(word) and (comparison.is_doubtful or is_backup)


def _may_be_stale_return(word: Word, comparison: Comparison, change: FieldChange) -> bool:
    """Whether a catalogue that never saw a word erased may have written it back, as it saved a rating, say.

    If the word is all that is new in a save, it was the reason for that save.
    """
    save = comparison.save
    if not _was_erased(word) or save.catalogue or not hosts.may_come_from_a_catalogue(change.field):
        return False
    never_saw_it_go = change.before.is_unsynced(word.key) or not save.by_same_program
    has_other_edits = len(comparison.gains) > 1 or bool(change.before.leaves - change.now.leaves)
    return never_saw_it_go and not save.record_changed and (save.changed_other_properties or has_other_edits)


def _was_erased(word: Word) -> bool:
    """Our record does not say whose a rejected word was. One outside the vocabulary was the owner's."""
    return word.was_erased or (word.source is Source.RECORD and not word.name)
