"""All that is known of one photo's keywords: a record for each word, and the replicas that hold them."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from fuzzytagger.keywords.paths import Keyword, by_leaf, digest, leaf_of, stands_for
from fuzzytagger.keywords.renaming import Renaming
from fuzzytagger.keywords.replica import UNSEEN, Replica, SeenPlace
from fuzzytagger.keywords.word import Source, Status, Word


class Mode(StrEnum):
    """Whether our predictions belong in the photo's files."""

    TAGGED = "tagged"  # they do
    STRIPPED = "stripped"  # something took them out along with our record; only `tagger tag` writes them back
    UNDONE = "undone"  # the owner had us take them out, and our record too
    OWNER_ONLY = "owner only"  # it was undone, and the owner has added a word since
    FOREIGN = "foreign"  # another library looks after them


class _PhotoWordsFields(NamedTuple):
    words: tuple[Word, ...] = ()
    places: Mapping[str, SeenPlace] = MappingProxyType({})
    mode: Mode = Mode.TAGGED
    sidecar_only: bool = False  # at the last write, the photo itself could not or might not be written
    revision: int = 0  # the highest of any record that we have seen in it
    renamings: tuple[Renaming, ...] = ()
    respelled: bool = False  # since the last write, a prediction has got another spelling or other parents


class PhotoWords(_PhotoWordsFields):
    """Only the functions of `changes` alter the words. `plan` derives what is still to be written."""

    def having(self, status: Status) -> list[Word]:
        return [word for word in self.words if word.status is status]

    @property
    def owner(self) -> list[Word]:
        return self.having(Status.OWNER)

    @property
    def predicted(self) -> list[Word]:
        """The best first."""
        return self.having(Status.PREDICTED)

    @property
    def rejected(self) -> list[Word]:
        return self.having(Status.REJECTED)

    @property
    def unsure(self) -> list[Word]:
        return self.having(Status.UNSURE)

    @property
    def decided(self) -> list[Word]:
        """The words whose status is the owner's doing, and not the model's."""
        return [word for word in self.words if word.source is not Source.MODEL]

    @property
    def paths(self) -> list[Keyword]:
        """Every keyword that its files may hold."""
        return [*(word.path for word in self.words), *(renaming.old for renaming in self.renamings)]

    @property
    def has_old_words(self) -> bool:
        return any(place.has_old_words for place in self.places.values())

    @property
    def undone(self) -> bool:
        return self.mode in (Mode.UNDONE, Mode.OWNER_ONLY)

    def place(self, name: str) -> SeenPlace:
        return self.places.get(name, UNSEEN)

    def replicas(self) -> Iterator[Replica]:
        return (replica for place in self.places.values() for replica in place.replicas.values())

    def holds(self, key: str) -> bool:
        """Whether any field has one of the owner's keywords."""
        return any(place.holds(key) for place in self.places.values())

    def find(self, key: str) -> Word | None:
        """The decided word that a key in a field is a copy of. A bare word means the owner's, if it can."""
        found = [word for word in self.with_leaf(leaf_of(key)) if stands_for(key, word.key)]
        found += [word for word in self._known_by_digest if word.text in (digest(key), digest(leaf_of(key)))]
        exact = [word for word in found if word.key == key]
        return next(iter(exact or [word for word in found if word.status is Status.OWNER] or found), None)

    def with_leaf(self, leaf: str) -> list[Word]:
        """The decided words whose paths end in a word."""
        return self._decided_by_leaf.get(leaf, [])

    @cached_property
    def _decided_by_leaf(self) -> dict[str, list[Word]]:
        return by_leaf(self.decided, lambda word: word.key)

    @cached_property
    def _known_by_digest(self) -> list[Word]:
        return [word for word in self.words if word.source is Source.DIGEST]
