"""Keeping a photo program's own catalogue and the library in agreement, for the plugin that runs in it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from fuzzytagger.errors import TaggerError
from fuzzytagger.formats import PHOTO_SUFFIXES
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.journal import Author
from fuzzytagger.keywords import changes
from fuzzytagger.keywords.catalogue import Tags, reconcile_catalogue, tags_to_change
from fuzzytagger.keywords.paths import Keyword
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.library.gate import Access
from fuzzytagger.library.sync.recorder import Recorder
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.sync import Sync
from fuzzytagger.metadata.fields import HIERARCHY, check_keyword


@dataclass(frozen=True)
class Image:
    """A photo in the catalogue. Several may share one file."""

    id: str
    path: Path
    now: Tags
    before: Tags | None  # what it held after the last exchange; None if there was none


@dataclass(frozen=True)
class Reply:
    image: Image
    attach: Tags | None = None  # None if the photo could not be read
    detach: Tags = frozenset()
    error: str = ""


def exchange(
    sync: Sync, images: Iterable[tuple[Path, Image]], tag: bool, stopped: Callable[[], bool]
) -> Iterator[Reply]:
    """Take in the owner's edits of each image, and say how its tags must change.

    Each image comes with its path in the index.
    With `tag`, every photo is tagged. Without, one that was not edited is answered from the index.
    """
    due, vocabulary = defaultdict[Path, list[Image]](list), sync.models.vocabulary
    for path, image in images:
        entry = sync.index.get(path)
        if not tag and image.before == image.now and entry and entry.fingerprint:
            yield _reply(image, entry.keywords, frozenset())
        elif path.suffix.lower() not in PHOTO_SUFFIXES:
            yield Reply(image, error="this kind of file can't be tagged")
        elif not path.is_file():
            yield Reply(image, error="there is no such photo")
        else:
            due[path].append(image)

    copies: dict[str, Tags] = {}

    def take_in_edits(entry: Entry) -> PhotoWords:
        words = entry.keywords
        for image in due[Path(entry.path)]:
            before = None if image.before is None else _storable(image.before)
            words, copies[image.id] = reconcile_catalogue(words, before, _storable(image.now), vocabulary)
        return changes.resume(words) if tag else words

    request = Request(
        Access.TAG if tag else Access.UNATTENDED, take_in_edits, Recorder(sync.journal, Author.DARKTABLE)
    )
    for outcome in sync.run(takewhile(lambda _: not stopped(), due), request):
        entries = sync.index.by_ids([outcome.photo.id] if outcome.photo else [])
        for image in due[outcome.path]:
            reply = _reply(image, entries[0].keywords, copies[image.id]) if entries else Reply(image)
            yield replace(reply, error=outcome.error)


def _reply(image: Image, words: PhotoWords, copies: Tags) -> Reply:
    attach, detach = tags_to_change(words, image.now, copies)
    return Reply(
        image, frozenset(filter(HIERARCHY.spell, attach)), frozenset(filter(HIERARCHY.spell, detach))
    )


def _storable(tags: Tags) -> Tags:
    """A tag that no file can hold stays in the catalogue alone."""
    return frozenset(filter(_is_storable, tags))


def _is_storable(tag: Keyword) -> bool:
    try:
        check_keyword(tag[-1])
    except TaggerError:
        return False
    return True
