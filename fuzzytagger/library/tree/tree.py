"""The places in the owner's tree: those that their photos have, and those of the lists that they imported."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.branches import Branch, Branches
from fuzzytagger.index.index import Index
from fuzzytagger.keywords.paths import PEOPLE, Keyword, branches_of, key_of, leaf_of, levels_of
from fuzzytagger.keywords.spelling import fold, identity
from fuzzytagger.library.tree.typed import Typed
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

MAX_NAMED = 8  # places in one message


class SeveralPlaces(TaggerError):
    def __init__(self, typed: Typed, paths: Sequence[Keyword]) -> None:
        named = [f"“{'|'.join(path) if len(path) > 1 else f'|{path[0]}'}”" for path in sorted(paths)]
        more = f" and {len(named) - MAX_NAMED:,} more" if len(named) > MAX_NAMED else ""
        places = ", ".join(named[:MAX_NAMED]) + more
        super().__init__(f"“{typed.text}” could be any of {places}. Give the one that you mean.")


class KeywordTree:
    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self.index, self.vocabulary, self._listed = index, vocabulary, vocabulary.decisions.listed
        self._on_photos = Branches(index.cache)
        self._all_on_photos: dict[str, list[Branch]] | None = None  # by folded word, once all have been read

    def branches(self) -> dict[str, Branch]:
        """Every place, by its key. After this, no other question needs the index."""
        on_photos, self._all_on_photos = self._on_photos.all(), defaultdict(list)
        for branch in on_photos:
            self._all_on_photos[fold(branch.word)].append(branch)
        return self._with_listed(on_photos, self._listed)

    def on_photos(self, folded: Collection[str]) -> list[Branch]:
        """The places that photos have, and that end in any of these words."""
        if self._all_on_photos is None:
            return self._on_photos.ending_in(folded) if folded else []
        return [branch for word in folded for branch in self._all_on_photos.get(word, ())]

    def ending_in(self, word: str) -> dict[str, Branch]:
        """By their keys, the places that end in a word, with or without accents."""
        return self._with_listed(self.on_photos([fold(word)]), self._listed_by_word.get(fold(word), ()))

    def matching(self, typed: Typed) -> list[Branch]:
        found = self.ending_in(typed.path[-1])
        return [] if typed.is_ours else [found[key] for key in typed.among(list(found))]

    def photos(self, key: str) -> list[int]:
        return self._on_photos.photos(key)

    def spelled(self, path: Keyword) -> Keyword:
        """With the tree's spelling for each level that it has."""
        found = ((each, self.ending_in(each[-1]).get(key_of(each))) for each in branches_of(path))
        return tuple(branch.word if branch else each[-1] for each, branch in found)

    def path(self, branch: Branch) -> Keyword:
        return self.spelled(levels_of(branch.key))

    def place(self, typed: Typed) -> Keyword:
        """Where a keyword belongs: as much of its path as the tree has takes its place there."""
        for depth in range(len(typed.path), 0, -1):
            start = typed._replace(path=typed.path[:depth])
            if found := self.matching(start):
                branch = self.the_one(start, found, prefers_top=not typed.is_bare)
                return (*self.path(branch), *typed.path[depth:])
        return typed.path

    def the_one(self, typed: Typed, found: Sequence[Branch], *, prefers_top: bool = False) -> Branch:
        """Of the places that match. A bare word beside one place is a copy by a program without trees."""
        top = next((branch for branch in found if "|" not in branch.key), None)
        nested = [branch for branch in found if branch is not top]
        if top and nested:
            is_a_place = top.is_parent or top.key in self._listed
            if is_a_place and prefers_top:
                return top
            if not is_a_place and all(self.is_namesake(each) == top.is_namesake for each in nested):
                found = nested
        if len(found) > 1:
            raise SeveralPlaces(typed, [self.path(branch) for branch in found])
        return found[0]

    def is_namesake(self, branch: Branch) -> bool:
        """Whether it is only spelled like a word of ours. Without photos, only a person is known to be."""
        if (name := self.vocabulary.name(branch.word)) not in self.vocabulary:
            return False
        if branch.photos:
            return branch.is_namesake
        is_person = not PEOPLE.isdisjoint(branch.key.split("|")[:-1])
        return is_person and PEOPLE.isdisjoint(self.vocabulary.family(name))

    def has_namesake(self, word: str) -> bool:
        """Whether the owner mostly means something else by a word than we do."""
        found = self.matching(Typed((word,)))
        other, same = (sum(b.photos for b in found if self.is_namesake(b) == side) for side in (True, False))
        was_one = identity(word) in self.vocabulary.decisions.namesakes and bool(other or same)
        return other > same or (was_one and self.vocabulary.name(word) in self.vocabulary)

    def _with_listed(self, on_photos: Sequence[Branch], listed: Collection[str]) -> dict[str, Branch]:
        """A list's spelling counts for more than the photos'."""
        found = {branch.key: branch for branch in on_photos}
        for key in listed:
            word = self._listed[key]
            found[key] = found[key]._replace(word=word) if key in found else Branch(key, word)
        return found

    @cached_property
    def _listed_by_word(self) -> dict[str, list[str]]:
        found = defaultdict[str, list[str]](list)
        for key in self._listed:
            found[fold(leaf_of(key))].append(key)
        return found
