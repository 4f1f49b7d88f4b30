"""What renaming a word or a branch of the tree does to one photo's words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fuzzytagger.keywords.lexicon import Lexicon, recorded_spelling
from fuzzytagger.keywords.moving import level_copies
from fuzzytagger.keywords.paths import Keyword, digest, key_of, leaf_of, stands_for
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.renaming import Move, moved
from fuzzytagger.keywords.word import Source, Status, Word

PRECEDENCE = (Status.OWNER, Status.UNSURE, Status.REJECTED)  # where two words of one photo are merged


class Replacement(NamedTuple):
    """The arguments of `changes.rename`."""

    old: tuple[Word, ...]
    new: tuple[Word, ...]
    moves: tuple[Move, ...]


class Rename(NamedTuple):
    branches: Sequence[Move]  # of the owner's keywords
    prediction: Move | None  # from the name of a word that we give, to the spelling that it has from now on
    lexicon: Lexicon  # as it is afterwards

    def on(self, photo: PhotoWords) -> Replacement:
        copies, groups = level_copies(photo), defaultdict[str, dict[Word, Word]](dict)
        for word in photo.decided:
            if word not in copies and (new := self._renamed(word)):
                groups[new.key][word] = new
        old, new_words, moves = list[Word](), list[Word](), list[Move]()
        moving = {word for group in groups.values() for word in group}
        for key, group in groups.items():
            others = (w for w in photo.decided if w not in moving and w not in old)
            group |= {w: w for w in others if _is_rival(w, key) and (w.key == key or w not in copies)}
            winner = _merged(list(group.values()))
            old += group
            moves += [
                Move(w.path, winner.path) for w in group if _may_be_in_files(w) and w.path != winner.path
            ]
            # What is no `puppy` may well be the `dog` that the photo has.
            if _may_be_in_files(winner) or winner.leaf not in {word.leaf for word in photo.predicted}:
                new_words.append(winner)
        return Replacement(tuple(old), tuple(new_words), tuple(moves))

    def _renamed(self, word: Word) -> Word | None:
        if not _may_be_in_files(word):
            return self._renamed_rejection(word)
        if not (path := moved(word.path, self.branches)) or path == word.path:
            return None
        if word.status is Status.REJECTED:
            return word._replace(path=path, name=self._recorded(path))
        # The owner has asked for this path, so it is no longer one that only another program knows of.
        is_placed = (
            len(word.path) == 1 < len(path) and word.status is Status.OWNER and word.source is Source.PROGRAM
        )
        return word._replace(path=path, source=Source.CONFIRMATION if is_placed else word.source)

    def _renamed_rejection(self, word: Word) -> Word | None:
        """A rejected prediction has no place in the tree, nor has a word known only by its digest."""
        bare = [move for move in self.branches if len(move.old) == 1]
        for old, new in [*filter(None, [self.prediction]), *bare]:
            name, leaf = key_of(old), leaf_of(key_of(new))
            is_meant = (
                word.text == digest(name) if word.source is Source.DIGEST else name in (word.key, word.name)
            )
            if is_meant and leaf != word.key and self.lexicon.name(leaf) != word.name:
                source = Source.RECORD if word.source is Source.DIGEST else word.source
                return word._replace(path=new[-1:], source=source, name=self._recorded(new[-1:]))
        return None

    def _recorded(self, path: Keyword) -> str:
        return recorded_spelling(path[0], self.lexicon) if len(path) == 1 else ""


def _may_be_in_files(word: Word) -> bool:
    """As one of the owner's keywords, now or after a stale save."""
    return word.status is not Status.REJECTED or word.was_erased


def _is_rival(word: Word, key: str) -> bool:
    if word.source is Source.DIGEST:
        return word.text in (digest(key), digest(leaf_of(key)))
    return stands_for(word.key, key)


def _merged(words: Sequence[Word]) -> Word:
    best = min(words, key=lambda word: (PRECEDENCE.index(word.status), -len(word.path), not word.taught))
    return best._replace(private=all(word.private for word in words if word.status is best.status))
