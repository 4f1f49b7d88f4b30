"""What follows when a photo's words move: its replicas, and the renamings that its files are read with."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from fuzzytagger.keywords import plan
from fuzzytagger.keywords.contents import FILE, SUBJECT, TREE, TREES
from fuzzytagger.keywords.paths import ROOT, Keyword, key_of, leaf_of, levels_of, without_levels
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.renaming import Move, Renamer, Renaming
from fuzzytagger.keywords.replica import Replica, SeenPlace, ordered
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Word


def follow(before: PhotoWords, after: PhotoWords, moves: Sequence[Move]) -> PhotoWords:
    """`after` has the new words in place of the old ones, and is otherwise as the photo was `before`."""
    targets = {key_of(move.new) for move in moves}
    copies = [word for word in level_copies(before) if word in after.words and word.key not in targets]
    paths = [word.path for word in after.owner if word not in copies]
    new = list(_renamings(moves, paths, copies))
    renamer = Renamer(new)
    words = {word: None for word in after.words if word not in copies}
    leaves = {identity(path[-1]) for path in paths}  # a bare word like one of these is just its flat copy
    for copy in copies:
        taken = leaves | {word.key for word in (*words, *copies) if word != copy}
        for path in renamer.replacement(SUBJECT, copy.path):
            if key_of(path) not in taken:
                words[copy._replace(path=path)] = None

    earlier = [
        each._replace(new=tuple(renamer.field(SUBJECT if each.is_flat else TREE, each.new)))
        for each in before.renamings
    ]
    # Where a file is still to be written, a keyword in it means what it meant at first.
    ranked = [*new, *earlier] if before.has_old_words else [*earlier, *new]
    renamings = {(key_of(each.old), each.is_flat): each for each in ranked}
    photo = settled(after._replace(words=tuple(words), renamings=tuple(renamings.values())))
    return photo._replace(places={name: _renamed_place(place, new) for name, place in photo.places.items()})


def level_copies(photo: PhotoWords) -> list[Word]:
    """The bare words that a program has copied from the levels of a path into flat fields, such as `UK`."""
    own = set(without_levels([word.path for word in photo.owner]))
    trees = [place.replica(field) for place in photo.places.values() for field in TREES]
    return [
        word
        for word in photo.owner
        if word.path not in own and not word.commanded and not any(word.key in tree.others for tree in trees)
    ]


def is_in_place(photo: PhotoWords, word: Word) -> bool:
    """Whether the two fields that every program reads have a word, wherever we may write it."""
    places = [photo.place(name) for name in plan.written_places(photo) if name != FILE or not word.private]
    return all(
        place.replica(SUBJECT).holds(word.key)
        and (len(word.path) == 1 or word.key in place.replica(TREE).others)
        for place in places
    )


def did_not_fit_every_field(word: Word, moves: Sequence[Move]) -> bool:
    """Whether its old name had a character that parts digiKam's levels, or the words of XPKeywords."""
    return any(key_of(new) == word.key and not {"/", ";"}.isdisjoint(key_of(old)) for old, new in moves)


def words_without_a_flat_copy(photo: PhotoWords) -> set[str]:
    """The keys of renamed words that flat fields must gain, since another path still needs the old word."""
    renamer = Renamer(photo.renamings)
    return {
        key_of(new)
        for each in photo.renamings
        for new in each.new
        if identity(new[-1]) not in map(key_of, renamer.replacement(SUBJECT, each.old[-1:]))
    }


def settled(photo: PhotoWords) -> PhotoWords:
    """An old word can be used again as soon as no file has it in its old meaning."""
    return photo if photo.has_old_words else without_spent_renamings(photo)


def without_spent_renamings(photo: PhotoWords) -> PhotoWords:
    """Without those whose old word is the owner's again."""
    if not photo.renamings:
        return photo
    keys = {word.key for word in photo.owner}
    keys |= {level for key in keys for level in key.split("|") if "|" in key}
    whole = {word.key for word in photo.owner}
    kept = (
        each
        for each in photo.renamings
        if each.is_respelling or key_of(each.old) not in (keys if each.is_flat else whole)
    )
    return photo._replace(renamings=tuple(kept))


def without_renamings(photo: PhotoWords, old_keys: Collection[str]) -> PhotoWords:
    """For old words that the owner has typed again."""
    return photo._replace(renamings=tuple(r for r in photo.renamings if key_of(r.old) not in old_keys))


def _renamings(moves: Sequence[Move], paths: Sequence[Keyword], copies: Sequence[Word]) -> Iterator[Renaming]:
    """`paths` are the owner's keywords after the moves. What is still among them is not renamed."""
    keys, levels = set(map(key_of, paths)), {identity(level): level for path in paths for level in path}
    whole, flat = defaultdict[Keyword, list[Keyword]](list), defaultdict[Keyword, list[Keyword]](list)
    for old, new in moves:
        if key_of(old) == key_of(new) or key_of(old) not in keys:
            whole[old].append(new)
        if old[-1] != new[-1] and (
            identity(old[-1]) == identity(new[-1]) or leaf_of(key_of(old)) not in levels
        ):
            flat[old[-1:]].append(new[-1:])
        # The copies of the levels that have gone give way to copies of the new levels.
        arrived = [(level,) for level in new[:-1] if level not in old]
        for copy in copies:
            if copy.key in map(identity, old[:-1]) and levels.get(copy.key) != copy.text:
                is_respelled = copy.key in levels
                flat[copy.path] += [(levels[copy.key],)] if is_respelled else arrived
    for is_flat, found in (False, whole), (True, flat):
        yield from (Renaming(old, tuple(dict.fromkeys(new)), is_flat) for old, new in found.items())


def _renamed_place(place: SeenPlace, renamings: Sequence[Renaming]) -> SeenPlace:
    """The place as it will be read from now on."""
    held = [levels_of(key) for replica in place.replicas.values() for key in replica.others]
    renamer = Renamer(renamings, [*held, *((ROOT, leaf) for leaf in place.marked)])

    def renamed(field: str, keys: Iterable[str]) -> list[str]:
        return list(map(key_of, renamer.field(field, [tuple(key.split("|")) for key in keys])))

    def renamed_replica(field: str, replica: Replica) -> Replica:
        return replica._replace(
            others=tuple(sorted(renamed(field, replica.others))),
            unsynced=ordered(renamed(field, replica.unsynced)),
            dropped=ordered(renamed(TREE, replica.dropped)),
        )

    replicas = {field: renamed_replica(field, replica) for field, replica in place.replicas.items()}
    is_respelled = any(each.is_respelling and place.holds(key_of(each.old)) for each in renamings)
    has_changed = any(replica.others != place.replica(field).others for field, replica in replicas.items())
    return place._replace(replicas=replicas, has_old_words=place.has_old_words or is_respelled or has_changed)
