"""A photo's keyword fields as the merge sees them: our marks, the owner's keywords and bookkeeping."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fuzzytagger.metadata.names import ROOT
from fuzzytagger.metadata.photo import Field, Keyword, PhotoFile, Record
from fuzzytagger.words import identity

OUR_ROOT = identity(ROOT)
BOOKKEEPING = {"darktable", "_digikam_internal_tags_"}
PEOPLE = {"people", "persons", "faces", "who", "personen", "personnes", "personas", "gente", "persone"}
RECORD = "record"


@dataclass(frozen=True)
class Holding:
    """What one field holds, as identities."""

    marked: frozenset[str] = frozenset()  # under our root
    plain: tuple[str, ...] = ()  # anywhere else, with duplicates

    @classmethod
    def of(cls, keywords: Iterable[Keyword]) -> "Holding":
        words = [(is_marked(keyword), identity(keyword[-1])) for keyword in keywords]
        return cls(
            frozenset(w for marked, w in words if marked), tuple(w for marked, w in words if not marked)
        )

    @classmethod
    def from_seen(cls, seen: Sequence[str]) -> "Holding":
        return cls(frozenset(w[1:] for w in seen if w[0] == "*"), tuple(w[1:] for w in seen if w[0] != "*"))

    def as_seen(self) -> list[str]:
        return [*(f"*{word}" for word in sorted(self.marked)), *(f"-{word}" for word in self.plain)]

    @property
    def words(self) -> frozenset[str]:
        return self.marked.union(self.plain)

    def gained(self, before: "Holding") -> set[str]:
        return set(Counter(self.plain) - Counter(before.plain))


def identities(words: Iterable[str]) -> set[str]:
    return set(map(identity, words))


def is_marked(keyword: Keyword) -> bool:
    return len(keyword) > 1 and identity(keyword[0]) == OUR_ROOT


def field_key(field: Field) -> str:
    return f"{field.place}/{field.name}"


def listed(record: Record) -> set[str]:
    return identities([*record.predicted, *record.taught, *record.rejected])


def snapshot(photo: PhotoFile) -> dict[str, list[str]]:
    """The base of the next merge: what each field holds, and which words each record lists."""
    seen = {
        field_key(field): Holding.of(field.keywords).as_seen() for field in photo.fields if field.keywords
    }
    return seen | {f"{place}/{RECORD}": sorted(listed(record)) for place, record in photo.records.items()}


def words_at(photo: PhotoFile, place: str) -> set[str]:
    """Every word that the fields or the record of one place name."""
    held = {identity(k[-1]) for field in photo.fields if field.place == place for k in field.keywords}
    return held | listed(photo.records[place]) if place in photo.records else held


def marked_words(photo: PhotoFile, place: str | None = None) -> dict[str, str]:
    """The words that our root or record shows to be ours: their spellings, by identity."""
    words = [w for at, record in photo.records.items() if place in (None, at) for w in record.predicted]
    words += [
        k[-1]
        for field in photo.fields
        if place in (None, field.place)
        for k in field.keywords
        if is_marked(k)
    ]
    return {identity(word): word for word in reversed(words)}


def plain_keywords(photo: PhotoFile) -> dict[str, Keyword]:
    """The keywords outside our root that are no bookkeeping: each with its longest path, by identity."""
    paths = [keyword for field in photo.fields if field.hierarchical for keyword in field.keywords]
    reserved = list(filter(_is_reserved, paths))
    flat = [k for field in photo.fields if not field.hierarchical for k in _typed(field, reserved)]
    found: dict[str, Keyword] = {}
    for keyword in paths + flat:
        word = identity(keyword[-1])
        if word and not _is_reserved(keyword) and len(keyword) > len(found.get(word, ())):
            found[word] = keyword
    return found


def people_in(photo: PhotoFile, owner: Iterable[Sequence[str]]) -> list[str]:
    named = {keyword[-1] for keyword in owner if PEOPLE.intersection(map(identity, keyword[:-1]))}
    return sorted(named | photo.people)


def _typed(flat: Field, reserved: Sequence[Keyword]) -> list[Keyword]:
    """A flat field without its copies of reserved paths.

    darktable and Lightroom copy every level, our root too. We copy only the last, so where the root is
    missing, the `animal` beside `Auto tags|animal|cat` is the owner's.
    """
    rooted = OUR_ROOT in Holding.of(flat.keywords).plain
    copies = identities(word for k in reserved for word in (k if rooted or not is_marked(k) else k[-1:]))
    return [keyword for keyword in flat.keywords if identity(keyword[-1]) not in copies]


def _is_reserved(keyword: Keyword) -> bool:
    """Whether it is under our root or a program's own. Some programs put whole paths in flat fields."""
    root, separator, _ = identity(keyword[0]).replace("/", "|").partition("|")
    return root == OUR_ROOT or (root in BOOKKEEPING and bool(separator or keyword[1:]))
