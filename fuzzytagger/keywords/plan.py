"""What is still to be written. It follows from the words and the replicas, and is never set by hand."""

from collections.abc import Iterable, Sequence

from fuzzytagger.keywords.contents import FILE, LONG_SIDECAR, SUBJECT, TREE, TREES
from fuzzytagger.keywords.paths import digest, leaf_of
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.replica import SeenPlace
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Status, Word


def is_pending(photo: PhotoWords) -> bool:
    """Whether the photo's files are behind the index."""
    if lacks_a_correction(photo):
        return True
    if photo.mode is Mode.STRIPPED:
        return bool(photo.predicted)
    return photo.mode is Mode.TAGGED and any(lacks_predictions(photo, name) for name in written_places(photo))


def lacks_a_correction(photo: PhotoWords) -> bool:
    """Whether the files have yet to follow something that the owner did: a correction, or an undo."""
    if photo.mode is Mode.FOREIGN:
        return False
    if photo.undone and holds_ours(photo):
        return True
    if stuck_words(photo):
        return True
    return photo.mode is not Mode.UNDONE and any(
        place_lacks_a_correction(photo, p) for p in written_places(photo)
    )


def stuck_words(photo: PhotoWords) -> list[Word]:
    """The erased words that still stand in a field or are spelled in a record.

    Where we may not write unasked, only those count that the owner told us to remove.
    """
    stuck = []
    for word in photo.words:
        if word.erased:
            places = photo.places if word.commanded else () if photo.undone else written_places(photo)
            if any(_spells(photo.place(name), word, photo) for name in places):
                stuck.append(word)
    return stuck


def written_places(photo: PhotoWords) -> list[str]:
    """The places that a write reaches. If the photo takes no keywords, it has a sidecar or will get one."""
    sidecars = [name for name in photo.places if name != FILE]
    return sidecars or [LONG_SIDECAR] if photo.sidecar_only else [FILE, *sidecars]


def place_lacks_a_correction(photo: PhotoWords, name: str) -> bool:
    """A word that the owner added in another program is no reason to write: it is in the file already."""
    place, record = photo.place(name), photo.place(name).record
    words = _allowed_in(name, photo.decided)
    owner = [word for word in words if word.status is Status.OWNER]
    for word in owner:
        if not (place.holds(word.key) if word.commanded else photo.holds(word.key)):
            return True
        if any(word.key in replica.dropped for replica in place.replicas.values()):
            return True
    if not record and photo.mode is not Mode.TAGGED:
        return False
    taught = set(map(identity, record.taught if record else ()))
    if not {word.leaf for word in owner if word.commanded} <= taught <= {word.leaf for word in photo.owner}:
        return True
    recorded = set(map(identity, (*record.rejected, *record.erased) if record else ()))
    made_here = [w for w in words if w.status is Status.REJECTED and w.source not in _INHERITED]
    return not rejections_in(made_here, photo) <= recorded <= rejections_in(photo.rejected, photo)


def lacks_predictions(photo: PhotoWords, name: str) -> bool:
    """Whether a place has other predictions than the index, or a record that is out of date."""
    place, record = photo.place(name), photo.place(name).record
    wanted = {word.leaf for word in _allowed_in(name, photo.predicted)}
    if wanted != set(place.replica(TREE).marked) or not wanted <= place.replica(SUBJECT).leaves:
        return True
    if wanted != set(map(identity, record.predicted if record else ())):
        return True
    recorded = set(map(identity, (*record.rejected, *record.erased) if record else ()))
    if not rejections_in(_allowed_in(name, photo.rejected), photo) <= recorded:
        return True
    tolerated = wanted | owner_levels(photo)
    return any(
        not wanted.issuperset(replica.marked)
        or not wanted.isdisjoint(replica.dropped)
        or (bool(replica.ours) if field in TREES else not tolerated.issuperset(replica.ours))
        for field, replica in place.replicas.items()
    )


def rejections_in(rejected: Iterable[Word], photo: PhotoWords) -> set[str]:
    """What stands for each of these words in our record, as an identity."""
    return {identity(word.name) if word.name else erased_digest(word, photo) for word in rejected}


def erased_digest(word: Word, photo: PhotoWords) -> str:
    """That of its last word, unless the owner still has that word in another place in the tree."""
    if word.source is Source.DIGEST:
        return word.text
    return digest(word.key if any(other.leaf == word.leaf for other in photo.owner) else word.leaf)


def owner_levels(photo: PhotoWords) -> set[str]:
    """Programs list every level of the owner's paths in flat fields, so none of them is ours to remove."""
    return {level for word in photo.owner for level in word.key.split("|")}


_INHERITED = (Source.RECORD, Source.DIGEST)


def _allowed_in(place: str, words: Sequence[Word]) -> Sequence[Word]:
    return [word for word in words if not word.private] if place == FILE else words


def holds_ours(photo: PhotoWords) -> bool:
    """Whether an undo has anything left to take out."""
    records = [place.record for place in photo.places.values() if place.record]
    if any(record.predicted or photo.mode is Mode.UNDONE for record in records):
        return True
    levels = owner_levels(photo)
    return any(replica.marked or not levels.issuperset(replica.ours) for replica in photo.replicas())


def _spells(place: SeenPlace, word: Word, photo: PhotoWords) -> bool:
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
