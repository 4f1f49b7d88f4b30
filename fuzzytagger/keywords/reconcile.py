"""Taking what other programs did to a photo's replicas into its words.

We often have to infer what the owner meant. Where we can't be sure, nothing lasting is done.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from fuzzytagger.keywords import changes, hosts, plan, records
from fuzzytagger.keywords.comparison import Comparison, FieldChange
from fuzzytagger.keywords.contents import FILE, SUBJECT, Contents
from fuzzytagger.keywords.lexicon import Lexicon
from fuzzytagger.keywords.paths import Keyword, key_of, leaf_of, stands_for
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.reading import words_in
from fuzzytagger.keywords.replica import marked_key
from fuzzytagger.keywords.saves import Save
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Status, Word


def first_sight(
    contents: Contents, lexicon: Lexicon, library: str, original: PhotoWords | None = None
) -> PhotoWords:
    """The words of a file that is new to the index. Only rejections follow from the original of a copy."""
    photo = changes.inherit(PhotoWords(), original.rejected if original else ())
    comparisons = _compare(photo, contents, original)
    photo = _having_seen(photo, comparisons)
    for keyword in sorted((k for each in comparisons for _, k in each.gains), key=lambda k: len(k) == 1):
        word = photo.find(key_of(keyword))
        if not word or word.status is not Status.OWNER:
            photo = changes.give(photo, keyword, Source.FILE, lexicon, _is_outside_the_file(photo, keyword))
    photo = records.adopt(photo, comparisons, lexicon, newer_than=-1)
    for comparison in comparisons:
        photo = _reject_predictions(photo, comparison, lexicon)
    file, *sidecars = (comparison.save for comparison in comparisons)
    sidecar_only = any(s.record and (not file.record or s.recorded - file.recorded) for s in sidecars)
    return photo._replace(mode=_mode(photo, comparisons, library), sidecar_only=sidecar_only)


def reconcile(
    photo: PhotoWords,
    contents: Contents,
    lexicon: Lexicon,
    library: str,
    *,
    edited: bool = False,
    older: Collection[str] = (),
) -> PhotoWords:
    """The words of a photo that we have seen before.

    `edited` means that its pixels have changed. `older` are the places whose times have gone back.
    """
    comparisons = _compare(photo, contents, None, edited, older)
    mode, revision = _mode(photo, comparisons, library), photo.revision
    photo = take_in(_having_seen(photo, comparisons), comparisons, lexicon, revision)
    return photo._replace(mode=mode)


def without_places(photo: PhotoWords, places: Collection[str]) -> PhotoWords:
    """For sidecars that a move left behind, or that are another photo's now. Their words were not removed."""
    return photo._replace(places={name: seen for name, seen in photo.places.items() if name not in places})


def take_in(
    photo: PhotoWords, comparisons: Sequence[Comparison], lexicon: Lexicon, revision: int
) -> PhotoWords:
    """Make the changes that the comparisons show. `revision` is that of our record before them."""
    for comparison in comparisons:
        photo = _follow_moves(photo, comparison)
        photo = _take_picked_words(photo, comparison, lexicon)
        for change, keyword in comparison.gains:
            photo = _take_gain(photo, comparison, change, keyword, lexicon, revision)
    photo = records.adopt(photo, comparisons, lexicon, newer_than=revision)
    if any(comparison.save.changed for comparison in comparisons):
        for word in photo.owner:
            photo = _take_loss(photo, comparisons, word, lexicon)
    for comparison in comparisons:
        photo = _reject_predictions(photo, comparison, lexicon)
    return photo


def _compare(
    photo: PhotoWords,
    contents: Contents,
    original: PhotoWords | None,
    edited: bool = False,
    older: Collection[str] = (),
) -> list[Comparison]:
    words = words_in(contents, photo.paths)
    saves = (Save.of(place, photo, contents, words) for place in dict.fromkeys([*words, *photo.places]))
    return [
        Comparison.of(replace(save, is_older=save.place in older), photo, original, edited) for save in saves
    ]


def _having_seen(photo: PhotoWords, comparisons: Sequence[Comparison]) -> PhotoWords:
    places = {each.save.place: each.seen() for each in comparisons if each.save.signature}
    revisions = [place.record.revision for place in places.values() if place.record]
    return photo._replace(places=places, revision=max([photo.revision, *revisions]))


def _mode(photo: PhotoWords, comparisons: Sequence[Comparison], library: str) -> Mode:
    saves = [comparison.save for comparison in comparisons]
    found = [save.record for save in saves if save.record]
    if any(save.has_other_record for save in saves):
        if library not in {record.library for record in found}:
            return Mode.FOREIGN if not photo.places or not plan.lacks_a_correction(photo) else photo.mode
        if any(record.predicted for record in found) or photo.mode is Mode.FOREIGN:
            return Mode.TAGGED
    if photo.undone:
        return photo.mode
    if any(comparison.edited for comparison in comparisons):
        return Mode.FOREIGN if photo.mode is Mode.FOREIGN and found else Mode.TAGGED
    stripped = {save.place for save in saves if save.lost_record and not save.marked}
    if stripped and (not found or (FILE in stripped and not photo.sidecar_only)):
        return Mode.STRIPPED
    return photo.mode


