"""What a change to a word means for the replicas: whose their copies of it are, and which lack it."""

from collections.abc import Callable, Collection

from fuzzytagger.keywords.contents import FILE, TREE
from fuzzytagger.keywords.paths import leaf_of
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.replica import EMPTY, Replica, ordered
from fuzzytagger.keywords.word import Word


def hand_over(photo: PhotoWords, word: Word) -> PhotoWords:
    """What we wrote of a word is now the owner's, though no program has saved it as theirs yet."""

    def handed_over(replica: Replica) -> Replica:
        ours = [key for key in replica.ours if key in (word.key, word.leaf)]
        if not ours:
            return replica
        return replica._replace(
            ours=ordered(set(replica.ours).difference(ours)),
            others=tuple(sorted([*replica.others, *ours])),
            unsynced=ordered([*replica.unsynced, *ours]),
        )

    return _with_replicas(photo, handed_over)


def owe(photo: PhotoWords, key: str) -> PhotoWords:
    """Have a word put back into each field that lacks it, even if it never left some other field."""

    def owed(replica: Replica) -> Replica:
        is_held = key in replica.others or (replica.holds(key) and not any("|" in k for k in replica.others))
        return replica if is_held else replica._replace(dropped=ordered([*replica.dropped, key]))

    if "|" in key:  # only a hierarchical field can hold a path
        places = {
            name: place._replace(replicas={TREE: EMPTY, **place.replicas})
            for name, place in photo.places.items()
        }
        photo = photo._replace(places=places)
    return _with_replicas(photo, owed)


def disown(photo: PhotoWords, key: str) -> PhotoWords:
    """The copies of a word are now ours to remove."""
    copies = {key} if photo.find(leaf_of(key)) else {key, leaf_of(key)}
    return _with_replicas(photo, lambda replica: _disowned(replica, copies))


def confine_to_sidecars(photo: PhotoWords, word: Word) -> PhotoWords:
    """A word is private again, so its copies in the photo itself are ours to remove."""
    if FILE not in photo.places:
        return photo
    public = {key for other in photo.owner if not other.private for key in (other.key, other.leaf)}
    file, copies = photo.place(FILE), {word.key, word.leaf} - public
    replicas = {field: _disowned(replica, copies) for field, replica in file.replicas.items()}
    return photo._replace(places={**photo.places, FILE: file._replace(replicas=replicas)})


def _disowned(replica: Replica, copies: Collection[str]) -> Replica:
    return replica._replace(
        ours=ordered([*replica.ours, *(held for held in replica.others if held in copies)]),
        others=tuple(held for held in replica.others if held not in copies),
    )


def _with_replicas(photo: PhotoWords, change: Callable[[Replica], Replica]) -> PhotoWords:
    places = {
        name: place._replace(replicas={field: change(replica) for field, replica in place.replicas.items()})
        for name, place in photo.places.items()
    }
    return photo._replace(places=places)
