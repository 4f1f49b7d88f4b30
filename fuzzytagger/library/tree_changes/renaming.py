"""Working out what a rename changes: the owner's keywords and lists, our words and the trained model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.branches import UNSEEN_SHARE, Branch
from fuzzytagger.index.journal import PhotoChange
from fuzzytagger.keywords import changes
from fuzzytagger.keywords.decisions import Decisions
from fuzzytagger.keywords.paths import ROOT, Keyword, branches_of, digest, key_of, levels_of
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.rename import Rename
from fuzzytagger.keywords.renaming import Move, moved
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.library.models import Models
from fuzzytagger.library.namesakes import stands_with_its_family
from fuzzytagger.library.tree import learned, our_words
from fuzzytagger.library.tree.tree import KeywordTree
from fuzzytagger.library.tree.typed import Typed
from fuzzytagger.library.tree_changes.editing import Plan
from fuzzytagger.metadata.fields import check_path

MAX_JUDGED = 50  # photos that tell whether a learned word's new spelling means our word of that spelling


@dataclass(frozen=True)
class Renaming:
    tree: KeywordTree
    models: Models
    old: Typed
    new: Typed

    def plan(self) -> Plan:
        check_path(self.old.path)
        check_path((ROOT, *self.new.path) if self.new.is_ours and self._branches else self.new.path)
        vocabulary, name, moves = self.tree.vocabulary, self._our_word, self._moves
        if not (name or moves):
            raise TaggerError(
                f"“{self.old.text}” is no keyword; `tagger keywords --tree` shows those that there are."
            )
        decisions = our_words.following(_with_lists_moved(vocabulary.decisions, moves), vocabulary, moves)
        new = moves[0].new if moves else self.new.path
        if name in vocabulary:
            decisions = our_words.renamed(
                decisions, vocabulary, name, self.new._replace(path=self._as_typed(new))
            )
        elif name:
            decisions = self._with_learned_word(decisions, name, new)
        decisions = _with_block_moved(decisions, name or identity(self.old.path[-1]), new[-1], self.tree)
        after = self.models.vocabulary_with(decisions)
        given_as = after.path(name) if name in vocabulary else new
        photos = self._photos(Rename(moves, Move((name,), given_as[-1:]) if name else None, after))
        old, new = (
            moves[0]
            if moves
            else Move(vocabulary.path(name) if name in vocabulary else self.old.path, given_as)
        )
        if not photos and decisions == vocabulary.decisions:
            raise TaggerError(f"“{'|'.join(old)}” has that name and place already.")
        is_merged = identity(new[-1]) != name and bool(self.tree.matching(Typed(new[-1:])))
        spellings = (old[-1], new[-1]) if name and name not in vocabulary and not is_merged else ()
        is_both = name in vocabulary and bool(self._branches)
        notes = [f"This includes our predictions of “{vocabulary.label(name)}”."] if is_both else []
        return Plan("|".join(old), "|".join(new), decisions, photos, spellings, notes=notes)

    @cached_property
    def _branches(self) -> list[Branch]:
        """The places that are renamed, the chief one first. A change of letter case reaches every one."""
        found = sorted(
            self.tree.matching(self.old), key=lambda branch: ("|" not in branch.key, -branch.photos)
        )
        if found and not (self.new.is_bare and key_of(self.old.path) == key_of(self.new.path)):
            self.tree.the_one(self.old, found)
        return found

    @cached_property
    def _moves(self) -> list[Move]:
        paths = [self.tree.path(branch) for branch in self._branches] or our_words.own_levels(
            self.tree.vocabulary, self.old
        )
        if paths and self.old.is_bare and all(len(path) > 1 for path in paths):
            paths.append(paths[0][-1:])  # a deleted photo may have the bare word, and others reject it
        moves = [Move(path, self._target(path, stays=len(paths) > 1 or len(path) > 1)) for path in paths]
        if len(moves) > 1 and key_of(moves[0].new).startswith(f"{key_of(moves[-1].old)}|"):
            moves.pop()
        for old, new in moves:
            check_path(new)
            if key_of(new).startswith(f"{key_of(old)}|"):
                raise TaggerError(f"“{'|'.join(old)}” can't be moved below itself.")
        return moves

    def _target(self, old: Keyword, *, stays: bool) -> Keyword:
        """A bare new word `stays` where the old one stood, if that has a place in the tree."""
        new, word = self.new, self.new.path[-1]
        is_same_word = identity(word) == identity(old[-1])
        if new.is_bare:
            above = old[:-1] if stays or is_same_word else self.tree.place(new)[:-1]
        else:
            above = self.tree.place(new._replace(path=new.path[:-1]))
        return (*above, word) if is_same_word else self.tree.spelled((*above, word))

    def _as_typed(self, new: Keyword) -> Keyword:
        return new[-1:] if self.new.is_bare else new

    @cached_property
    def _our_word(self) -> str:
        """The name of the word that we give and that is renamed too, if there is one."""
        vocabulary, old, branches = self.tree.vocabulary, self.old, self._branches
        name = vocabulary.name(old.path[-1])
        if name not in vocabulary:
            taught = self.models.taught()
            everywhere = sum(branch.photos for branch in self.tree.matching(Typed(old.path[-1:])))
            is_most = 2 * sum(branch.photos for branch in branches) >= everywhere
            is_meant = is_most if branches else old.is_bare
            return name if is_meant and name in taught.learning | taught.stopped else ""
        is_its_path = bool(old.among([key_of(vocabulary.path(name))]))
        if not branches:
            return name if old.is_bare or is_its_path else ""
        if identity(vocabulary.label(name)) != identity(old.path[-1]) or not self._means(branches[0], name):
            return ""
        # The spelling of a word that came from the owner's list follows that.
        has_their_spelling = (
            name in vocabulary.decisions.labels and branches[0].key in vocabulary.decisions.listed
        )
        is_respelled = has_their_spelling and self.new.path[-1] != branches[0].word
        return name if (is_its_path and not old.from_top) or is_respelled else ""

    def _means(self, branch: Branch, name: str) -> bool:
        """Whether the owner's word is ours. No photo can tell that of a list's `Places|Turkey`."""
        vocabulary, path = self.tree.vocabulary, levels_of(branch.key)
        if self.tree.is_namesake(branch):
            return False
        if branch.photos or len(path) == 1:
            return True
        return stands_with_its_family(path, vocabulary) or vocabulary.name(self.new.path[-1]) == name

    def _with_learned_word(self, decisions: Decisions, name: str, new: Keyword) -> Decisions:
        versions = self.models.store.versions(self.models.untrained())
        decisions = learned.with_renaming(decisions, versions, name, new[-1])
        if self._is_namesake(new):
            decisions = learned.with_namesake(decisions, new[-1])
        elif self.tree.vocabulary.name(new[-1]) in self.tree.vocabulary:
            return decisions
        parents = dict(decisions.parents)
        was_bare = bool(self._moves) and len(self._moves[0].old) == 1
        if (parents.pop(name, None) or was_bare) and len(new) > 1:
            parents[identity(new[-1])] = ["", *new[:-1]]
        return replace(decisions, parents=parents)

    def _is_namesake(self, new: Keyword) -> bool:
        """Whether the word's photos show no trace of what we mean by its new spelling."""
        vocabulary, index = self.tree.vocabulary, self.tree.index
        if vocabulary.name(new[-1]) not in vocabulary or not self._branches:
            return False
        predictor, words = self.models.predictor(), changes.add(PhotoWords(), "|".join(new), vocabulary)
        entries = {
            entry.key: entry for entry in index.by_ids(self.tree.photos(self._branches[0].key)[:MAX_JUDGED])
        }
        keys, regions = predictor.stored([key for key, entry in entries.items() if entry.keywords.owner])
        rows = zip(keys, predictor.model.degrees(regions) if keys else (), strict=True)
        unseen = [
            key_of(new) in predictor.unseen_words(entries[k]._replace(keywords=words), row) for k, row in rows
        ]
        return sum(unseen) > UNSEEN_SHARE * len(unseen)

    def _photos(self, rename: Rename) -> list[PhotoChange]:
        tree, index = self.tree, self.tree.index
        rejected = [key_of(move.old) for move in (*rename.branches, *filter(None, [rename.prediction]))]
        ids = {id for key in rejected for id in tree.photos(key)}
        ids.update(index.find.rejecting([*rejected, *map(digest, rejected)]))
        found = []
        for entry in (entry for page in index.pages_of(sorted(ids)) for entry in index.by_ids(page)):
            old, new, moves = rename.on(entry.keywords)
            if old:
                found.append(PhotoChange(entry.id, entry.path, entry.fingerprint, old, new, moves=moves))
        return found


