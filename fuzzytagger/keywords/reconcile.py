"""Taking what other programs did to a photo's replicas into its words.

We often have to infer what the owner meant. Where we can't be sure, nothing lasting is done.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from fuzzytagger.keywords import changes, moving, plan, records
from fuzzytagger.keywords.comparison import Comparison
from fuzzytagger.keywords.contents import FILE, Contents
from fuzzytagger.keywords.gains import is_outside_the_file, take_gains
from fuzzytagger.keywords.lexicon import Lexicon
from fuzzytagger.keywords.losses import reject_predictions, take_loss
from fuzzytagger.keywords.paths import without_copies
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.reading import words_in
from fuzzytagger.keywords.saves import Save
from fuzzytagger.keywords.word import Source, Status, Word


def first_sight(
    contents: Contents, lexicon: Lexicon, library: str, original: PhotoWords | None = None
) -> PhotoWords:
    """The words of a file that is new to the index. Rejections and renamings follow to a copy."""
    photo = PhotoWords()
    if original:
        photo = changes.inherit(PhotoWords(renamings=original.renamings), original.rejected)
    comparisons = _compare(photo, contents, original)
    photo = _having_seen(photo, comparisons)
    found = without_copies(keyword for comparison in comparisons for _, keyword in comparison.gains)
    words = [
        Word(path, Status.OWNER, Source.FILE, private=is_outside_the_file(photo, path)) for path in found
    ]
    photo = changes.give_all(photo, words, lexicon)
    photo = records.adopt(photo, comparisons, lexicon, newer_than=-1)
    for comparison in comparisons:
        photo = reject_predictions(photo, comparison, lexicon)
    photo = changes.remember(photo, (text for each in comparisons for text in each.save.predictions))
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
    if typed := {key for comparison in comparisons for key in comparison.save.old_words_typed_again}:
        photo = moving.without_renamings(photo, typed)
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
        photo = take_gains(photo, comparison, lexicon, revision)
    photo = records.adopt(photo, comparisons, lexicon, newer_than=revision)
    if any(comparison.save.changed for comparison in comparisons):
        for word in photo.owner:
            photo = take_loss(photo, comparisons, word, lexicon)
    for comparison in comparisons:
        photo = reject_predictions(photo, comparison, lexicon)
    returned = (each.save for each in comparisons if each.save.record_changed)
    return changes.remember(photo, (text for save in returned for text in save.predictions))


def _compare(
    photo: PhotoWords,
    contents: Contents,
    original: PhotoWords | None,
    edited: bool = False,
    older: Collection[str] = (),
) -> list[Comparison]:
    words = words_in(contents, photo)
    saves = (Save.of(place, photo, contents, words) for place in dict.fromkeys([*words, *photo.places]))
    return [
        Comparison.of(replace(save, is_older=save.place in older), photo, original, edited) for save in saves
    ]


def _having_seen(photo: PhotoWords, comparisons: Sequence[Comparison]) -> PhotoWords:
    places = {each.save.place: each.seen() for each in comparisons if each.save.signature}
    revisions = [place.record.revision for place in places.values() if place.record]
    return photo._replace(places=places, revision=max([photo.revision, *revisions]))


def _mode(photo: PhotoWords, comparisons: Sequence[Comparison], library: str) -> Mode:
    """What the saves say about whether our predictions belong in the photo."""
    saves = [comparison.save for comparison in comparisons]
    found = [save.record for save in saves if save.record]
    if any(save.record_changed for save in saves):
        if library not in {record.library for record in found}:
            # Another library has written it. A correction that we still owe it takes it back.
            return photo.mode if photo.places and plan.lacks_a_correction(photo) else Mode.FOREIGN
        if any(record.predicted for record in found) or photo.mode is Mode.FOREIGN:
            return Mode.TAGGED  # a copy that we had tagged is back
    if photo.undone:
        return photo.mode
    if any(comparison.edited for comparison in comparisons):  # new pixels are tagged again
        return Mode.FOREIGN if photo.mode is Mode.FOREIGN and found else Mode.TAGGED
    stripped = {save.place for save in saves if save.lost_record and not save.marked}
    if stripped and (not found or (FILE in stripped and not photo.sidecar_only)):
        return Mode.STRIPPED
    return photo.mode
