"""From the keywords that stand in a photo's fields to the words that they mean."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from fuzzytagger.keywords import damage
from fuzzytagger.keywords.contents import FILE, IPTC, OUTSIDE_XMP, TREES, Contents, Field
from fuzzytagger.keywords.paths import ROOT, ROOT_KEY, Keyword, is_bookkeeping, is_marked, key_of, leaf_of
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.renaming import Renamer, Renaming
from fuzzytagger.keywords.spelling import identity


class FieldWords(NamedTuple):
    """One field without bookkeeping, and with damaged copies mended."""

    marked: Mapping[str, Keyword]  # the paths under our root, by their last words
    plain: Sequence[Keyword]  # all others, with any duplicates
    lists_root: bool  # darktable and Lightroom copy every level of a path into flat fields, our root too
    has_old_words: bool = False  # some of `plain` stand in the field under the names that they had before
    doubled: frozenset[str] = frozenset()  # the keys of the old words that stand beside their new ones

    @property
    def keys(self) -> list[str]:
        return [key_of(keyword) for keyword in self.plain]

    @property
    def leaves(self) -> set[str]:
        return {*self.marked, *map(leaf_of, self.keys)}


NO_WORDS = FieldWords({}, (), False)
PlaceWords = Mapping[str, FieldWords]  # by the field's name


def words_in(contents: Contents, photo: PhotoWords) -> dict[str, PlaceWords]:
    """By place. `photo` is what the index has."""
    meanings = meanings_in(contents, photo.paths)
    keywords = [keyword for field in contents.fields for keyword in field.keywords]
    notes = {identity(level) for keyword in keywords if is_bookkeeping(keyword) for level in keyword}
    places: dict[str, dict[str, FieldWords]] = {place: {} for place in contents.places}
    for field in contents.fields:
        places[field.place][field.name] = _words_of(field, meanings, () if field.name in TREES else notes)
    return {place: _renamed(fields, photo.renamings) for place, fields in places.items()}


def has_old_words(fields: PlaceWords) -> bool:
    return any(words.has_old_words for words in fields.values())


def meanings_in(contents: Contents, known: Collection[Keyword]) -> damage.Meanings:
    """The damaged copies in all fields. XMP is trusted over XPKeywords, and that over IPTC."""
    meanings: damage.Meanings = {}
    whole = list(known)
    for field in sorted(contents.fields, key=lambda field: (field.name in OUTSIDE_XMP, field.name == IPTC)):
        if field.name in OUTSIDE_XMP:
            texts = [keyword[0] for keyword in field.keywords if len(keyword) == 1]
            meanings |= damage.damaged_copies(texts, [level for keyword in whole for level in keyword])
        elif contents.darktable and field.place != FILE:
            sound = [text for keyword in whole for text in (keyword[-1], "|".join(keyword))]
            meanings |= damage.cut_at_commas(map("|".join, field.keywords), sound, all_parts=False)
        whole += [keyword for keyword in field.keywords if key_of(keyword) not in meanings]
    return meanings


def _words_of(field: Field, meanings: damage.Meanings, notes: Collection[str]) -> FieldWords:
    keywords = list(_mended(field.keywords, meanings))
    marked = {identity(keyword[-1]): keyword[1:] for keyword in keywords if is_marked(keyword)}
    plain = [
        keyword
        for keyword in keywords
        if not (is_marked(keyword) or is_bookkeeping(keyword))
        and key_of(keyword) not in notes
        and key_of(keyword) != ROOT_KEY
        and leaf_of(key_of(keyword))
    ]
    return FieldWords(marked, plain, ROOT_KEY in map(key_of, keywords))


def _renamed(fields: PlaceWords, renamings: Sequence[Renaming]) -> PlaceWords:
    if not renamings:
        return fields
    marked = [(ROOT, leaf) for words in fields.values() for leaf in words.marked]
    renamer = Renamer(
        renamings, [*marked, *(keyword for words in fields.values() for keyword in words.plain)]
    )

    def renamed(name: str, words: FieldWords) -> FieldWords:
        plain = renamer.field(name, words.plain)
        doubled = set(words.keys).difference(map(key_of, plain)) if set(plain) < set(words.plain) else ()
        return words._replace(plain=plain, has_old_words=plain != words.plain, doubled=frozenset(doubled))

    return {name: renamed(name, words) for name, words in fields.items()}


def _mended(keywords: Sequence[Keyword], meanings: damage.Meanings) -> Iterable[Keyword]:
    if not meanings:
        return keywords
    sound = [keyword for keyword in keywords if key_of(keyword) not in meanings]
    meant = dict.fromkeys(
        tuple(word.split("|")) for keyword in keywords for word in meanings.get(key_of(keyword), ())
    )
    held = set(map(key_of, sound))
    return [*sound, *(keyword for keyword in meant if key_of(keyword) not in held)]
