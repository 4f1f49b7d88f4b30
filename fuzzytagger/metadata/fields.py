"""The fields in which programs keep keywords, and what an edit does to each."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from fuzzytagger.errors import TaggerError
from fuzzytagger.keywords import contents
from fuzzytagger.keywords.edit import Edit
from fuzzytagger.keywords.paths import ROOT, ROOT_KEY, Keyword, is_bookkeeping, key_of, leaf_of, stands_for
from fuzzytagger.keywords.renaming import Renamer
from fuzzytagger.keywords.spelling import identity

MAX_KEYWORD = 256  # characters
MAX_LEVELS = 50

Entries = Sequence[tuple[str, Keyword]]  # a field's texts, each with its keyword

_NOT_TEXT = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_UNDER_ROOT = re.compile(f"{ROOT}([|/])", re.IGNORECASE)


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
            separator = "|"
        levels = text.replace(separator, "|").split("|")
        return tuple(level for each in levels if (level := each.strip())) or (text,)

    def spell(self, keyword: Keyword) -> str | None:
        """A keyword as this field holds it, or None if it would not read back the same."""
        parts = keyword if self.separator else keyword[-1:]
        text = self.separator.join(parts)
        fits = storable(text) and self.parse(text) == parts and not (self is XP and ";" in text)
        return text if fits else None


SUBJECT = Kind(contents.SUBJECT)
HIERARCHY = Kind(contents.TREE, "|")
XMP_KINDS = (
    SUBJECT,
    HIERARCHY,
    Kind("digiKam:TagsList", "/"),
    Kind("MicrosoftPhoto:LastKeywordXMP", "/"),
    Kind("MicrosoftPhoto:LastKeywordIPTC", "/"),
    Kind("mediapro:CatalogSets", "|"),
)
# Programs keep further copies of the keywords here. We don't read them, but take out the words that must go.
COPY_KINDS = (
    Kind("lr:weightedFlatSubject"),
    Kind("acdsee:keywords"),
    Kind("expressionmedia:CatalogSets", "|"),
)
IPTC = Kind(contents.IPTC)
XP = Kind(contents.XP)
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
    elif is_bookkeeping(SUBJECT.parse(word)):
        reason = "photo programs keep their own notes under that name"
    else:
        return
    raise TaggerError(f"{word[:60]!r} can't be a keyword: {reason}")


def check_path(path: Keyword, checked: int = 0) -> None:
    """The same for a whole keyword, whose first levels may have been `checked` already."""
    for level in path[checked:]:
        check_keyword(level)
    if len(path) > MAX_LEVELS:
        raise TaggerError(
            f"{path[-1][:60]!r} can't be a keyword: it stands more than {MAX_LEVELS} levels deep"
        )
    if is_bookkeeping(path[:2]):
        raise TaggerError(
            f"{path[0]!r} can't be a branch: photo programs keep their own notes under that name"
        )


def is_ours(keyword: Keyword) -> bool:
    return identity(keyword[0]) == ROOT_KEY


def leaves(keyword: Keyword, edit: Edit) -> bool:
    """Whether an edit takes out a keyword that stands outside our root."""
    key = key_of(keyword)
    return leaf_of(key) in edit.remove and not any(stands_for(key, key_of(kept)) for kept in edit.keep)


def renamed(
    kind: Kind, entries: Entries, edit: Edit, renamer: Renamer, can_hold: Callable[[str], object]
) -> Entries:
    """A field with each renamed keyword under its new name: the entries that stay, and then the new ones."""
    staying, replacements = dict[str, list[Keyword]](), list[Keyword]()
    for text, keyword in entries:
        meant = _meant(keyword, edit)
        new = [each for old in meant for each in renamer.replacement(kind.name, old)]
        if new == meant:
            staying[text] = meant
        else:
            replacements += new
    held, texts = {key_of(each) for meant in staying.values() for each in meant}, dict[str, None]()
    for keyword in replacements:
        if key_of(keyword) not in held and (spelled := kind.spell(keyword)) and can_hold(spelled):
            texts[spelled] = None
            held.add(key_of(keyword))
    kept = [(text, keyword) for text, keyword in entries if text in staying or text in texts]
    return [*kept, *((text, kind.parse(text)) for text in texts if text not in dict(kept))]


def edited(kind: Kind, entries: Entries, edit: Edit, can_hold: Callable[[str], object]) -> list[str]:
    """A field's texts after an edit: those that stay, as and where they stood, and then the new ones.

    A field with no entries is being created.
    """
    ours = [(ROOT, *path) if kind.separator else path[-1:] for path in edit.ours]
    our_keys = set(map(key_of, ours))
    texts: list[str] = []
    held: set[str] = set()

    def stays(keyword: Keyword) -> bool:
        if key_of(keyword) in our_keys:
            return True
        if is_ours(keyword):
            # darktable and Lightroom list the root as a flat keyword, and would only put it back.
            return len(keyword) == 1 and bool(edit.ours)
        return not leaves(keyword, edit)

    def add(keywords: Iterable[Keyword]) -> None:
        for keyword in keywords:
            key = key_of(keyword if kind.separator else keyword[-1:])
            if key not in held and (text := kind.spell(keyword)) and can_hold(text):
                texts.append(text)
                held.add(key)

    parted: list[Keyword] = []  # the words that stay of a joined text that loses one
    for text, keyword in entries:
        meant = _meant(keyword, edit)
        if all(map(stays, meant)):
            texts.append(text)
            held.update(map(key_of, meant))
        else:
            parted += filter(stays, meant)
    add(parted)
    if not entries:
        add(_starting_keywords(kind, edit))
    for word in map(identity, edit.add):
        if word not in held:
            paths = [path for path in edit.keep if identity(path[-1]) == word]
            fitting = [path for path in paths if kind.spell(path)]
            is_held = any(leaf_of(key) == word and not key.startswith(f"{ROOT_KEY}|") for key in held)
            if not is_held or (kind.separator and len(fitting) > 1):
                add(fitting or [path[-1:] for path in paths])
    add(ours)
    return texts


def in_standing_order(texts: Sequence[str], standing: Sequence[str]) -> list[str]:
    """A text that one edit both takes out and puts in keeps its position, as IPTC and XPKeywords need."""
    wanted, old = set(texts), set(standing)
    return [*(text for text in standing if text in wanted), *(text for text in texts if text not in old)]


def is_unwanted_copy(keyword: Keyword, edit: Edit) -> bool:
    """For a field that we never add to, and in which our predictions therefore stay until an undo."""
    if identity(keyword[-1]) in edit.erased:
        return True
    if len(keyword) > 1 and any(
        key_of(r.old) == key_of(keyword) and not r.is_respelling for r in edit.renamings
    ):
        return True
    return edit.is_undo and (is_ours(keyword) or leaves(keyword, edit))


def covered(keywords: Iterable[Keyword], others: Iterable[Keyword]) -> bool:
    """Whether `others` says everything that `keywords` does."""
    keys = set(map(key_of, others))
    keys |= {level for key in keys for level in key.split("|")}
    return keys.issuperset(map(key_of, keywords))


def _meant(keyword: Keyword, edit: Edit) -> list[Keyword]:
    """The keywords behind a text, which may be a damaged copy of one or of several."""
    return [tuple(word.split("|")) for word in edit.meanings.get(key_of(keyword), ())] or [keyword]


def _starting_keywords(kind: Kind, edit: Edit) -> list[Keyword]:
    """The owner's keywords for a field that we create. A word in a path is not listed again by itself."""
    levels = {identity(level) for path in edit.keep if len(path) > 1 and kind.separator for level in path}
    return [path for path in edit.keep if not is_ours(path) and key_of(path) not in levels]
