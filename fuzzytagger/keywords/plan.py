"""What is still to be written. It follows from the words and the replicas, and is never set by hand."""

from collections.abc import Iterable, Sequence

from fuzzytagger.keywords.contents import FILE, LONG_SIDECAR, SUBJECT, TREE, TREES, Record
from fuzzytagger.keywords.paths import digest, leaf_of
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.replica import SeenPlace
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Status, Word

_INHERITED = (Source.RECORD, Source.DIGEST)
_NO_RECORD = Record("", (), (), ())


def is_pending(photo: PhotoWords) -> bool:
    """Whether the photo's files are behind the index."""
    if lacks_a_correction(photo):
        return True
    if photo.mode is Mode.STRIPPED:
        return bool(photo.predicted)
    return photo.mode is Mode.TAGGED and any(
        _lacks_predictions(photo, name) for name in written_places(photo)
    )


def lacks_a_correction(photo: PhotoWords) -> bool:
    """Whether the files have yet to follow something that the owner did: a correction, or an undo."""
    if photo.mode is Mode.FOREIGN:
        return False
    if (photo.undone and holds_ours(photo)) or stuck_words(photo) or keeps_old_words(photo):
        return True
    places = () if photo.mode is Mode.UNDONE else written_places(photo)
    return any(place_lacks_a_correction(photo, name) for name in places)


def is_behind(photo: PhotoWords, place: str) -> bool:
    return place_lacks_a_correction(photo, place) or (
        photo.mode is Mode.TAGGED and _lacks_predictions(photo, place)
    )


def holds_ours(photo: PhotoWords) -> bool:
    """Whether an undo has anything left to take out."""
    records = [place.record for place in photo.places.values() if place.record]
    if any(record.predicted or photo.mode is Mode.UNDONE for record in records):
        return True
    return any(replica.marked or replica.ours for replica in photo.replicas())


def stuck_words(photo: PhotoWords) -> list[Word]:
    """The rejected and unsure words that still stand in a field, or are spelled in a record."""
    return [
        word
        for word in photo.words
        if word.must_leave_files
        and any(_still_holds(photo.place(name), word, photo) for name in _places_to_leave(word, photo))
    ]


def keeps_old_words(photo: PhotoWords) -> bool:
    """Whether a place that we write still spells a keyword that was renamed."""
    return photo.has_old_words and any(photo.place(name).has_old_words for name in written_places(photo))


def written_places(photo: PhotoWords) -> list[str]:
    """The places that a write reaches. If the photo takes no keywords, it has a sidecar or will get one."""
    sidecars = [name for name in photo.places if name != FILE]
    if photo.sidecar_only:
        return sidecars or [LONG_SIDECAR]
    return [FILE, *sidecars]


def place_lacks_a_correction(photo: PhotoWords, name: str) -> bool:
    """A word that the owner added in another program is no reason to write: it is in the file already."""
    place, words = photo.place(name), _allowed_in(name, photo.decided)
    if place.has_old_words:
        return True
    owner = [word for word in words if word.status is Status.OWNER]
    for word in owner:
        if not (place.holds(word.key) if word.commanded else photo.holds(word.key)):
            return True
        if any(word.key in replica.dropped for replica in place.replicas.values()):
            return True
    if not (words or place.record) or (not place.record and photo.mode is not Mode.TAGGED):
        return False
    record = place.record or _NO_RECORD
    taught = set(map(identity, record.taught))
    rejected_here = [
        word for word in words if word.status is Status.REJECTED and word.source not in _INHERITED
    ]
    lacks_a_word = any(word.commanded and word.leaf not in taught for word in owner)
    lacks_a_rejection = not rejections_in(rejected_here, photo) <= record.rejections
    has_a_withdrawn_word = not taught <= {word.leaf for word in photo.owner}
    has_a_withdrawn_rejection = not record.rejections <= rejections_in(photo.rejected, photo)
    return lacks_a_word or lacks_a_rejection or has_a_withdrawn_word or has_a_withdrawn_rejection


def rejections_in(rejected: Iterable[Word], photo: PhotoWords) -> set[str]:
    """What stands for each of these words in our record, as an identity."""
    return {identity(word.name) if word.name else erased_digest(word, photo) for word in rejected}


def erased_digest(word: Word, photo: PhotoWords) -> str:
    """That of its last word, unless the owner still has that word in another place in the tree."""
    if word.source is Source.DIGEST:
        return word.text
    return digest(word.key if any(other.leaf == word.leaf for other in photo.owner) else word.leaf)


def _lacks_predictions(photo: PhotoWords, name: str) -> bool:
    """Whether a place has other predictions than the index, or a record that is out of date."""
    place = photo.place(name)
    record, wanted = place.record or _NO_RECORD, {word.leaf for word in _allowed_in(name, photo.predicted)}
    if wanted != set(place.replica(TREE).marked) or not wanted <= place.replica(SUBJECT).leaves:
        return True
    if wanted != set(map(identity, record.predicted)) or (wanted and photo.respelled):
        return True
    if not rejections_in(_allowed_in(name, photo.rejected), photo) <= record.rejections:
        return True
    return any(
        not wanted.issuperset(replica.marked)
        or not wanted.isdisjoint(replica.dropped)
        or (bool(replica.ours) if field in TREES else not wanted.issuperset(replica.ours))
        for field, replica in place.replicas.items()
    )


def _allowed_in(place: str, words: Sequence[Word]) -> Sequence[Word]:
    return [word for word in words if not word.private] if place == FILE else words


def _places_to_leave(word: Word, photo: PhotoWords) -> Iterable[str]:
    """What the owner removed must leave even a place that we can't write, so that they hear if it stays."""
    if photo.undone and not word.commanded:
        return ()
    is_removal = word.status is Status.REJECTED and word.source not in _INHERITED
    return photo.places if is_removal else written_places(photo)


def _still_holds(place: SeenPlace, word: Word, photo: PhotoWords) -> bool:
    for replica in place.replicas.values():
        copies = (
            key for key in (*replica.marked, *replica.ours, *replica.others) if leaf_of(key) == word.leaf
        )
        if any(photo.find(key) == word for key in copies):
            return True
    if not place.record or any(other.leaf == word.leaf for other in photo.owner):
        return False
    spelled = (*place.record.predicted, *place.record.taught, *(() if word.name else place.record.rejected))
    return word.leaf in map(identity, spelled)
