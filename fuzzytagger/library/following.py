"""Which entry a file continues: its own, a moved photo's, or none."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.library import fields
from fuzzytagger.library.scan.scan import content_of
from fuzzytagger.metadata.photo import PhotoFile, read
from fuzzytagger.vision.regions import unit
from fuzzytagger.words import identity

if TYPE_CHECKING:
    from fuzzytagger.index.index import Index
    from fuzzytagger.library.predictor import Predictor

SAME_PICTURE = 0.7  # the cosine of a crop or a retouch to its original is above this, of another scene below
MOST_TWINS = 64  # copies of one photo to look through for one that has moved


def follow(index: Index, predictor: Predictor, photo: PhotoFile, key: str) -> tuple[Entry, Entry | None]:
    """The entry that this file continues, and the one that it displaces from its path, if any."""
    path = str(photo.path)
    here = index.get(path)
    if here and here.fingerprint == photo.fingerprint:
        return here, None
    displaced = replace(here, state="deleted") if here and here.state != "deleted" else None
    twins = sorted(islice(index.twins(photo.fingerprint), MOST_TWINS), key=lambda t: _unlikeness(t, photo))
    original = twins[0] if twins else None
    for twin in twins:
        if _could_be(twin, photo) and _has_left(twin):
            return replace(twin, path=path), displaced
        if twin.state == "offline" and _is_owed(twin) and _resembles(twin, photo):
            original = twin  # perhaps moved, perhaps copied: so both get its corrections
            break
    if here and here.fingerprint and _is_edit_of(here, photo, key, predictor):
        return here, None
    entry = _copy_of(original, photo) if original else Entry(path)
    return (replace(entry, id=here.id), None) if here and not here.fingerprint else (entry, displaced)


def _unlikeness(twin: Entry, photo: PhotoFile) -> tuple[bool, list[bool]]:
    """Which copy a moved file was: a move keeps sizes and times, and mostly the end of the path."""
    names = zip(reversed(Path(twin.path).parts), reversed(photo.path.parts), strict=False)
    return content_of(twin.stamp) != content_of(photo.stamp), [old != new for old, new in names]


def _is_owed(twin: Entry) -> bool:
    """Whether it may hold corrections that its file lacks, which a mere copy must not take from it."""
    return twin.pending and bool(twin.taught or twin.rejected)


def _could_be(twin: Entry, photo: PhotoFile) -> bool:
    """Whether this file may be the twin's own. One on a drive that is away will be back."""
    if _is_owed(twin):
        return twin.stamp == photo.stamp if twin.state == "offline" else _resembles(twin, photo)
    return twin.state != "offline" or content_of(twin.stamp) == content_of(photo.stamp)


def _resembles(twin: Entry, photo: PhotoFile) -> bool:
    return content_of(twin.stamp) == content_of(photo.stamp) or Path(twin.path).name == photo.path.name


def _has_left(twin: Entry) -> bool:
    if twin.state == "deleted":
        return True
    try:
        return read(Path(twin.path)).fingerprint != twin.fingerprint
    except (FileNotFoundError, NotADirectoryError):
        return True
    except (PhotoError, OSError):
        return False


def _is_edit_of(entry: Entry, photo: PhotoFile, key: str, predictor: Predictor) -> bool:
    """Whether new pixels are the old photo retouched, and not another that took its name."""
    if (marked := fields.marked_words(photo)) and marked.keys() <= fields.identities(entry.written):
        return True
    if entry.key not in predictor.vectors or key not in predictor.vectors:
        return True
    old, new = unit(predictor.vectors.read([entry.key, key])[0][:, 0])
    return bool(old @ new >= SAME_PICTURE)


def _copy_of(twin: Entry, photo: PhotoFile) -> Entry:
    """A copy starts with what the index knows of the photo and the file may not say."""
    plain = fields.plain_keywords(photo)
    # An export may drop our root and record. A file with only some of our words has them from its owner.
    exported = len(twin.written) > 1 and all(identity(word) in plain for word in twin.written)
    owed = twin.taught if twin.pending else ()
    return Entry(
        str(photo.path),
        owner=[keyword for keyword in twin.owner if keyword[-1] in owed],
        taught=owed,
        private=twin.private,
        rejected=[word for word in twin.rejected if twin.pending or identity(word) not in plain],
        written=twin.written if exported else (),
        pending=bool(owed),
    )
