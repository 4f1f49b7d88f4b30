"""Damaged copies of keywords. IPTC and XPKeywords hold less than XMP, so programs mangle words there."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from fuzzytagger.keywords.spelling import fold, identity

Meanings = dict[
    str, tuple[str, ...]
]  # by the identity of a damaged text, the words or paths that it stands for

# IPTC is read as Windows Latin-1 unless it is UTF-8, but programs write their system's code page.
CODE_PAGES = (
    *("ascii", "latin-1", "utf-8", "mac-roman", "mac-cyrillic", "mac-latin2", "koi8-r", "iso8859-2", "cp874"),
    *(f"cp{number}" for number in (932, 936, 949, 950, *range(1250, 1259))),
)
IPTC_BYTES = 64

_ANY_SEPARATOR = re.compile(r"\s*[,;]\s*")
# People type a space after a comma, as in `Smith, Anna`, and none within `1,000`.
_MACHINE_SEPARATOR = re.compile(r"\s*;\s*|(?<!\d),(?=\S)|,(?=[^\s\d])")


def parts_of(text: str) -> list[str]:
    """The words of a keyword that may be a list, such as `pier, Lisbon`."""
    return [part for part in _ANY_SEPARATOR.split(text) if part]


def listed_words(text: str) -> list[str]:
    """The words by which a keyword that looks like a list is also found. `Smith, Anna` is none."""
    if "," not in text and ";" not in text:
        return []
    return parts if len(parts := parts_of(text)) > 2 or _MACHINE_SEPARATOR.search(text) else []


def damaged_copies(texts: Sequence[str], whole_words: Collection[str]) -> Meanings:
    """Which of a weak field's texts are no keywords of their own, given the words that are known whole."""
    known = {identity(word): word for word in whole_words}
    unknown = [text for text in texts if identity(text) not in known]
    if not unknown:
        return {}
    held = set(map(identity, texts))
    absent = [word for key, word in known.items() if key not in held]
    originals = {identity(form): word for word in absent for form in _damaged_forms(word)} | known
    meanings = cut_at_commas(texts, whole_words, all_parts=True)
    for text in unknown:
        if original := originals.get(identity(text)):
            meanings[identity(text)] = (original,)
            continue
        parts = parts_of(text)
        if not all(identity(part) in originals for part in parts):
            parts = [part.strip() for part in _MACHINE_SEPARATOR.split(text) if part.strip()]
        if len(parts) > 1:
            meanings[identity(text)] = tuple(originals.get(identity(part), part) for part in parts)
    return meanings


def cut_at_commas(texts: Iterable[str], whole_words: Collection[str], *, all_parts: bool) -> Meanings:
    """Some programs cut `Smith, Anna` in two, and darktable may keep only the first half of a path.

    The parts are no words that the owner typed. Both the texts and the whole words may be paths.
    """
    held = set(map(identity, texts))
    unknown = held - set(map(identity, whole_words))
    meanings: Meanings = {}
    for word in whole_words:
        parts = [identity(part) for part in word.split(",")]
        if len(parts) > 1 and unknown.issuperset(parts if all_parts else parts[:1]):
            meanings |= dict.fromkeys(unknown.intersection(parts), (word,))
    return meanings


def _damaged_forms(word: str) -> Iterator[str]:
    """With `?` for letters, in another code page, without its accents or other letters, or cut off."""
    if word.isascii():
        yield from [word[:IPTC_BYTES], word[: IPTC_BYTES - 1]]
        return
    yield from [
        word[:IPTC_BYTES],
        fold(word),
        word.encode(errors="replace")[:IPTC_BYTES].decode(errors="ignore"),
    ]
    yield re.sub(r"[^\0-\x7f]", "\ufffd", word)
    yield re.sub(rb"[^\0-\x7f]", b"?", word.encode(errors="replace")).decode()
    for code_page in CODE_PAGES:
        yield word.encode(code_page, "replace")[:IPTC_BYTES].decode("cp1252", "replace")
        if 2 * len(shortened := word.encode(code_page, "ignore")) >= len(word):
            yield shortened.decode("cp1252", "replace")
