"""The owner's decisions on the words that we give: their spelling and place, and which are blocked."""

from collections.abc import Sequence
from dataclasses import replace

from fuzzytagger.errors import TaggerError
from fuzzytagger.keywords.decisions import Decisions
from fuzzytagger.keywords.paths import Keyword, branches_of, key_of
from fuzzytagger.keywords.renaming import Move, moved
from fuzzytagger.library.tree.typed import Typed
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary


def renamed(decisions: Decisions, vocabulary: Vocabulary, name: str, new: Typed) -> Decisions:
    """A word of the vocabulary is merged into another that has the new name, or else respelled and moved."""
    label, other = vocabulary.label(name), vocabulary.labelled(new.path[-1])
    if other and other != name:
        if name in vocabulary.family(other):
            raise TaggerError(
                f"“{label}” can't be merged into “{vocabulary.label(other)}”, which is a kind of it."
            )
        merged = {word: other if into == name else into for word, into in decisions.merged.items()}
        return replace(decisions, merged=merged | {name: other})
    if new.path[-1] != label:
        decisions = replace(decisions, labels=decisions.labels | {name: new.path[-1]})
    if new.is_bare or new.path[:-1] == vocabulary.path(name)[:-1]:
        return decisions
    parent, *levels = _as_parents(new.path[:-1], vocabulary)
    if parent and name in vocabulary.family(parent):
        raise TaggerError(f"“{label}” can't be moved below itself.")
    return replace(decisions, parents=decisions.parents | {name: [parent, *levels]})


def following(decisions: Decisions, vocabulary: Vocabulary, moves: Sequence[Move]) -> Decisions:
    """Our words that stand in the owner's branches move with those."""
    parents = dict(decisions.parents)
    for name, (parent, *levels) in decisions.parents.items():
        above = vocabulary.path(name)[:-1]
        if levels and (new := moved(above, moves)) and new != above:
            parents[name] = _as_parents(new, vocabulary) if parent else ["", *new]
    return replace(decisions, parents=parents)


def own_levels(vocabulary: Vocabulary, typed: Typed) -> list[Keyword]:
    """The owner's branches that match, among those in which only our words stand."""
    found = {
        key_of(path): path
        for name, (parent, *_) in vocabulary.decisions.parents.items()
        for path in branches_of(vocabulary.path(name)[:-1])[len(vocabulary.path(parent)) if parent else 0 :]
    }
    return [found[key] for key in typed.among(list(found))]


def with_block(decisions: Decisions, vocabulary: Vocabulary, name: str, is_blocked: bool) -> Decisions:
    """Only what differs from the vocabulary's files is kept, so that a later line there still counts."""
    blocked = {word: value for word, value in decisions.blocked.items() if word != name}
    is_as_in_files = is_blocked == (name in vocabulary.blocked_by_files)
    return replace(decisions, blocked=blocked if is_as_in_files else blocked | {name: is_blocked})


def _as_parents(path: Keyword, vocabulary: Vocabulary) -> list[str]:
    """The name of the lowest word of ours that a path goes through, or "", and then the owner's levels."""
    for depth in range(len(path), 0, -1):
        name = vocabulary.name(path[depth - 1])
        if name in vocabulary and Typed(path[:depth]).among([key_of(vocabulary.path(name))]):
            return [name, *path[depth:]]
    return ["", *path]
