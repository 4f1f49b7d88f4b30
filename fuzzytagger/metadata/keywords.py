"""Keywords as files hold them, and the change that a write makes to them."""

from dataclasses import dataclass, replace

from fuzzytagger.words import identity

# A path: ("dog",) or ("Auto tags", "animal", "dog").
Keyword = tuple[str, ...]


@dataclass(frozen=True)
class Record:
    """What we note in a photo's XMP, so that a lost index can be rebuilt from the files."""

    library: str
    predicted: tuple[str, ...]  # as spelled in the fields
    rejected: tuple[str, ...]
    taught: tuple[str, ...]  # added or confirmed by the owner


@dataclass(frozen=True)
class Field:
    """One list of keywords in one place, as it stands, duplicates included."""

    place: str
    name: str
    hierarchical: bool
    keywords: tuple[Keyword, ...]


@dataclass(frozen=True)
class Edit:
    """What a photo's fields must hold after a write."""

    ours: tuple[Keyword, ...]  # one path for each predicted word, parents too, without the root
    add: tuple[str, ...]  # the owner's words that every written field must hold
    remove: frozenset[str]  # identities of words that leave every field, unless `ours` or `add` has them
    keep: tuple[Keyword, ...]  # all the owner's keywords: a field that we create starts with them
    record: Record | None  # None removes ours; with no `ours` either, the edit is an undo
    private: frozenset[str] = frozenset()  # identities of words that only a sidecar may be given

    def public(self) -> "Edit":
        """The edit for the photo itself."""

        def public(words: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(word for word in words if identity(word) not in self.private)

        record = self.record
        if record:
            record = replace(record, rejected=public(record.rejected), taught=public(record.taught))
        keep = tuple(keyword for keyword in self.keep if identity(keyword[-1]) not in self.private)
        return replace(self, add=public(self.add), keep=keep, record=record)

    @property
    def is_undo(self) -> bool:
        return self.record is None and not self.ours

    @property
    def is_silent(self) -> bool:
        """Whether it brings nothing that is worth a new field, record or sidecar."""
        if self.record is None:
            return not self.ours
        return not (
            self.ours or self.add or self.record.predicted or self.record.rejected or self.record.taught
        )
