"""Regular plurals. Irregular ones are listed as synonyms."""

from collections.abc import Iterable

# Pairs of a singular's ending and its plural's.
Endings = Iterable[tuple[str, str]]
ENGLISH = (("", "s"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), *((end, end + "es") for end in "sxzho"))


def forms(word: str, endings: Endings) -> list[str]:
    """What the word could be in the other number. Some are no words, and so match nothing."""
    return [
        word.removesuffix(old) + new
        for pair in endings
        for old, new in (pair, pair[::-1])
        if word.endswith(old) and len(word) - len(old) > 1
    ]
