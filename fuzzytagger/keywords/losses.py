"""What it means when keywords leave a place."""

from collections.abc import Sequence

from fuzzytagger.keywords import changes
from fuzzytagger.keywords.comparison import Comparison, FieldChange
from fuzzytagger.keywords.contents import FILE, SUBJECT, TREES
from fuzzytagger.keywords.lexicon import Lexicon
from fuzzytagger.keywords.moving import words_without_a_flat_copy
from fuzzytagger.keywords.paths import stands_for
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.reading import has_old_words
from fuzzytagger.keywords.saves import Save
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Word


def take_loss(
    photo: PhotoWords, comparisons: Sequence[Comparison], word: Word, lexicon: Lexicon
) -> PhotoWords:
    """One of the owner's words that left a field is rejected only if the owner clearly removed it."""
    fields = [(comparison, change) for comparison in comparisons for change in comparison.edits]
    losses = [
        (comparison, change)
        for comparison, change in fields
        if change.lost(word.key)
        and not comparison.darktable_never_saw(change, word.key)
        and not _is_from_before_its_rename(photo, comparison.save, change, word)
    ]
    if not losses or any(stands_for(key, word.key) for _, change in fields for key in change.gained):
        return photo
    picked = [
        (comparison.save, change)
        for comparison, change in losses
        if not (comparison.is_wholesale(change) or comparison.save.record_changed)
    ]
    if any(_had_seen(save, change, word) for save, change in picked):
        return changes.reject(photo, word, Source.PROGRAM, lexicon)
    if picked or not all(_outlasts(photo, comparisons, word, *loss) for loss in losses):
        return changes.doubt(photo, word)
    return changes.set_private(photo, word, word.private or not photo.place(FILE).holds(word.key))


def _is_from_before_its_rename(photo: PhotoWords, save: Save, change: FieldChange, word: Word) -> bool:
    """Whether a flat field lacks a word only because one old word there stood for it and for another path."""
    is_flat = change.field not in TREES
    return is_flat and has_old_words(save.fields) and word.key in words_without_a_flat_copy(photo)


def _had_seen(save: Save, change: FieldChange, word: Word) -> bool:
    """Whether the program that took a word out knew that it was there."""
    if save.catalogue:
        return True
    if change.before.is_unsynced(word.key):
        return False
    # Another program than last time may have read the photo before the word came, and now saves a rating.
    return save.by_same_program or not (word.taught or save.changed_other_properties)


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
    if comparison.edited and not comparison.save.before.record:
        return bool(holders)  # an editor dropped it, and it had never been ours to lose
    return any(not change.before.is_unsynced(word.key) for change in holders)


def reject_predictions(photo: PhotoWords, comparison: Comparison, lexicon: Lexicon) -> PhotoWords:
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
