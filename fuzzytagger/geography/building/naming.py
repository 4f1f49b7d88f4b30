"""An area's names while they are gathered from several sources."""

import re
import unicodedata
from dataclasses import dataclass, field


@dataclass(slots=True)
class Naming:
    english: str
    labels: dict[str, str] = field(default_factory=dict)  # by language
    others: set[str] = field(default_factory=set)

    def all_names(self) -> set[str]:
        return {self.english, *self.labels.values(), *self.others}


def plain_words(name: str) -> list[str]:
    """A name's words without case, accents or punctuation, for comparing the spellings of two sources."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"\w+", "".join(letter for letter in letters if not unicodedata.combining(letter)))
