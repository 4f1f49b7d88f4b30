"""Bringing a file up to its entry."""

from dataclasses import replace

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.library import fields, rejections, saves
from fuzzytagger.library.fields import identities
from fuzzytagger.library.photo import hierarchy
from fuzzytagger.metadata.keywords import Edit, Record
from fuzzytagger.metadata.photo import PhotoFile
from fuzzytagger.metadata.write import Overtaken, Unfinished, write
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.settings import Settings


def write_out(
    entry: Entry, photo: PhotoFile, vocabulary: Vocabulary, library: str, settings: Settings
) -> Entry:
    """The entry after the write. If the file refuses, it stays pending and says why."""
    edit = _edit(entry, photo, vocabulary, library, settings.write)
    mode = "sidecar" if settings.write == "sidecar" else "file"
    try:
        photo = write(photo, edit, mode=mode, sidecar=settings.sidecar)
    except Overtaken:
        raise
    except Unfinished as error:
        return replace(_having_seen(entry, error.photo), error=error.cause)
    except PhotoError as error:
        kept = "" if edit.is_undo else "; its keywords are kept in the index"
        return replace(entry, error=error.cause + kept)
    labels = tuple(keyword[-1] for keyword in edit.ours)
    former = sorted({*entry.former, *entry.written} - set(labels))
    return replace(_having_seen(entry, photo), written=labels, former=former, pending=False)


def _edit(entry: Entry, photo: PhotoFile, vocabulary: Vocabulary, library: str, write: str) -> Edit:
    ours = tuple(sorted(hierarchy(name, vocabulary) for name in entry.predicted))
    add = () if write == "none" else tuple(entry.taught)
    if entry.undone:  # it is written again only for a word that the owner has added since
        held = {word for place in photo.places for word in fields.words_at(photo, place)}
        recorded = not entry.written and bool(identities(add) - held - set(entry.private))
    else:
        recorded = bool(ours or entry.rejected or entry.taught)
    record = Record(library, tuple(k[-1] for k in ours), tuple(entry.rejected), tuple(entry.taught))
    rejected = rejections.by_spelling(entry.rejected, vocabulary)
    unwanted = {fields.OUR_ROOT, *identities(entry.written), *rejected}
    return Edit(
        ours=ours,
        add=add,
        remove=frozenset(unwanted - identities(entry.owner_words)),
        keep=tuple(map(tuple, entry.owner)),
        private=frozenset(entry.private),
        record=record if recorded else None,
    )


def _having_seen(entry: Entry, photo: PhotoFile) -> Entry:
    """So that the next merge does not take our own write for an outside edit."""
    seen = fields.snapshot(photo)
    return replace(entry, stamp=photo.stamp, seen=seen, unheard=saves.unheard(entry, photo, seen))
