"""A keyword is its whole path: `Places|Norway|Bergen` is not `Events|Regatta|Bergen`."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from fuzzytagger.keywords.spelling import identity

T = TypeVar("T")
Keyword = tuple[str, ...]  # from the top down, as it is spelled

ROOT = "Auto tags"  # in hierarchical fields, our predictions stand under this keyword
ROOT_KEY = identity(ROOT)
BOOKKEEPING = {"darktable", "_digikam_internal_tags_"}  # roots under which programs keep their own notes
# The branches of a keyword tree under which programs and people keep the names of persons and places.
PEOPLE = {"people", "persons", "faces", "who", "personen", "personnes", "personas", "gente", "persone"}
PLACES = {"places", "locations", "location", "where", "orte", "lieux", "lugares", "luoghi"}


@lru_cache(maxsize=1 << 14)
def key_of(keyword: Keyword) -> str:
    """What all spellings of a keyword share, such as `places|norway|bergen`."""
    return "|".join(map(identity, keyword))


def levels_of(text: str) -> Keyword:
    """The keyword that a text such as `Places | Norway` spells."""
    return tuple(level for each in text.split("|") if (level := each.strip()))


def branches_of(keyword: Keyword) -> list[Keyword]:
    """`Places`, `Places|Norway` and `Places|Norway|Bergen`, for the last of them."""
    return [keyword[: depth + 1] for depth in range(len(keyword))]


def leaf_of(key: str) -> str:
    return key.rpartition("|")[2]


def by_leaf(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    """Things grouped by the last words of their keys, so that copies are found without a search."""
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(leaf_of(key(item)), []).append(item)
    return groups


def without_copies(keywords: Iterable[Keyword]) -> list[Keyword]:
    """Each keyword once, and no bare word that only repeats the end of a path."""
    found: dict[str, Keyword] = {}
    for keyword in keywords:
        found.setdefault(key_of(keyword), keyword)
    copies = {leaf_of(key) for key in found if "|" in key}
    return [keyword for key, keyword in found.items() if key not in copies]


def without_levels(keywords: Sequence[Keyword]) -> list[Keyword]:
    """Without the bare words that repeat any level of a path, as Lightroom's flat fields do."""
    levels = {identity(level) for keyword in keywords if len(keyword) > 1 for level in keyword}
    return [keyword for keyword in keywords if key_of(keyword) not in levels]


def is_marked(keyword: Keyword) -> bool:
    """Whether it stands under our root."""
    return len(keyword) > 1 and identity(keyword[0]) == ROOT_KEY


def is_bookkeeping(keyword: Keyword) -> bool:
    """Some programs put whole paths into flat fields, with `/` between the levels."""
    root, separator, _ = key_of(keyword).replace("/", "|").partition("|")
    return root in BOOKKEEPING and bool(separator)


def stands_for(held: str, key: str) -> bool:
    """Whether a key in a field is a copy of a keyword. Flat fields hold only the last word of a path."""
    return held == key or held == leaf_of(key) or leaf_of(held) == key


def digest(key: str) -> str:
    """What our record holds in place of a name that the owner erased."""
    from hashlib import blake2b  # slow to import, and most searches need no digest

    return blake2b(key.encode(errors="surrogatepass"), digest_size=8).hexdigest()
