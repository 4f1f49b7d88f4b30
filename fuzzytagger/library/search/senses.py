"""What a word or a path in a query should find."""

from collections import defaultdict
from functools import cached_property

from fuzzytagger.index.query.engine import Sense
from fuzzytagger.index.schema import path_row
from fuzzytagger.keywords.paths import branches_of, key_of, leaf_of, levels_of
from fuzzytagger.keywords.spelling import fold
from fuzzytagger.library.tree.tree import KeywordTree
from fuzzytagger.library.tree.typed import Typed


class Senses:
    def __init__(self, tree: KeywordTree) -> None:
        self._tree, self._vocabulary = tree, tree.vocabulary

    def of(self, text: str) -> Sense:
        if "|" in text:
            return _joined([self.of_place(key) for key in self.places(text)])
        synonyms = (
            key for form in self._vocabulary.inflections(text) for key in self._synonyms.get(form, ())
        )
        suggested = Sense(predictions=list(self._tree.index.cache.path_rows(text)))
        return _joined([self._of_word(text, as_typed=True), suggested, *map(self._of_synonym, synonyms)])

    def places(self, path: str) -> list[str]:
        """The keys of the places that a path may mean, among the owner's keywords and our own."""
        typed = Typed.of(path)
        keys = {**self._tree.ending_in(typed.path[-1]), **self._our_places(typed.path[-1])}
        suggested = [row.partition("|")[2] for row in self._tree.index.cache.path_rows(typed.path[-1])]
        return typed.among(list(dict.fromkeys([*keys, *suggested])), loosely=True)

    def is_keyword(self, text: str) -> bool:
        """Whether it is in the vocabulary, in the owner's tree or on a photo, in either number."""
        if "|" in text:
            return bool(self.places(text))
        if self.is_ours(text) or fold(text) in self._vocabulary.below_own_levels or self._is_synonym(text):
            return True
        return self._tree.index.cache.has_keyword(*self._vocabulary.inflections(text))

    def is_ours(self, text: str) -> bool:
        return self._vocabulary.knows(text)

    def _is_synonym(self, text: str) -> bool:
        return not self._synonyms.keys().isdisjoint(self._vocabulary.inflections(text))

    def is_our_place(self, key: str) -> bool:
        return key in self._our_places(leaf_of(key))

    def of_place(self, key: str) -> Sense:
        """The owner's keywords at and below it, and our words if they stand there too."""
        word, owners = leaf_of(key), Sense((), [path_row(levels_of(key))], [key])
        if not (names := self._our_places(word).get(key)):
            return owners
        if (
            key_of(self._vocabulary.path(name := self._vocabulary.name(word))) == key
            and name in self._vocabulary
        ):
            return _joined([owners, self._of_word(word, as_typed=False)])
        return owners._replace(predictions=[*owners.predictions, *map(fold, names)])

    def _of_word(self, text: str, *, as_typed: bool) -> Sense:
        """`flower` finds the owner's `Rose` too, unless she is a person. Her name, `as_typed`, finds her."""
        vocabulary = self._vocabulary
        words = vocabulary.spellings(text)
        branches = self._tree.on_photos(words - vocabulary.inflections(text) if as_typed else words)
        shared = {fold(branch.word) for branch in branches if self._tree.is_namesake(branch)}
        meant = [b.key for b in branches if fold(b.word) in shared and not self._tree.is_namesake(b)]
        learned = {fold(name) for name in vocabulary.below(text) if name not in vocabulary}
        return Sense(words - shared, shared | learned, meant)

    def _of_synonym(self, key: str) -> Sense:
        branch = self._tree.ending_in(word := leaf_of(key)).get(key)
        is_ours = branch is not None and not self._tree.is_namesake(branch)
        return Sense((), self._vocabulary.spellings(word) if is_ours else (), [key])

    def _our_places(self, word: str) -> dict[str, list[str]]:
        """By key, the places in our own tree that end in a word, each with the names at and below it."""
        vocabulary, found = self._vocabulary, defaultdict[str, list[str]](list)
        for name in {*vocabulary.below(word), vocabulary.name(word)}:
            if name in vocabulary or name in vocabulary.decisions.parents:
                for path in branches_of(vocabulary.path(name)):
                    if fold(path[-1]) == fold(word):
                        found[key_of(path)].append(name)
        return found

    @cached_property
    def _synonyms(self) -> dict[str, list[str]]:
        """The keys of the listed words, by each of their synonyms."""
        found = defaultdict[str, list[str]](list)
        for key, synonyms in self._vocabulary.decisions.synonyms.items():
            for synonym in synonyms:
                found[fold(synonym)].append(key)
        return found


def _joined(senses: list[Sense]) -> Sense:
    if len(senses) == 1:
        return senses[0]
    return Sense(*({each for part in parts for each in part} for parts in zip(*senses, strict=True)))
