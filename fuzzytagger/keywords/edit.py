"""The change that a write makes to a photo's fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from fuzzytagger.keywords.contents import Record
from fuzzytagger.keywords.paths import Keyword, digest, key_of
from fuzzytagger.keywords.renaming import Renaming
from fuzzytagger.keywords.spelling import identity


@dataclass(frozen=True)
class Edit:
    """What a photo's fields must hold after a write."""

    ours: tuple[Keyword, ...]  # one path for each predicted word, parents too, without the root
    add: tuple[str, ...]  # the owner's words that every written field must hold
    remove: frozenset[
        str
    ]  # identities of the last words of keywords that leave, unless `ours` or `keep` has them
    keep: tuple[Keyword, ...]  # all the owner's keywords: a field that we create starts with them
    record: Record | None  # None removes ours; with no `ours` either, the edit is an undo
    private: frozenset[str] = frozenset()  # identities of words that only a sidecar may be given
    private_paths: frozenset[str] = frozenset()  # keys of keywords of which the photo gets only the last word
    erased: frozenset[str] = frozenset()  # those of `remove` that must also leave what we keep for an undo
    meanings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the words behind damaged copies
    renamings: tuple[Renaming, ...] = ()  # they are applied first

    def public(self) -> "Edit":
        """The edit for the photo itself."""
        if not (self.private or self.private_paths):
            return self
        hidden = self.private | set(map(digest, self.private))

        def words(texts: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(text for text in texts if identity(text) not in hidden)

        def keywords(paths: tuple[Keyword, ...]) -> tuple[Keyword, ...]:
            shown = (path for path in paths if identity(path[-1]) not in hidden)
            return tuple(path[-1:] if key_of(path) in self.private_paths else path for path in shown)

        record = self.record and self.record._replace(
            predicted=words(self.record.predicted),
            rejected=words(self.record.rejected),
            taught=words(self.record.taught),
            digests=words(self.record.digests),
        )
        return replace(
            self, ours=keywords(self.ours), add=words(self.add), keep=keywords(self.keep), record=record
        )

    @property
    def is_undo(self) -> bool:
        return self.record is None and not self.ours

    @property
    def is_silent(self) -> bool:
        """Whether it brings nothing that is worth a new field, record or sidecar."""
        return not self.ours and (self.record is None or not (self.add or self.record.listed))
