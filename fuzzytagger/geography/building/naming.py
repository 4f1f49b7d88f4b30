"""An area's names while they are gathered from several sources."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path


def read_data_lines(name: str) -> list[str]:
    """The lines of a text file in this folder, without its comments."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


ENGLISH_WORDS = frozenset(" ".join(read_data_lines("english_words.txt")).split())


@dataclass(slots=True)
class Naming:
    english: str
    labels: dict[str, str] = field(default_factory=dict)  # by language
    others: set[str] = field(default_factory=set)

    def all_names(self) -> set[str]:
        return {self.english, *self.labels.values(), *self.others}

    def searchable_names(self) -> set[str]:
        """All names but those that would be mistaken for an English word or a letter."""
        names = {name for name in self.all_names() if name.lower() not in ENGLISH_WORDS}
        return {self.english} | {name for name in names if len(name) > 1 or not name.isascii()}


def plain_words(name: str) -> list[str]:
    """A name's words without case, accents or punctuation, for comparing the spellings of two sources."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"\w+", "".join(letter for letter in letters if not unicodedata.combining(letter)))
