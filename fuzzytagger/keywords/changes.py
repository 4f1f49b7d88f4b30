"""The changes that can be made to a photo's words. Nothing else alters them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse

from fuzzytagger.keywords.lexicon import Lexicon, recorded_spelling
from fuzzytagger.keywords.paths import Keyword, key_of, leaf_of
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.replica import Replica, ordered
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Status, Word

# What the owner can ask for. Each takes a word as they typed it.


def add(photo: PhotoWords, text: str, lexicon: Lexicon) -> PhotoWords:
    """Make a word the owner's. One that was theirs before comes back in its place in the tree."""
    known = [word for word in photo.decided if word.leaf == identity(text)]
    owned = [word for word in known if word.status is Status.OWNER]
    earlier = owned or [word for word in known if word.status is Status.UNSURE or word.was_erased]
    for word in earlier:
        source = Source.COMMAND if word in owned and word.source is Source.COMMAND else Source.CONFIRMATION
        photo = give(photo, word.path, source, lexicon)
    if not earlier:
        photo = give(photo, (text,), Source.COMMAND, lexicon)
    return _taken_over(photo, adding=True)


def remove(photo: PhotoWords, text: str, lexicon: Lexicon) -> PhotoWords:
    """Reject a word, whether it is the owner's, unsure, predicted or not yet given."""
    meant = _meant([*photo.owner, *photo.unsure], text, lexicon) or _meant(photo.rejected, text, lexicon)
    for word in meant:
        photo = reject(photo, word, Source.COMMAND, lexicon)
    if not meant:
        name = lexicon.name(text)
        spelled = lexicon.label(name) if name in lexicon else text
        photo = reject_prediction(photo, spelled, Source.COMMAND, lexicon)
    return _taken_over(photo)


def withdraw(photo: PhotoWords, text: str, lexicon: Lexicon) -> PhotoWords:
    """Take back an `add` or a `remove`. A word that had been the owner's before either is theirs again."""
    rejected = _meant(photo.rejected, text, lexicon) or filter(None, [photo.find(identity(text))])
    concerned = [*_meant(photo.owner, text, lexicon), *(w for w in rejected if w.status is Status.REJECTED)]
    earlier = [
        Word(word.path, Status.OWNER, Source.FILE, private=word.private)
        for word in concerned
        if word.was_erased or (word.status is Status.OWNER and word.source in _ALREADY_THEIRS)
    ]
    return restore(photo, concerned, earlier)


def restore(photo: PhotoWords, current: Sequence[Word], earlier: Sequence[Word]) -> PhotoWords:
    """Put words back as they were. An added word that goes is then ours to take out of the files."""
    leaves = {word.leaf for word in earlier}
    kept = [
        w for w in photo.words if w not in current and not (w.source is Source.MODEL and w.leaf in leaves)
    ]
    photo = photo._replace(words=(*kept, *earlier))
    for word in current:
        if word.status is Status.OWNER and not photo.find(word.key):
            photo = _disown(photo, word.key)
    for word in earlier:
        if word.status is Status.OWNER:
            photo = _owe(_hand_over(photo, word), word.key)
    return _taken_over(photo, adding=any(word.status is Status.OWNER for word in earlier))


def undo(photo: PhotoWords) -> PhotoWords:
    """Rejections stay in the index, and hold again when the photo is next tagged."""
    return predict(photo, [])._replace(mode=Mode.UNDONE)


def resume(photo: PhotoWords) -> PhotoWords:
    """`tagger tag` takes up a photo that was undone or stripped, and takes over another library's."""
    return photo._replace(mode=Mode.TAGGED)


# The steps that those, the model and `reconcile` are made of.


def predict(photo: PhotoWords, predictions: Sequence[Word]) -> PhotoWords:
    """Replace the predictions. The caller has left out the words that the owner has decided."""
    decided = photo.decided
    taken = {word.leaf for word in (*decided, *predictions)}
    former = [
        Word(word.path[-1:], Status.FORMER, Source.MODEL)
        for word in photo.words
        if word.source is Source.MODEL and word.leaf not in taken
    ]
    return photo._replace(words=(*decided, *predictions, *sorted(former)))


def remember(photo: PhotoWords, texts: Iterable[str]) -> PhotoWords:
    """Note predictions that stand in a file, though this index may never have made them."""
    known = {word.leaf for word in photo.words}
    new = {identity(text): Word((text,), Status.FORMER, Source.MODEL) for text in texts}
    former = [word for leaf, word in new.items() if leaf not in known and not photo.find(leaf)]
    return photo._replace(words=(*photo.words, *sorted(former))) if former else photo


def give(
    photo: PhotoWords, path: Keyword, source: Source, lexicon: Lexicon, private: bool = False
) -> PhotoWords:
    """Make a keyword the owner's, in place of any prediction or rejection of it in any spelling."""
    new = Word(path, Status.OWNER, source, private=private)
    meaning, same = new.meaning(lexicon), photo.find(new.key)

    def is_superseded(word: Word) -> bool:
        if word == same:
            return True
        if word.status is Status.REJECTED and len(word.path) > 1:
            return False  # the same word in another place in the tree
        overruled = word.source is Source.MODEL or word.status is Status.REJECTED
        return overruled and (word.leaf == new.leaf or word.meaning(lexicon) == meaning)

    return _hand_over(_put(photo, new, is_superseded), new)


