"""Corrections that only a photo's record knows: after a kill, a lost index or another library's write."""

from collections.abc import Sequence

from fuzzytagger.keywords import changes
from fuzzytagger.keywords.comparison import Comparison
from fuzzytagger.keywords.contents import FILE, Record
from fuzzytagger.keywords.lexicon import Lexicon, name_of
from fuzzytagger.keywords.paths import digest
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.plan import rejections_in
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Status, Word


def adopt(
    photo: PhotoWords, comparisons: Sequence[Comparison], lexicon: Lexicon, newer_than: int
) -> PhotoWords:
    """Take in the latest record, if we have not seen it. An older one overrules none of the owner's words."""
    # Every write reaches the sidecars, but not every one the photo, so among equals a sidecar's is the later.
    saves = [comparison.save for comparison in comparisons]
    latest = max(saves, key=lambda save: (save.record.revision if save.record else -1, save.place != FILE))
    if not (record := latest.record) or not latest.record_changed:
        return photo
    is_newer, place = record.revision > newer_than, photo.place(latest.place)

    taught = set(map(identity, record.taught))
    for word in photo.owner:
        if word.leaf in taught and not word.commanded and place.holds(word.key):
            photo = changes.give(photo, word.path, Source.COMMAND, lexicon, word.private)

    for text in record.taught if is_newer else ():
        if not photo.find(identity(text)) and not photo.holds(identity(text)):  # it went before we saw it
            photo = changes.doubt(photo, Word((text,), Status.OWNER, Source.RECORD))

    if is_newer and latest.before.record:
        withdrawn = latest.before.record.rejections - record.rejections
        gone = [word for word in photo.rejected if rejections_in([word], photo) <= withdrawn]
        photo = changes.drop(photo, [word for word in gone if word.name or not _is_respelled(word, record)])

    known = rejections_in(photo.rejected, photo)
    for text in (*record.rejected, *record.digests):
        if identity(text) in known or digest(identity(text)) in known:
            continue
        is_digest = text in record.digests
        keys = {text} if is_digest else {digest(identity(each)) for each in (text, lexicon.label(text))}
        meant = [
            w for w in (*photo.owner, *photo.unsure) if not keys.isdisjoint(map(digest, (w.key, w.leaf)))
        ]
        for word in meant:
            # A word that stands beside the record that rejects it was put back by the owner.
            if is_newer and not place.holds(word.key):
                photo = changes.reject(photo, word, Source.RECORD, lexicon)
        if not meant:
            photo = changes.inherit(photo, [_rejection(text, is_digest, photo, lexicon)])
    return photo


def _is_respelled(word: Word, record: Record) -> bool:
    """Whether a record still rejects a word, in the spelling of the first version or by its other digest."""
    return not record.rejections.isdisjoint([word.leaf, digest(word.leaf), digest(word.key)])


def _rejection(text: str, is_digest: bool, photo: PhotoWords, lexicon: Lexicon) -> Word:
    if is_digest:
        spellings = {digest(word.leaf): word.text for word in photo.predicted}
        if text not in spellings:
            return Word((text,), Status.REJECTED, Source.DIGEST)
        return Word((spellings[text],), Status.REJECTED, Source.RECORD)
    name = text if name_of(text, lexicon) in lexicon else ""
    return Word((lexicon.label(text),), Status.REJECTED, Source.RECORD, name)
