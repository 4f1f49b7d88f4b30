"""What a run of the sync step is asked to do."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.library.gate import Access
from fuzzytagger.library.sync.recorder import Recorder


@dataclass(frozen=True)
class Request:
    access: Access
    change: Callable[[Entry], PhotoWords] | None = None  # what the owner asked for, made after outside edits
    recorder: Recorder | None = None  # puts that change into the journal
    roots: Sequence[Path] = ()  # the folders that are being tagged or watched
    seen_to_go: Container[Path] = ()  # the missing photos of which it is known that no drive took them away
    dry_run: bool = False
    decode: bool = True  # an undo needs no regions
