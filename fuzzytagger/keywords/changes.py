"""The changes that can be made to a photo's words. Nothing else alters them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse

from fuzzytagger.keywords import claims, moving
from fuzzytagger.keywords.lexicon import Lexicon, recorded_spelling
from fuzzytagger.keywords.paths import Keyword, key_of, leaf_of, levels_of, stands_for
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.renaming import Move
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Status, Word

# What the owner can ask for. Each takes a word or a path, such as `Pets|Rex`.


def add(photo: PhotoWords, text: str, lexicon: Lexicon) -> PhotoWords:
    """Make a word the owner's. One that was theirs before comes back in its place in the tree."""
    path = levels_of(text)
    known = _copies(photo.decided, path)
    owned = [word for word in known if word.status is Status.OWNER]
    earlier = owned or [word for word in known if word.status is Status.UNSURE or word.was_erased]
    for word in earlier:
        source = Source.COMMAND if word in owned and word.source is Source.COMMAND else Source.CONFIRMATION
        photo = give(photo, word.path, source, lexicon)
    if not earlier:
        photo = give(photo, path, Source.COMMAND, lexicon)
    if len(path) > 1 and key_of(path) not in {word.key for word in owned}:
        bare = [word for word in _copies(photo.owner, path) if len(word.path) == 1]
        photo = claims.owe(_move_all(photo, bare, lambda _: path), key_of(path))
    return _taken_over(moving.settled(photo), adding=True)


def respell(photo: PhotoWords, text: str) -> PhotoWords:
    """Give the owner's word the letter case that they have typed."""
    path = levels_of(text)
    misspelled = [word for word in _copies(photo.owner, path) if word.text != path[-1]]
    return _move_all(photo, misspelled, lambda word: (*word.path[:-1], path[-1]))


def rename(photo: PhotoWords, old: Sequence[Word], new: Sequence[Word], moves: Sequence[Move]) -> PhotoWords:
    """Put words in the place of others. `moves` say what each of their keywords in the files becomes."""
    targets, leaves = {key_of(move.old): key_of(move.new) for move in moves}, {word.leaf for word in new}
    by_key, words = {word.key: word for word in new}, list[Word]()
    for word in photo.words:
        if word in old:  # the new word takes its place in the owner's order
            words += filter(None, [by_key.get(targets.get(word.key, word.key))])
        elif word.source is not Source.MODEL or word.leaf not in leaves:
            words.append(word)
    photo = moving.follow(photo, photo._replace(words=tuple(dict.fromkeys([*words, *new]))), moves)
    for word in new:
        if word.status is Status.OWNER:
            photo = claims.hand_over(photo, word)
            if not moving.is_in_place(photo, word) or moving.did_not_fit_every_field(word, moves):
                photo = claims.owe(photo, word.key)
    return _taken_over(_private_again(photo, old, new))


def remove(photo: PhotoWords, text: str, lexicon: Lexicon) -> PhotoWords:
    """Reject a word, whether it is the owner's, unsure, predicted or not yet given."""
    meant = _meant([*photo.owner, *photo.unsure], text, lexicon) or _meant(photo.rejected, text, lexicon)
    for word in meant:
        photo = reject(photo, word, Source.COMMAND, lexicon)
    leaf = levels_of(text)[-1]
    if not meant and not photo.with_leaf(identity(leaf)):
        name = lexicon.name(leaf)
        spelled = lexicon.label(name) if name in lexicon else leaf
        photo = reject_prediction(photo, spelled, Source.COMMAND, lexicon)
    return _taken_over(photo)


def withdraw(photo: PhotoWords, text: str, lexicon: Lexicon) -> PhotoWords:
    """Take back an `add` or a `remove`. A word that had been the owner's before either is theirs again."""
    rejected = _meant(photo.rejected, text, lexicon) or filter(None, [photo.find(key_of(levels_of(text)))])
    concerned = [*_meant(photo.owner, text, lexicon), *(w for w in rejected if w.status is Status.REJECTED)]
    earlier = [
        Word(word.path, Status.OWNER, Source.FILE, private=word.private)
        for word in concerned
        if word.was_erased or (word.status is Status.OWNER and word.source in _ALREADY_THEIRS)
    ]
    return restore(photo, concerned, earlier)


def restore(photo: PhotoWords, current: Sequence[Word], earlier: Sequence[Word]) -> PhotoWords:
    """Put words back as they were. An added word that goes is then ours to take out of the files."""
    if moves := _moves_between(current, earlier):  # an `add` had respelled or moved them
        return rename(photo, current, earlier, moves)
    leaves = {word.leaf for word in earlier}
    kept = [
        w for w in photo.words if w not in current and not (w.source is Source.MODEL and w.leaf in leaves)
    ]
    photo = photo._replace(words=(*kept, *earlier))
    for word in current:
        if word.status is Status.OWNER and not photo.find(word.key):
            photo = claims.disown(photo, word.key)
    for word in earlier:
        if word.status is Status.OWNER:
            photo = claims.owe(claims.hand_over(photo, word), word.key)
    photo = _private_again(photo, current, earlier)
    return _taken_over(moving.settled(photo), adding=any(word.status is Status.OWNER for word in earlier))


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
    paths = {word.leaf: word.path for word in photo.predicted}
    respelled = photo.respelled or any(paths.get(word.leaf, word.path) != word.path for word in predictions)
    return photo._replace(words=(*decided, *predictions, *sorted(former)), respelled=respelled)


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

    return claims.hand_over(_put(photo, new, is_superseded), new)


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
    path = levels_of(text)
    if (exact := _copies(words, path)) or len(path) > 1:
        return exact
    return [word for word in words if word.meaning(lexicon) == lexicon.name(path[-1])]


def _copies(words: Sequence[Word], path: Keyword) -> list[Word]:
    """Those that are this keyword. A bare word is every keyword that ends in it."""
    return [word for word in words if stands_for(word.key, key_of(path))]


def _move_all(photo: PhotoWords, words: Sequence[Word], path_of: Callable[[Word], Keyword]) -> PhotoWords:
    new = [word._replace(path=path_of(word)) for word in words]
    return rename(photo, words, new, _moves_between(words, new)) if words else photo


def _moves_between(old: Sequence[Word], new: Sequence[Word]) -> list[Move]:
    return [
        Move(before.path, after.path)
        for before in old
        for after in _copies(new, before.path)
        if before.path != after.path and before.status is after.status is Status.OWNER
    ]


def _private_again(photo: PhotoWords, old: Sequence[Word], new: Sequence[Word]) -> PhotoWords:
    """If an add or a merge brought a word from a sidecar into the photo, its revert takes the word out."""
    public = {word.key for word in old if word.status is Status.OWNER and not word.private}
    for word in new:
        if word.status is Status.OWNER and word.private and word.key in public:
            photo = claims.confine_to_sidecars(photo, word)
    return photo


def _put(photo: PhotoWords, new: Word, is_superseded: Callable[[Word], bool]) -> PhotoWords:
    """The new record stands where the first one that it supersedes did, so the owner's order is kept."""
    words = [new if is_superseded(word) else word for word in photo.words]
    return photo._replace(words=tuple(dict.fromkeys([*words, new])))


def _taken_over(photo: PhotoWords, adding: bool = False) -> PhotoWords:
    """A correction takes over another library's photo. An added word needs our record, even after an undo."""
    if photo.mode is Mode.FOREIGN:
        return resume(photo)
    return photo._replace(mode=Mode.OWNER_ONLY) if adding and photo.mode is Mode.UNDONE else photo
