"""Keeping a photo program's own catalogue and the library in agreement, for the plugin that runs in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.entry import Entry
from fuzzytagger.library import corrections
from fuzzytagger.library.fields import identities, is_marked
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.sync import Sync
from fuzzytagger.metadata.fields import HIERARCHY, check_keyword
from fuzzytagger.metadata.keywords import Keyword
from fuzzytagger.metadata.names import PHOTO_SUFFIXES, ROOT
from fuzzytagger.words import identity

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library
    from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

Tags = frozenset[Keyword]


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
    library: Library, images: Iterable[Image], tag: bool, stopped: Callable[[], bool] = bool
) -> Iterator[Reply]:
    """Take in the owner's edits of each image, and say how its tags must change.

    With `tag`, every photo is tagged. Without, one that was not edited is answered from the index.
    """
    due = defaultdict[Path, list[Image]](list)
    for image in images:
        path = library.locate(image.path)
        entry = library.index.get(path)
        if not tag and image.before == image.now and entry and entry.fingerprint:
            yield _reply(image, Photo.of(entry, library.vocabulary), frozenset())
        elif path.suffix.lower() not in PHOTO_SUFFIXES:
            yield Reply(image, error="this kind of file can't be tagged")
        elif not path.is_file():
            yield Reply(image, error="there is no such photo")
        else:
            due[path].append(image)

    copies: dict[str, Tags] = {}

    def amend(entry: Entry) -> Entry:
        for image in due[Path(entry.path)]:
            copies[image.id] = _copies(image, entry)
            entry = _corrected(entry, replace(image, now=image.now - copies[image.id]), library.vocabulary)
        return corrections.claim(entry) if tag else entry

    for outcome in Sync(library, library.pool, amend=amend).run(takewhile(lambda _: not stopped(), due)):
        for image in due[outcome.path]:
            reply = _reply(image, outcome.photo, copies[image.id]) if outcome.photo else Reply(image)
            yield replace(reply, error=outcome.error)


def _copies(image: Image, entry: Entry) -> Tags:
    """Our words that darktable took from a photo's IPTC keywords, and attached again as plain tags."""
    if image.before is not None or "file/iptc" not in entry.seen or not any(map(is_marked, image.now)):
        return frozenset()
    ours = identities([*entry.written, *entry.former, *entry.rejected])
    ours |= {_word(tag) for tag in image.now if is_marked(tag)}
    ours -= _words(entry.owner)
    return frozenset(tag for tag in image.now if len(tag) == 1 and identity(tag[0]) in ours)


def _corrected(entry: Entry, image: Image, vocabulary: Vocabulary) -> Entry:
    before, held = image.before or frozenset(), _words(image.now)
    for tag in sorted(filter(_is_storable, before)):
        if identity(tag[-1]) not in held and not _is_overruled(tag, entry):
            entry = corrections.remove(tag[-1], vocabulary, entry)
    # darktable cuts a file's keywords at their commas, and the pieces are nothing that the owner typed.
    pieces = {identity(piece) for word in entry.owner_words for piece in word.split(",")}
    for tag in sorted(filter(_is_storable, image.now - before)):
        word, name = tag[-1], vocabulary.name(tag[-1])
        if not is_marked(tag):
            if image.before is not None or identity(word) not in pieces:
                entry = _attached(tag, entry, vocabulary)
        elif image.before is None:
            continue  # it came with the file
        elif name in map(vocabulary.name, entry.rejected):  # as after Ctrl+Z
            entry = corrections.withdraw(word, vocabulary, entry)
        elif name not in {*entry.predicted, *map(vocabulary.name, (*entry.written, *entry.former))}:
            entry = corrections.add(word, vocabulary, entry)
    return entry


def _is_overruled(tag: Keyword, entry: Entry) -> bool:
    """Detaching a prediction must not take away a word that the owner has since made their own elsewhere."""
    return is_marked(tag) and identity(tag[-1]) in _words(entry.owner)


def _attached(tag: Keyword, entry: Entry, vocabulary: Vocabulary) -> Entry:
    """It keeps its place in the hierarchy. It stays out of the photo, as Lua can't see if it is private."""
    public = {*_words(entry.owner), *map(identity, entry.written)} - set(entry.private)
    added = corrections.add(tag[-1], vocabulary, entry)
    return replace(
        added,
        owner=[tag if tuple(keyword) == tag[-1:] else keyword for keyword in added.owner],
        private=sorted({*entry.private, _word(tag)} - public),
    )


def _reply(image: Image, photo: Photo, copies: Tags) -> Reply:
    ours = {(ROOT, *k.hierarchy) for k in photo.keywords if k.source == "predicted"}
    owner = {k.hierarchy for k in photo.keywords if k.source == "owner"}
    unwanted = identities(photo.rejected) - _words(owner)
    detach = {tag for tag in image.now if (tag not in ours if is_marked(tag) else _word(tag) in unwanted)}
    levels = {identity(word) for tag in image.now - copies if not is_marked(tag) for word in tag}
    attach = (ours - image.now) | {tag for tag in owner if _word(tag) not in levels}
    return Reply(
        image, frozenset(filter(HIERARCHY.spell, attach)), frozenset(filter(HIERARCHY.spell, detach | copies))
    )


def _is_storable(tag: Keyword) -> bool:
    try:
        check_keyword(tag[-1])
    except TaggerError:
        return False
    return True


def _word(tag: Sequence[str]) -> str:
    return identity(tag[-1])


def _words(tags: Iterable[Sequence[str]]) -> set[str]:
    return set(map(_word, tags))
