"""Keeping the owner's decisions in step with the trained model."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from fuzzytagger.keywords.decisions import Decisions, trained_key
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.library.tree.tree import KeywordTree
from fuzzytagger.library.tree.typed import Typed


def with_namesake(decisions: Decisions, word: str) -> Decisions:
    return replace(decisions, namesakes=decisions.namesakes | {identity(word): True})


def with_renaming(decisions: Decisions, versions: Iterable[str], old: str, new: str) -> Decisions:
    """Have trained models give a word under a new spelling, with no new training."""
    trained = dict(decisions.trained)
    for version in versions:
        spellings = {identity(old): old} | decisions.spellings_in(version)
        trained |= {
            trained_key(version, name): new
            for name, text in spellings.items()
            if identity(text) == identity(old)
        }
    return replace(decisions, trained=trained)


def without_renamings(decisions: Decisions, version: str) -> Decisions:
    """A model that has just been trained knows its words as they are spelled now."""
    outdated = {trained_key(version, name) for name in decisions.spellings_in(version)}
    return replace(
        decisions, trained={key: text for key, text in decisions.trained.items() if key not in outdated}
    )


def in_step(decisions: Decisions, learning: Collection[str], version: str, tree: KeywordTree) -> Decisions:
    """For a model that has just been put in use. Its predictions take the owner's places in the tree."""
    known = {*learning, *decisions.spellings_in(version)}
    parents = dict(decisions.parents)
    for name in (name for name in learning if name not in tree.vocabulary):
        places = [tree.path(branch)[:-1] for branch in tree.matching(Typed((name,))) if "|" in branch.key]
        # A branch that the owner keeps only in sidecars must not enter any image file.
        is_placed = len(places) == 1 and all(map(tree.index.find.is_public, places[0]))
        parents.pop(name, None)
        parents |= {name: ["", *places[0]]} if is_placed else {}
    return replace(
        decisions, parents=parents, namesakes={word: word in known for word in decisions.namesakes}
    )