def _with_lists_moved(decisions: Decisions, moves: Sequence[Move]) -> Decisions:
    """Where two listed words are merged, the one that stays keeps its spelling, and gains the synonyms."""
    listed, synonyms, categories = (
        dict(decisions.listed),
        dict(decisions.synonyms),
        dict(decisions.categories),
    )
    starts = tuple(key_of(move.old) for move in moves)
    targets = {}
    for key in (key for key in decisions.listed if key.startswith(starts)):
        if new := moved((*levels_of(key)[:-1], listed[key]), moves):
            del listed[key]
            targets[key] = new, synonyms.pop(key, []), categories.pop(key, False)
    for new, own_synonyms, is_category in targets.values():
        key = key_of(new)
        if is_category and key not in listed:
            categories[key] = True
        for path in branches_of(new):
            listed.setdefault(key_of(path), path[-1])
        if own_synonyms:
            synonyms[key] = list(dict.fromkeys([*synonyms.get(key, ()), *own_synonyms]))
    return replace(decisions, listed=listed, synonyms=synonyms, categories=categories)


def _with_block_moved(decisions: Decisions, name: str, new: str, tree: KeywordTree) -> Decisions:
    """A word of the owner's stays blocked under its new spelling, unless it is merged into one of ours."""
    vocabulary = tree.vocabulary
    if name in vocabulary or name not in vocabulary.blocked or vocabulary.name(new) in vocabulary:
        return decisions
    blocked = {word: is_blocked for word, is_blocked in decisions.blocked.items() if word != name}
    return replace(decisions, blocked=blocked | {identity(new): True})
