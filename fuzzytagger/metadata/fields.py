"""The fields in which programs keep keywords, and what an edit does to each."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from fuzzytagger.errors import TaggerError
from fuzzytagger.metadata.keywords import Edit, Keyword
from fuzzytagger.metadata.names import ROOT
from fuzzytagger.words import identity

MAX_KEYWORD = 256  # characters

_NOT_TEXT = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_UNDER_ROOT = re.compile(f"{ROOT}([|/])", re.IGNORECASE)
_ROOT = identity(ROOT)


@dataclass(frozen=True)
class Kind:
    name: str
    separator: str = ""  # between the levels of a path; a flat field has none

    def parse(self, text: str, flat: Collection[str] = ()) -> Keyword:
        """`flat` is what the flat fields hold beside it, which tells the band AC/DC from a path."""
        separator = self.separator or "|"  # darktable and Bridge follow it in flat fields too
        if ours := _UNDER_ROOT.match(text):  # some programs copy whole paths into other fields
            separator = ours[1]
        elif separator == "/" and text in flat:
            return (text,)
        return tuple(part for each in text.split(separator) if (part := each.strip())) or (text,)

    def spell(self, keyword: Keyword) -> str | None:
        """A keyword as this field holds it, or None if it would not read back the same."""
        parts = keyword if self.separator else keyword[-1:]
        text = self.separator.join(parts)
        fits = storable(text) and self.parse(text) == parts and not (self is XP and ";" in text)
        return text if fits else None


SUBJECT = Kind("dc:subject")
HIERARCHY = Kind("lr:hierarchicalSubject", "|")
XMP_KINDS = (
    SUBJECT,
    HIERARCHY,
    Kind("digiKam:TagsList", "/"),
    Kind("MicrosoftPhoto:LastKeywordXMP", "/"),
    Kind("MicrosoftPhoto:LastKeywordIPTC", "/"),
    Kind("mediapro:CatalogSets", "|"),
)
IPTC = Kind("iptc")
XP = Kind("xp")
KINDS = (*XMP_KINDS, IPTC, XP)


def storable(text: str) -> bool:
    return bool(text) and text == text.strip() and not _NOT_TEXT.search(text)


def check_keyword(word: str) -> None:
    """Refuse, with the reason, a word that would not come back from a file as it went in."""
    if not word.strip():
        reason = "it is empty"
    elif len(word) > MAX_KEYWORD:
        reason = f"it is longer than {MAX_KEYWORD} characters"
    elif _NOT_TEXT.search(word):
        reason = "it holds a control character, or bytes that are not text"
    elif word != word.strip():
        reason = "it starts or ends with a space"
    elif "|" in word:
        reason = "photo programs read | as a step down a hierarchy"
    elif is_ours(SUBJECT.parse(word)):
        reason = f"{ROOT!r} is kept for predicted keywords"
    else:
        return
    raise TaggerError(f"{word[:60]!r} can't be a keyword: {reason}")


def is_ours(keyword: Keyword) -> bool:
    return identity(keyword[0]) == _ROOT


def edited(
    kind: Kind, entries: Sequence[tuple[str, Keyword]], edit: Edit, holds: Callable[[str], object]
) -> list[str]:
    """A field's texts after an edit: those that stay, as and where they stood, and then the new ones.

    `entries` pairs each text with its keyword. A field with none is being created.
    """
    ours = [(ROOT, *path) if kind.separator else path[-1:] for path in edit.ours]
    our_keys = set(map(_key, ours))
    leaving = edit.remove - {identity(word) for word in edit.add}

    def stays(keyword: Keyword) -> bool:
        if _key(keyword) in our_keys:
            return True
        if is_ours(keyword):
            # darktable and Lightroom list the root as a flat keyword, and would only put it back.
            return len(keyword) == 1 and bool(edit.ours)
        return identity(keyword[-1]) not in leaving

    kept = [(text, keyword) for text, keyword in entries if stays(keyword)]
    texts = [text for text, _ in kept]
    held = {_key(keyword) for _, keyword in kept}

    def add(keywords: Iterable[Keyword]) -> None:
        for keyword in keywords:
            key = _key(keyword if kind.separator else keyword[-1:])
            if key not in held and (text := kind.spell(keyword)) and holds(text):
                texts.append(text)
                held.add(key)

    if not entries:
        seeds = [keyword for keyword in edit.keep if not is_ours(keyword) and stays(keyword)]
        # A word that stands in a path is not listed again by itself.
        nested = {part for keyword in seeds if len(keyword) > 1 and kind.separator for part in _key(keyword)}
        add(keyword for keyword in seeds if len(keyword) > 1 or identity(keyword[0]) not in nested)
    leaves = {key[-1] for key in held if key[0] != _ROOT}
    for word in edit.add:
        if identity(word) not in leaves:
            paths = [each for each in edit.keep if len(each) > 1 and identity(each[-1]) == identity(word)]
            add([each for each in paths if not is_ours(each) and kind.spell(each)] or [(word,)])
    add(ours)
    return texts


def covered(keywords: Iterable[Keyword], others: Iterable[Keyword]) -> bool:
    """Whether `others` says everything that `keywords` does."""
    keys = set(map(_key, others))
    keys |= {(part,) for key in keys for part in key}
    return keys.issuperset(map(_key, keywords))


def _key(keyword: Keyword) -> Keyword:
    return tuple(map(identity, keyword))