def give_all(photo: PhotoWords, new: Sequence[Word], lexicon: Lexicon) -> PhotoWords:
    """`give` for many words. Most of them touch no other record, and are added in one step."""
    ours = (leaf_of(key) for replica in photo.replicas() for key in replica.ours)
    meanings = (word.meaning(lexicon) for word in photo.words if word.status is not Status.OWNER)
    touched = {*ours, *meanings, *(word.leaf for word in photo.words)}
    is_plain = {w: not (photo.find(w.key) or touched & {w.leaf, w.meaning(lexicon)}) for w in new}
    photo = photo._replace(words=(*photo.words, *filter(is_plain.get, new)))
    for word in filterfalse(is_plain.get, new):
        photo = give(photo, word.path, word.source, lexicon, word.private)
    return photo


def reject(photo: PhotoWords, word: Word, source: Source, lexicon: Lexicon) -> PhotoWords:
    """Reject one of the decided words. Our record spells only a bare word: `People|Rose` is no flower."""
    if word.status is Status.REJECTED:
        return _put(photo, word._replace(source=source), word.__eq__)
    name = recorded_spelling(word.text, lexicon) if len(word.path) == 1 else ""
    return _put(photo, Word(word.path, Status.REJECTED, source, name, 0.0, word.private, True), word.__eq__)


def reject_prediction(photo: PhotoWords, text: str, source: Source, lexicon: Lexicon) -> PhotoWords:
    """Reject a word that is not the owner's."""
    new = Word((text,), Status.REJECTED, source, recorded_spelling(text, lexicon))
    meaning, same = new.meaning(lexicon), photo.find(new.key)
    ours = [w for w in photo.words if w.source is Source.MODEL and w.meaning(lexicon) == meaning]
    new = new._replace(private=any(word.private for word in ours))
    return _put(photo, new, lambda word: word in ours or word == same)


def inherit(photo: PhotoWords, rejections: Iterable[Word]) -> PhotoWords:
    """Take rejections over from a record, or from the original of a copy."""
    new = [
        word if word.source is Source.DIGEST else word._replace(source=Source.RECORD) for word in rejections
    ]
    leaves = {word.leaf for word in new}
    kept = [word for word in photo.words if not (word.source is Source.MODEL and word.leaf in leaves)]
    return photo._replace(words=(*kept, *new))


def take_orphans(photo: PhotoWords, orphans: Iterable[Word]) -> PhotoWords:
    """Keep the words of a copy that this file may have been: its rejections hold, and the rest are unsure."""
    for word in orphans:
        if not photo.find(word.key):
            photo = inherit(photo, [word]) if word.status is Status.REJECTED else doubt(photo, word)
    return photo


def drop(photo: PhotoWords, rejections: Sequence[Word]) -> PhotoWords:
    """Forget rejections that another library has withdrawn."""
    return photo._replace(words=tuple(word for word in photo.words if word not in rejections))


def doubt(photo: PhotoWords, word: Word) -> PhotoWords:
    """Keep a word in the index alone, until the owner restores or drops it."""
    return _put(
        photo,
        Word(word.path, Status.UNSURE, Source.PROGRAM, private=word.private, was_erased=word.was_erased),
        word.__eq__,
    )


def move(photo: PhotoWords, word: Word, path: Keyword) -> PhotoWords:
    """The owner has given one of their words another place in the tree, or another spelling."""
    return _put(photo, word._replace(path=path), lambda other: other == word or other.key == key_of(path))


def set_private(photo: PhotoWords, word: Word, private: bool) -> PhotoWords:
    return _put(photo, word._replace(private=private), word.__eq__)


_ALREADY_THEIRS = (Source.FILE, Source.CONFIRMATION)


def _meant(words: Sequence[Word], text: str, lexicon: Lexicon) -> list[Word]:
    """The words that a typed text stands for: that very spelling, or else its other ones."""
    exact = [word for word in words if word.leaf == identity(text)]
    return exact or [word for word in words if word.meaning(lexicon) == lexicon.name(text)]


def _put(photo: PhotoWords, new: Word, is_superseded: Callable[[Word], bool]) -> PhotoWords:
    """The new record stands where the first one that it supersedes did, so the owner's order is kept."""
    words = [new if is_superseded(word) else word for word in photo.words]
    return photo._replace(words=tuple(dict.fromkeys([*words, new])))


def _taken_over(photo: PhotoWords, adding: bool = False) -> PhotoWords:
    """A correction takes over another library's photo. An added word needs our record, even after an undo."""
    if photo.mode is Mode.FOREIGN:
        return resume(photo)
    return photo._replace(mode=Mode.OWNER_ONLY) if adding and photo.mode is Mode.UNDONE else photo


def _hand_over(photo: PhotoWords, word: Word) -> PhotoWords:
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


def _owe(photo: PhotoWords, key: str) -> PhotoWords:
    """Have a word put back into each field that lacks it, even if it never left some other field."""

    def owed(replica: Replica) -> Replica:
        is_held = key in replica.others or (replica.holds(key) and not any("|" in k for k in replica.others))
        return replica if is_held else replica._replace(dropped=ordered([*replica.dropped, key]))

    return _with_replicas(photo, owed)


def _disown(photo: PhotoWords, key: str) -> PhotoWords:
    """The copies of a word are now ours to remove."""
    copies = {key} if photo.find(leaf_of(key)) else {key, leaf_of(key)}

    def disowned(replica: Replica) -> Replica:
        return replica._replace(
            ours=ordered([*replica.ours, *copies.intersection(replica.others)]),
            others=tuple(held for held in replica.others if held not in copies),
        )

    return _with_replicas(photo, disowned)


def _with_replicas(photo: PhotoWords, change: Callable[[Replica], Replica]) -> PhotoWords:
    places = {
        name: place._replace(replicas={field: change(replica) for field, replica in place.replicas.items()})
        for name, place in photo.places.items()
    }
    return photo._replace(places=places)
