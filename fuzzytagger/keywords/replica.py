"""A field, a sidecar or a host's catalogue, in the state in which we last saw it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from fuzzytagger.keywords.contents import Record, Signature
from fuzzytagger.keywords.paths import ROOT_KEY, by_leaf, leaf_of, stands_for


class _ReplicaFields(NamedTuple):
    marked: tuple[str, ...] = ()  # the last words of the paths under our root
    ours: tuple[str, ...] = ()  # keywords outside our root that are proved to be ours, and so ours to remove
    others: tuple[str, ...] = ()  # all the rest, with any duplicates
    unsynced: tuple[str, ...] = ()  # what we added or removed, and no other program has been seen to save
    dropped: tuple[str, ...] = ()  # what a stale save took out, and the next write puts back


class Replica(_ReplicaFields):
    """One keyword field. Each keyword in it is in exactly one of `marked`, `ours` and `others`, as a key."""

    @cached_property
    def leaves(self) -> frozenset[str]:
        return frozenset([*self.marked, *map(leaf_of, (*self.ours, *self.others))])

    @property
    def keys(self) -> set[str]:
        """The marked and the owner's keywords, in the form that `unsynced` has."""
        return {*map(marked_key, self.marked), *self.others}

    def holds(self, key: str) -> bool:
        """Whether it has one of the owner's keywords."""
        return any(stands_for(held, key) for held in self.others_by_leaf.get(leaf_of(key), ()))

    @cached_property
    def others_by_leaf(self) -> dict[str, list[str]]:
        return by_leaf(self.others, str)

    def is_unsynced(self, key: str) -> bool:
        return key in self.unsynced or leaf_of(key) in self.unsynced


class SeenPlace(NamedTuple):
    """The photo itself, or one of its sidecars."""

    replicas: Mapping[str, Replica] = MappingProxyType({})  # by the field's name
    record: Record | None = None
    signature: Signature = Signature()
    darktable: bool = False
    has_old_words: bool = False  # it still spells a keyword that was renamed; the replicas have the new one

    def replica(self, field: str) -> Replica:
        return self.replicas.get(field, EMPTY)

    @property
    def marked(self) -> set[str]:
        return {leaf for replica in self.replicas.values() for leaf in replica.marked}

    def holds(self, key: str) -> bool:
        return any(replica.holds(key) for replica in self.replicas.values())


EMPTY = Replica()
UNSEEN = SeenPlace()


def marked_key(leaf: str) -> str:
    return f"{ROOT_KEY}|{leaf}"


def ordered(keys: Iterable[str]) -> tuple[str, ...]:
    """A set in the form that is stored, so that equal sets compare equal."""
    return tuple(sorted(set(keys)))
