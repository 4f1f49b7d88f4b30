"""Which keyword a word is that the owner adds: its place in the tree, and its spelling."""

from collections.abc import Sequence
from pathlib import Path

from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords import changes
from fuzzytagger.keywords.paths import Keyword, key_of, stands_for
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Status
from fuzzytagger.library.tree.tree import KeywordTree, SeveralPlaces
from fuzzytagger.library.tree.typed import Typed


class Adding:
    """The change that an `add` makes to each of some photos. It refuses a word that could be several."""

    def __init__(self, tree: KeywordTree, typed: Typed, photos: Sequence[Path]) -> None:
        self._tree, self._typed, self._leaf = tree, typed, identity(typed.path[-1])
        entries = map(tree.index.get, photos)
        self._known = [self._spellings_on(entry.keywords) if entry else {} for entry in entries]
        place, text = self._place(), typed.path[-1]
        own = [{text for text, status in known.items() if status is Status.OWNER} for known in self._known]
        # A word in lower case may only have been typed in haste, unless adding it could do nothing else.
        self._respells = any(texts - {text} for texts in own) and (not text.islower() or all(own))
        self.word = "|".join((*place[:-1], text) if self._respells else place)
        self.notes = []
        if (
            self._respells
            and place[-1] != text
            and sum(b.photos for b in tree.matching(typed)) > sum(map(bool, own))
        ):
            self.notes.append(
                f"Other photos keep the spelling “{place[-1]}”; `tagger rename` respells them all."
            )

    def __call__(self, entry: Entry) -> PhotoWords:
        words, typed = entry.keywords, self._typed
        has_its_own_place = typed.is_bare and any(len(word.path) > 1 for word in words.with_leaf(self._leaf))
        words = changes.add(words, typed.text if has_its_own_place else self.word, self._tree.vocabulary)
        return changes.respell(words, typed.text if typed.is_bare else self.word) if self._respells else words

    def _place(self) -> Keyword:
        """A word that every photo has already needs no place, since it is only confirmed or restored."""
        tree, typed = self._tree, self._typed
        try:
            place = tree.place(typed)
            is_namesake = any(map(tree.is_namesake, tree.matching(Typed(place, from_top=True))))
            is_spelled_like_ours = tree.vocabulary.label(tree.vocabulary.name(typed.text)) == typed.text
            if typed.is_bare and len(place) > 1 and is_spelled_like_ours and is_namesake:
                raise SeveralPlaces(typed, [place, typed.path])
        except SeveralPlaces:
            if not (typed.is_bare and all(self._known)):
                raise
            return typed.path
        return place

    def _spellings_on(self, photo: PhotoWords) -> dict[str, Status]:
        words = (*photo.predicted, *photo.decided)
        key = key_of(self._typed.path)
        return {
            word.text: word.status
            for word in words
            if word.leaf == self._leaf and (stands_for(word.key, key) or word.key.endswith(f"|{key}"))
        }
