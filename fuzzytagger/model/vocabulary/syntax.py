"""The lines of a vocabulary file. The shipped words, the languages and the owner's file share them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fuzzytagger.errors import TaggerError
from fuzzytagger.textfile import read_text

LARGEST_FILE = 1_000_000  # bytes: some ten times the shipped words
LONGEST_WORD = 64  # what an IPTC keyword holds

# After a word: it is common in photos; it must be beyond doubt, like a breed or a landmark; it is rare.
COMMON, CERTAIN, RARE = MARKS = "*", "??", "?"

# Photo programs cut keywords at `,;|/`, and the rest is this file's own punctuation.
FORBIDDEN = re.compile(r'[,;|/<>=:!?*#"“”„(){}\[\]\x00-\x1f\x7f]')
DASH = re.compile(r" [-–—] ")
COMMENT = re.compile(r"(^|\s)#.*")
# A bare word that is indented below another, a {synonym} or a [category], or the header of Lightroom's CSV.
KEYWORD_LIST = re.compile(
    r"""^(?P<indent>[ \t]*+)[^\n\#>:=!+]++\n (?:[ \t]*+\n)*+ (?P=indent)[ \t]++[^\n\#>:=!+]++$
      | ^[ \t]*+ (?:\{[^\n}]*+\}|\[[^\n\]]*+\]) [ \t]*+$
      | \AInclude\ On\ Export""",
    re.VERBOSE | re.MULTILINE,
)


class Definition(NamedTuple):
    """`parent > word*, synonym + companion: description`. A word in brackets is never written."""

    parents: list[str]
    word: str
    mark: str  # one of MARKS, or empty
    synonyms: list[str]
    companions: list[str]  # words that are nearly always in the picture too
    description: str


class Renaming(NamedTuple):
    """`word = label, synonym`"""

    word: str
    label: str
    synonyms: list[str]


class Blocking(NamedTuple):
    """`!word, word`"""

    words: list[str]


class Plurals(NamedTuple):
    """`+en, +s`: the endings that make a language's plurals."""

    endings: list[str]


Statement = Definition | Renaming | Blocking | Plurals


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that say something."""
    text = read_text(path, LARGEST_FILE)
    if found := KEYWORD_LIST.search(text):
        number = text.count("\n", 0, found.end()) + 1
        raise TaggerError(
            f"{path}, line {number}: this looks like a keyword list from Lightroom "
            "or darktable, whose names we would predict on any photo. Move the file to another folder, and "
            "run `tagger keywords --import FILE`. If it is meant as a vocabulary, take the indentation out."
        )
    for number, line in enumerate(text.split("\n"), 1):
        if line := " ".join((COMMENT.sub("", line) if "#" in line else line).split()):
            yield number, line


def parse(line: str) -> Statement:
    """Raises ValueError with the cause."""
    if line[0] == "!":
        return Blocking(_words(line[1:]))
    if line[0] == "+":
        return Plurals(_words(line.replace("+", "")))
    head, colon, description = line.partition(":")
    if "=" in head:
        word, _, spellings = line.partition("=")
        label, *synonyms = _words(spellings)
        return Renaming(_word(word), label, synonyms)
    if colon and not description:
        raise ValueError("a description must follow the colon")
    head, *companions = head.split(" + ")
    *parents, last = head.split(">")
    word, *synonyms = last.strip(", ").split(",")
    word = word.strip()
    mark = next((mark for mark in MARKS if word.endswith(mark)), "")
    word = word.removesuffix(mark)
    word = f"({_word(word[1:-1])})" if word[:1] + word[-1:] == "()" and not synonyms else _word(word)
    return Definition(
        [*map(_word, parents)],
        word,
        mark,
        [*map(_word, synonyms)],
        [*map(_word, companions)],
        description.strip(),
    )


def _words(text: str) -> list[str]:
    return [_word(word) for word in text.rstrip(", ").split(",")]


def _word(text: str) -> str:
    word = text.strip()
    if not word:
        raise ValueError("a word is missing")
    if found := FORBIDDEN.search(word):
        raise ValueError(f"a word can't hold {found[0]!r}, as {word[:LONGEST_WORD]!r} does")
    if not word[0].isalnum() or word[-1] == "-":
        raise ValueError(
            f"{word[:LONGEST_WORD]!r} is no word; write `word: description`, `old = new` or `!word`"
        )
    if len(word) > LONGEST_WORD or DASH.search(word):
        raise ValueError(
            f"a word has at most {LONGEST_WORD} letters and no dash; a description goes after a colon"
        )
    return word
