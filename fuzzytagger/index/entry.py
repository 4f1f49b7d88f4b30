"""What the index knows of one photo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

State = Literal["present", "offline", "deleted"]


def vector_key(fingerprint: str, orientation: int) -> str:
    """What region vectors are stored under. Turning a photo changes them, but not its identity."""
    return f"{fingerprint}{orientation}"


@dataclass(frozen=True)
class Entry:
    """One TinyDB document. Predicted words are vocabulary names; all others are spelled as in the file."""

    path: str
    id: int = 0  # 0 until it is stored
    state: State = "present"
    stamp: str = ""  # sizes and times of the photo and its sidecars when they were last read
    fingerprint: str = ""  # empty if the file has never been readable
    orientation: int = 1
    taken: str = ""  # 2023-06-14T09:30:00; the modification time if the photo has no date
    error: str = ""  # why it could not be read or, if pending, written

    owner: Sequence[Sequence[str]] = ()  # the owner's keywords, each a path such as ["Places", "Paris"]
    taught: Sequence[str] = ()  # those of them that were added or confirmed since we first saw the photo
    people: Sequence[str] = ()  # those of them that name a person, and the names on faces
    private: Sequence[str] = ()  # identities of those kept in a sidecar or catalogue, and out of the photo
    rejected: Sequence[str] = ()
    predicted: Mapping[str, float] = field(default_factory=dict)  # degrees, best first
    suggested: Mapping[str, float] = field(default_factory=dict)  # by plugins; kept for rescoring
    model: str = ""  # the version of all that chose `predicted`

    seen: Mapping[str, Sequence[str]] = field(default_factory=dict)  # what each field held, for the merge
    written: Sequence[str] = ()  # our words that stand in the file
    former: Sequence[str] = ()  # our words that once did
    unheard: Sequence[str] = ()  # changes that darktable's catalogue may lack
    pending: bool = False  # the file is behind the index
    undone: bool = False
    foreign: bool = False  # another library wrote its predictions

    @property
    def key(self) -> str:
        return vector_key(self.fingerprint, self.orientation)

    @property
    def owner_words(self) -> list[str]:
        return [keyword[-1] for keyword in self.owner]

    def document(self) -> dict[str, Any]:
        """Without the id, which TinyDB keeps, and without defaults."""
        return {
            name: value
            for name, value in vars(self).items()
            if name != "id" and value and value != getattr(Entry, name, None)
        }