def _follow_moves(photo: PhotoWords, comparison: Comparison) -> PhotoWords:
    """A word that left one place in the tree as it arrived in another has moved, and was not removed."""
    for change, keyword in comparison.gains:
        key = key_of(keyword)
        same_leaf = [word for word in photo.owner if word.leaf == leaf_of(key)]
        if key not in {word.key for word in same_leaf}:
            left = [w for w in same_leaf if w.key in change.before.others and w.key not in change.now.others]
            bare = [word for word in same_leaf if len(word.path) == 1]
            if (moved := left or bare) and not comparison.darktable_never_saw(change, key):
                photo = changes.move(photo, moved[0], keyword)
    return photo


def _take_picked_words(photo: PhotoWords, comparison: Comparison, lexicon: Lexicon) -> PhotoWords:
    """Programs offer the words under our root as the owner types. One that we never gave is their pick."""
    save = comparison.save
    if save.has_other_record or (save.catalogue and not save.signature):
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


def _take_gain(
    photo: PhotoWords,
    comparison: Comparison,
    change: FieldChange,
    keyword: Keyword,
    lexicon: Lexicon,
    revision: int,
) -> PhotoWords:
    """A keyword that arrives is the owner's, unless a save has only brought back what they had erased."""
    save, key = comparison.save, key_of(keyword)
    word = photo.find(key)
    if word and word.status is Status.OWNER:
        return changes.set_private(photo, word, False) if word.private and save.place == FILE else photo
    if word and word.source is Source.DIGEST:
        photo = changes.reject_prediction(photo, keyword[-1], Source.RECORD, lexicon)
        word = photo.find(key)
    if word and save.before.holds(word.key):
        return photo  # it has not left this place yet, and a program has copied it to another field
    if word:
        undoes_our_removal = change.before.is_unsynced(key) and not save.has_other_record
        was_erased = word.was_erased or (word.source is Source.RECORD and not word.name)
        is_backup = save.record is not None and save.has_other_record and save.record.revision <= revision
        if (undoes_our_removal and save.by_darktable) or (
            was_erased and (comparison.is_doubtful or is_backup)
        ):
            return photo
        is_from_elsewhere = was_erased and not (
            save.by_same_program or save.catalogue or save.has_other_record
        )
        if (undoes_our_removal or is_from_elsewhere) and hosts.may_come_from_a_catalogue(change.field):
            return changes.doubt(photo, word)
        keyword = word.path if len(keyword) == 1 and len(word.path) > 1 else keyword
    had_it = leaf_of(key) in map(leaf_of, change.before.others)  # under another path, or as a flat copy
    source = Source.FILE if had_it else Source.PROGRAM
    return changes.give(photo, keyword, source, lexicon, _is_outside_the_file(photo, keyword))


def _take_loss(
    photo: PhotoWords, comparisons: Sequence[Comparison], word: Word, lexicon: Lexicon
) -> PhotoWords:
    """One of the owner's words that left a field is rejected only if the owner clearly removed it."""
    fields = [(comparison, change) for comparison in comparisons for change in comparison.edits]
    losses = [
        (comparison, change)
        for comparison, change in fields
        if change.lost(word.key) and not comparison.darktable_never_saw(change, word.key)
    ]
    if not losses or any(stands_for(key, word.key) for _, change in fields for key in change.gained):
        return photo
    picked = [
        (comparison.save, change)
        for comparison, change in losses
        if not (comparison.is_wholesale(change) or comparison.save.has_other_record)
    ]
    if any(_had_seen(save, change, word) for save, change in picked):
        return changes.reject(photo, word, Source.PROGRAM, lexicon)
    if picked or not all(_outlasts(photo, comparisons, word, *loss) for loss in losses):
        return changes.doubt(photo, word)
    return changes.set_private(photo, word, word.private or not photo.place(FILE).holds(word.key))


def _had_seen(save: Save, change: FieldChange, word: Word) -> bool:
    """Whether the program that took a word out knew that it was there."""
    if save.catalogue:
        return True
    return not change.before.is_unsynced(word.key) and (save.by_same_program or not word.taught)


def _outlasts(
    photo: PhotoWords,
    comparisons: Sequence[Comparison],
    word: Word,
    comparison: Comparison,
    loss: FieldChange,
) -> bool:
    """Whether a word that went with a whole field still stands in more than copies that we made."""
    if not loss.now.leaves and comparison.changes.get(SUBJECT, loss).now.holds(word.key):
        return True  # every program keeps this field, so the other one was only dropped
    holders = [c for each in comparisons for c in each.changes.values() if c.now.holds(word.key)]
    if not comparison.save.before.record:
        return bool(holders)
    return any(not change.before.is_unsynced(word.key) for change in holders)


def _reject_predictions(photo: PhotoWords, comparison: Comparison, lexicon: Lexicon) -> PhotoWords:
    save = comparison.save
    if not (lost := comparison.rejected_predictions()):
        return photo
    if save.by_darktable:  # our plugin detaches former predictions, so only the loss of a current one counts
        spellings = {word.leaf: word.text for word in photo.predicted}
    else:
        spellings = {identity(text): text for text in (save.record.predicted if save.record else ())}
        spellings |= {word.leaf: word.text for word in photo.words if word.source is Source.MODEL}
    for leaf in sorted(lost & spellings.keys()):
        if not photo.find(leaf):
            photo = changes.reject_prediction(photo, spellings[leaf], Source.PROGRAM, lexicon)
    return photo


def _is_outside_the_file(photo: PhotoWords, keyword: Keyword) -> bool:
    """A photo is shared without its sidecar, so what the owner keeps there alone must not move into it."""
    leaf = leaf_of(key_of(keyword))
    return not any(leaf in replica.leaves for replica in photo.place(FILE).replicas.values())
