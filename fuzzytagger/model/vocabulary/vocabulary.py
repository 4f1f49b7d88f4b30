"""The vocabulary: what its files define, and then what the owner's commands decided. It needs no numpy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from fuzzytagger.keywords.decisions import Decisions
from fuzzytagger.keywords.spelling import fold, identity
from fuzzytagger.model.vocabulary.definitions import Blob, Definitions
from fuzzytagger.model.vocabulary.plurals import ENGLISH, forms
from fuzzytagger.version import __version__


class Vocabulary(Definitions):
    """A model sees the words, `ancestors` and all, as the files define them.

    Renaming, moving and merging change only how its words are given: their `family`, `lineage` and `path`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.decisions = Decisions()
        self.blocked_by_files = self.blocked
        self._namesakes: set[str] = set()  # spellings that mean a learned word of the owner's, and not ours
        self._spelled_by_files = self._labels, self._meanings
        self._known: dict[str, str] = {}
        self._families: dict[str, tuple[str, ...]] = {}
        self._paths: dict[str, tuple[str, ...]] = {}

    @classmethod
    def load(
        cls,
        own: Path | None = None,
        language: str = "en",
        languages: Path | None = None,
        decisions: Decisions | None = None,
    ) -> Vocabulary:
        """`own` is the owner's vocabulary file and `languages` their folder. Both may be absent."""
        vocabulary = cls()
        vocabulary._read_all(own, language, languages)
        vocabulary._decide(decisions or Decisions())
        return vocabulary

    @classmethod
    def flat(cls, words: Sequence[str]) -> Vocabulary:
        """A data set's words, named as they are given, with no hierarchy."""
        vocabulary = cls()
        for word in words:
            vocabulary._blobs[word] = Blob(word, None, word)
            vocabulary._labels[word] = word
            vocabulary._spell(word, word)
        return vocabulary

    @cached_property
    def version(self) -> str:
        """It changes if every photo must be judged again, and not for a decision that concerns only some."""
        from hashlib import blake2b

        files = self.blobs, self._spelled_by_files, self._endings, sorted(self.blocked_by_files)
        content = __version__, files, sorted(self._namesakes), self.decisions.revision
        return blake2b(repr(content).encode(), digest_size=8).hexdigest()

    def name(self, text: str) -> str:
        """The name of a word, however an owner or a file spells it. An unknown word is its own name."""
        if text not in self._known:
            key = identity(text)
            self._known[text] = key if key in self._namesakes else self.given_as(self._find(text) or key)
        return self._known[text]

    def knows(self, text: str) -> bool:
        """Whether a search for a text means a word of the vocabulary, whatever its accents."""
        return bool(self._meant(text))

    def labelled(self, text: str) -> str | None:
        """The name of the word whose label this is, in either number. A synonym is no label."""
        name = self.name(text)
        return name if name in self and fold(self.label(name)) in self.inflections(text) else None

    def given_as(self, name: str) -> str:
        """The word that this one was merged into, or else itself."""
        return self.decisions.merged.get(name, name)

    def family(self, name: str) -> tuple[str, ...]:
        """The words that a word stands under, from the top down and blocked ones included, and the word."""
        if name not in self._families:
            members, member = list[str](), name
            while (
                member and (member := self.given_as(member)) not in members
            ):  # two decisions can make a circle
                members.insert(0, member)
                member = self._parent(member)
            self._families[name] = tuple(members) or (name,)
        return self._families[name]

    def lineage(self, name: str) -> tuple[str, ...]:
        """The parents that are written with a word, and the word: `("animal", "dog", "poodle")`."""
        *parents, word = self.family(name)
        return (*(parent for parent in parents if parent not in self.blocked), word)

    def path(self, name: str) -> tuple[str, ...]:
        """The labels of a word's lineage, with any levels of the owner's that it was moved below."""
        if name not in self._paths:
            written, path = self.lineage(name), list[str]()
            for member in self.family(name):
                path += self._own_levels(member)
                path += [self.label(member)] if member in written else []
            self._paths[name] = tuple(name.split("|") if "|" in name else path)
        return self._paths[name]

    def inflections(self, text: str) -> set[str]:
        """A word, folded, and what it could be in the other number."""
        key = fold(text)
        return {key, *forms(key, ENGLISH), *forms(key, self._endings)}

    def below(self, text: str) -> set[str]:
        """The names of the words that a text means, and of all that stand below those or below that level."""
        due, found = [*self._meant(text), *self.below_own_levels.get(fold(text), ())], set[str]()
        while due:
            if (name := due.pop()) not in found:
                found.add(name)
                due += self._children.get(name, ())
        return found

    def spellings(self, text: str) -> frozenset[str]:
        """Every folded spelling that a search for the text should find, descendants included."""
        key, is_known = fold(text), bool(self._meant(text))
        found = {fold(spelling) for name in self.below(text) for spelling in self._spellings.get(name, ())}
        found |= set() if is_known else {key}
        plurals = {form for spelling in found for form in forms(spelling, ENGLISH)}
        inflected = found & self._folded_translations if is_known else found
        plurals |= {form for spelling in inflected for form in forms(spelling, self._endings)}
        # `glasses` looks like a plural of `glass`, but is a word of its own.
        others = found | {plural for plural in plurals if plural not in self._folded}
        return frozenset(others - (set(map(fold, self._namesakes)) - {key}))

    def _meant(self, text: str) -> set[str]:
        key, folded = fold(text), self._folded
        if identity(text) in self._namesakes:
            return set()
        variants = [*forms(key, ENGLISH), *self._folded_translations.intersection(forms(key, self._endings))]
        meant = folded.get(key) or {name for form in variants for name in folded.get(form, ())}
        return set(map(self.given_as, meant))

    def _parent(self, name: str) -> str:
        if self.decisions.parents and (placed := self.decisions.parents.get(identity(name))):
            return placed[0] if placed[0] in self else ""
        return (blob.parent or "") if (blob := self._blobs.get(name)) else ""

    def _own_levels(self, name: str) -> Sequence[str]:
        return self.decisions.parents.get(identity(name), ())[1:]

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict[str, list[str]](list)
        for name in dict.fromkeys([*self.names, *self.decisions.parents]):
            children[self.decisions.merged.get(name) or self.given_as(self._parent(name))].append(name)
        return children

    @cached_property
    def below_own_levels(self) -> dict[str, list[str]]:
        """By each level of the owner's, folded, the names of the words that were moved below it."""
        found = defaultdict[str, list[str]](list)
        for name in self.decisions.parents:
            for level in self._own_levels(name):
                found[fold(level)].append(name)
        return found

    @cached_property
    def _folded_translations(self) -> set[str]:
        return set(map(fold, self._translations))

    @cached_property
    def _folded(self) -> dict[str, set[str]]:
        folded: dict[str, set[str]] = {}
        for name, spellings in self._spellings.items():
            for spelling in spellings:
                folded.setdefault(spelling if spelling.isascii() else fold(spelling), set()).add(name)
        return folded

    def _decide(self, decisions: Decisions) -> None:
        self.decisions, self.blocked_by_files = decisions, self.blocked
        self._namesakes = {spelling for spelling, is_learned in decisions.namesakes.items() if is_learned}
        for spelling in sorted(self._namesakes):
            name = spelling if spelling in self else self._meanings.get(spelling, "")
            if name and spelling in (name, identity(self.label(name))):
                self._hide(name)
        self._spelled_by_files = dict(self._labels), dict(self._meanings)
        for name, label in decisions.labels.items():
            other = self._meanings.get(identity(label), name)
            # A label in a file must lead back to one name, and a file may since have given it to another.
            other_label = decisions.labels.get(other, self.label(other))
            is_taken = (
                other != name and other not in decisions.merged and identity(other_label) == identity(label)
            )
            if name in self and not is_taken:
                self._labels[name] = label
                self._spell(name, label)
        blocked = {name for name, is_blocked in decisions.blocked.items() if is_blocked}
        self.blocked = self.blocked.difference(decisions.blocked) | blocked

    def _hide(self, name: str) -> None:
        """The word is no longer given, and its photos count towards its parent."""
        parent = self._blobs[name].parent
        blobs = (
            blob._replace(
                name=f"({name})" if blob.name == name else blob.name,
                parent=parent if blob.parent == name else blob.parent,
                companions=tuple(word for word in blob.companions if word != name),
            )
            for blob in self._blobs.values()
        )
        self._blobs = {blob.name: blob for blob in blobs}
        self._meanings = {spelling: meant for spelling, meant in self._meanings.items() if meant != name}
        del self._labels[name], self._spellings[name]
