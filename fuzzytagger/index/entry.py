"""What the index knows of one photo."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from fuzzytagger.facts import Facts
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.paths import PEOPLE
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.spelling import identity

State = Literal["present", "offline", "deleted"]
Suggestions = Mapping[str, Mapping[str, float]]  # by a plugin's `name=version`, its words with their scores


def vector_key(fingerprint: str, orientation: int) -> str:
    """What region vectors are stored under. Turning a photo changes them, but not its identity."""
    return f"{fingerprint}{orientation}"


class Entry(NamedTuple):
    path: str
    id: int = 0  # 0 until it is stored
    state: State = "present"
    stamp: str = ""  # sizes and times of the photo and its sidecars when they were last read
    inodes: tuple[str, ...] = ()  # of the file and its folder, which tell a move from a copy
    passed_on: bool = False  # a file that only resembled this one took its words; they wait for the very file
    time_shift: int = 0  # the seconds by which our writes have moved its modification time
    fingerprint: str = ""  # empty if the file has never been readable
    orientation: int = 1
    taken: str = ""  # 2023-06-14T09:30:00; the modification time if the photo has no date
    exposure: str = ""  # what the files of one shot share, by the camera's own data
    faces: tuple[str, ...] = ()  # the names on faces
    facts: Facts | None = None  # None until its files have been read for them
    error: str = ""  # why it could not be read or, if it is pending, written

    keywords: PhotoWords = PhotoWords()
    suggestions: Suggestions = MappingProxyType({})  # for its files as they are at `path` and `stamp`
    model: str = ""  # the version of all that chose the predictions
    unseen: tuple[str, ...] = ()  # the keys of the owner's words that are spelled like ours, and don't show

    # Sidecars are known here by their sizes and modification times.
    ignored_sidecars: tuple[str, ...] = ()  # they have this photo's name, but belong to another
    left_sidecars: Mapping[str, str] = MappingProxyType({})  # by path: its own, which a move left behind

    @property
    def key(self) -> str:
        return vector_key(self.fingerprint, self.orientation)

    @property
    def pending(self) -> bool:
        """Whether its files are behind the index. After an edit of its pixels, our record must name those."""
        words = self.keywords
        records = (words.place(name).record for name in plan.written_places(words))
        is_outdated = any(record and record.photo not in ("", self.fingerprint) for record in records)
        return (is_outdated and words.mode is Mode.TAGGED) or plan.is_pending(words)

    @property
    def people(self) -> list[str]:
        """The names on faces, and the owner's keywords that name a person."""
        paths = (word.path for word in self.keywords.owner)
        return sorted({*self.faces, *(path[-1] for path in paths if PEOPLE & {*map(identity, path[:-1])})})
