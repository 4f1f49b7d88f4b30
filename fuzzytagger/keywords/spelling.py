"""When two spellings are the same keyword."""

import unicodedata
from functools import lru_cache


@lru_cache(maxsize=1 << 14)
def identity(word: str) -> str:
    """`Dog` and `dog` are one keyword. `rose` and `rosé`, or `glass` and `glasses`, are two."""
    return unicodedata.normalize("NFC", " ".join(word.split()).casefold())


def fold(word: str) -> str:
    """The looser form that searches compare: without Latin, Greek or Cyrillic accents either."""
    if word.isascii():
        return " ".join(word.lower().split())
    letters = unicodedata.normalize("NFKD", identity(word))
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
