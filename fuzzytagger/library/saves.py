"""Reading darktable's saves.

darktable reads a photo's keywords once, at import, and from then on rewrites the sidecar from its own
catalogue. So a save undoes every change that it never heard of, and only the rest is the owner's doing.
`Entry.unheard` lists those changes: "+word" for one that came and "-word" for one that went.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from fuzzytagger.index.entry import Entry
from fuzzytagger.library import fields
from fuzzytagger.library.fields import RECORD, Holding, identities
from fuzzytagger.metadata.keywords import Keyword
from fuzzytagger.metadata.photo import PhotoFile
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.words import identity

SIDECAR = "photo.ext.xmp"
TREE, FLAT = f"{SIDECAR}/lr:hierarchicalSubject", f"{SIDECAR}/dc:subject"

Seen = Mapping[str, Sequence[str]]


def merged(
    entry: Entry, photo: PhotoFile, vocabulary: Vocabulary, merge: Callable[[Entry, PhotoFile], Entry]
) -> Entry:
    """The result of `merge`, which is shown a save of darktable's as if its catalogue had been up to date."""
    seen = fields.snapshot(photo)
    if not _is_save(entry, photo, seen):
        return replace(merge(entry, photo), unheard=unheard(entry, photo, seen))
    saved = _keywords(photo, TREE)
    held = {identity(keyword[-1]) for keyword in saved}
    # The changes that the save contradicts are still unheard, and their words are none of the owner's edits.
    still = [change for change in entry.unheard if (change[1:] in held) == (change[0] == "-")]
    behind = {change[1:] for change in still}
    copies = _copies(entry, photo, vocabulary)
    meant = tuple(k for k in saved if identity(k[-1]) not in behind and tuple(map(identity, k)) not in copies)

    # The flat field is only the tree again, level by level.
    others = [field for field in photo.fields if fields.field_key(field) != FLAT]
    shown = tuple(replace(f, keywords=meant) if fields.field_key(f) == TREE else f for f in others)
    base = {key: words for key, words in entry.seen.items() if key != FLAT}
    if entry.fingerprint:
        base[TREE] = _base(entry, Holding.of(meant), behind, copies, vocabulary).as_seen()
    result = merge(replace(entry, seen=base), replace(photo, fields=shown))
    # What was kept from the merge stands in the sidecar all the same, and the next write must take it out.
    known = identities([*result.written, *result.owner_words])
    leftovers = {k[-1] for k in saved if k not in meant and identity(k[-1]) not in known}
    return replace(
        result,
        seen=seen,
        unheard=still,
        written=[*result.written, *sorted(leftovers)],
        pending=result.pending or bool(still) or meant != saved,
    )


def unheard(entry: Entry, photo: PhotoFile, seen: Seen) -> list[str]:
    """`entry.unheard` once its fields have become `seen`, through anything but a save of darktable's."""
    if photo.darktable and entry.fingerprint:
        old, new = _words(entry.seen, TREE), _words(seen, TREE)
    elif entry.written and entry.seen:  # darktable may have imported it, and put off making a sidecar
        old, new = _words(entry.seen), _words(seen)
    else:
        return list(entry.unheard)
    kept = [change for change in entry.unheard if change[1:] not in old ^ new]
    return sorted([*kept, *(f"+{word}" for word in new - old), *(f"-{word}" for word in old - new)])


def _is_save(entry: Entry, photo: PhotoFile, seen: Seen) -> bool:
    """Other programs edit darktable's sidecars too, but they touch other fields, or just one of its two."""
    keys = [key for key in {*seen, *entry.seen} if key.startswith(SIDECAR) and not key.endswith(RECORD)]
    changed = {key for key in keys if set(seen.get(key, ())) != set(entry.seen.get(key, ()))}
    tree = [keyword for keyword in _keywords(photo, TREE) if keyword[0] != "darktable"]
    leaves = {identity(keyword[-1]) for keyword in tree}
    levels = {identity(word) for keyword in _keywords(photo, TREE) for word in keyword}
    return photo.darktable and TREE in changed <= {TREE, FLAT} and leaves <= _words(seen, FLAT) <= levels


def _copies(entry: Entry, photo: PhotoFile, vocabulary: Vocabulary) -> set[Keyword]:
    """darktable attaches IPTC keywords as plain tags, so there it has each of our words a second time."""
    if not any(fields.field_key(field) == "file/iptc" for field in photo.fields):
        return set()
    if not any(map(fields.is_marked, _keywords(photo, TREE))):
        return set()  # it imported the photo before we tagged it
    ours = {*entry.written, *entry.former, *fields.marked_words(photo, "file").values()}
    ours |= set(map(vocabulary.label, entry.rejected))
    return {(word,) for word in identities(ours) - identities(entry.owner_words)}


def _base(
    entry: Entry, now: Holding, behind: set[str], copies: set[Keyword], vocabulary: Vocabulary
) -> Holding:
    """What the catalogue is taken to have held before the owner's edits."""
    if TREE in entry.seen:
        before = Holding.from_seen(entry.seen[TREE])
    else:
        owned = identities(entry.owner_words)
        ours = frozenset(map(identity, entry.written if now.marked else ()))
        before = Holding(ours, tuple(word for word in now.plain if word in owned))
    # Our plugin attaches and detaches predictions that need not have reached the files.
    predicted = identities(map(vocabulary.label, entry.predicted))
    marked = (before.marked & (predicted | now.marked)) | (now.marked & predicted)
    return Holding(marked - behind, tuple(w for w in before.plain if w not in behind and (w,) not in copies))


def _keywords(photo: PhotoFile, key: str) -> tuple[Keyword, ...]:
    return next((field.keywords for field in photo.fields if fields.field_key(field) == key), ())


def _words(seen: Seen, *keys: str) -> set[str]:
    """The words in these fields, or else in all."""
    chosen = keys or [key for key in seen if not key.endswith(RECORD)]
    return {word for key in chosen for word in Holding.from_seen(seen.get(key, ())).words}
