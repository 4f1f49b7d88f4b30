"""Bringing a file up to its entry."""

from dataclasses import replace

from fuzzytagger.errors import PhotoError, cause_of
from fuzzytagger.index.entry import Entry
from fuzzytagger.library import fields, rejections, saves
from fuzzytagger.library.photo import hierarchy
from fuzzytagger.metadata.keywords import Edit, Record
from fuzzytagger.metadata.photo import PhotoFile
from fuzzytagger.metadata.write import Overtaken, write
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.settings import Settings
from fuzzytagger.words import identity


def write_out(
    entry: Entry, photo: PhotoFile, vocabulary: Vocabulary, library: str, settings: Settings
) -> Entry:
    """The entry after the write. If the file refuses, it stays pending and says why."""
    ours = tuple(sorted(hierarchy(name, vocabulary) for name in entry.predicted))
    labels = tuple(keyword[-1] for keyword in ours)
    record = Record(library, labels, tuple(entry.rejected), tuple(entry.taught))
    unwanted = {
        fields.OUR_ROOT,
        *map(identity, entry.written),
        *rejections.by_spelling(entry.rejected, vocabulary),
    }
    edit = Edit(
        ours=ours,
        add=() if settings.write == "none" else tuple(entry.taught),
        remove=frozenset(unwanted - set(map(identity, entry.owner_words))),
        keep=tuple(map(tuple, entry.owner)),
        private=frozenset(entry.private),
        record=record if (ours or entry.rejected or entry.taught) and not entry.undone else None,
    )
    mode = "sidecar" if settings.write == "sidecar" else "file"
    try:
        photo = write(photo, edit, mode=mode, sidecar=settings.sidecar)
    except Overtaken:
        raise
    except PhotoError as error:
        return replace(entry, error=f"{cause_of(error)}; its keywords are kept in the index")
    entry = replace(entry, unheard=saves.unheard(entry, photo, fields.snapshot(photo)))
    former = sorted({*entry.former, *entry.written} - set(labels))
    return replace(
        entry, stamp=photo.stamp, seen=fields.snapshot(photo), written=labels, former=former, pending=False
    )
