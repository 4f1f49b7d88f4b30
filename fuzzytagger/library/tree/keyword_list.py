"""The keyword lists of Lightroom and darktable: a word on each line, indented below its parent.

A `[category]` only groups other words, and a `{synonym}` stands one level below its word. Lightroom can also
save the same lines as the last column of a CSV file.
"""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fuzzytagger.errors import TaggerError
from fuzzytagger.keywords.paths import BOOKKEEPING, ROOT_KEY, Keyword, branches_of, key_of, levels_of
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.metadata.fields import check_keyword, check_path, storable
from fuzzytagger.textfile import read_text

MAX_BYTES = 20_000_000
MAX_WORDS = 250_000

_CSV_HEADER = re.compile(r'\s*"?Include On Export"?([,;\t])', re.IGNORECASE)
# A spreadsheet leaves its separators before and after a word, and darktable reads them as indentation.
_PADDING = " \xa0\t,;"


@dataclass
class ListedWord:
    path: Keyword
    is_category: bool = False
    synonyms: list[str] = field(default_factory=list)


def read(file: Path) -> dict[str, ListedWord]:
    """By key, parents first. Our own predictions, and programs' bookkeeping, are left out."""
    words: dict[str, ListedWord] = {}
    above: list[tuple[str, Keyword]] = []  # the last word at each depth, with its indentation
    for number, line in _lines(file):
        try:
            indent, text = _split(line)
            parent = _parent(above, indent)
            if _is_enclosed(text, "{}"):
                _add_synonym(words, parent, text[1:-1].strip())
                continue
            is_category = _is_enclosed(text, "[]")
            path = (*parent, *(levels_of(text[1:-1] if is_category else text) or ("",)))
            above.append((indent, path))
            if identity(path[0]) not in (ROOT_KEY, *BOOKKEEPING):
                _add_word(words, path, len(parent), is_category)
        except (ValueError, TaggerError) as error:
            raise TaggerError(f"{file}, line {number}: {error}") from None
    if not words:
        raise TaggerError(f"{file}: it has no keywords")
    return words


def as_text(words: Iterable[ListedWord]) -> tuple[str, list[Keyword]]:
    """From words that follow their parents. Returns the list, and the keywords that none can hold."""
    lines, left_out = [], list[Keyword]()
    for word in words:
        text, indent = word.path[-1], "\t" * (len(word.path) - 1)
        is_below_one = bool(left_out) and word.path[:-1] in left_out
        is_marked = (_is_enclosed(text, "[]") and not word.is_category) or _is_enclosed(text, "{}")
        if is_below_one or is_marked or not storable(text) or _split(text) != ("", text):
            left_out.append(word.path)
            continue
        lines.append(f"{indent}[{text}]\n" if word.is_category else f"{indent}{text}\n")
        lines += [f"{indent}\t{{{synonym}}}\n" for synonym in word.synonyms]
    return "".join(lines), left_out


def _lines(file: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that have a word."""
    text = unicodedata.normalize("NFC", read_text(file, MAX_BYTES))
    lines = list(enumerate(text.split("\n"), 1))
    if header := _CSV_HEADER.match(text):
        rows = ((number, next(csv.reader([line], delimiter=header[1]))) for number, line in lines)
        lines = [(number, "\t".join(cells[4:])) for number, cells in rows if any(cells)][1:]
    return ((number, line) for number, line in lines if line.strip().strip(_PADDING))


def _split(line: str) -> tuple[str, str]:
    """A line's indentation, and its word."""
    text = line.lstrip(_PADDING)
    indent, text = line[: len(line) - len(text)].replace("\xa0", " "), text.rstrip(_PADDING)
    if _is_enclosed(text, '""') and re.search('[,;"]', text[1:-1]):  # a spreadsheet quotes such a cell
        text = text[1:-1].replace('""', '"')
    return indent.rstrip(" ") or indent, text


def _parent(above: list[tuple[str, Keyword]], indent: str) -> Keyword:
    """Leave in `above` only the words that a line with this indentation stands below, and return the last."""
    if above and not (indent.startswith(above[-1][0]) or above[-1][0].startswith(indent)):
        raise ValueError("it mixes tabs and spaces, so its depth is unclear; indent with tabs alone")
    if above and len(indent) <= len(above[-1][0]):
        depths = [each for each, _ in above]
        if indent and indent not in depths:
            raise ValueError("it is not indented as far as any word above it, so its parent is unclear")
        del above[depths.index(indent) if indent in depths else 0 :]
    return above[-1][1] if above else ()


def _add_word(words: dict[str, ListedWord], path: Keyword, known: int, is_category: bool) -> None:
    """The first `known` levels are in the list already."""
    check_path(path, known)
    for branch in branches_of(path)[known:]:
        words.setdefault(key_of(branch), ListedWord(branch))
    words[key_of(path)].is_category |= is_category
    if len(words) > MAX_WORDS:
        raise ValueError(f"the list has more words than the limit of {MAX_WORDS:,}")


def _add_synonym(words: dict[str, ListedWord], path: Keyword, synonym: str) -> None:
    if not path:
        raise ValueError("a synonym must be indented below its word")
    if (word := words.get(key_of(path))) and synonym and synonym not in word.synonyms:
        check_keyword(synonym)
        word.synonyms.append(synonym)


def _is_enclosed(text: str, brackets: str) -> bool:
    return len(text) > 1 and text[0] + text[-1] == brackets
