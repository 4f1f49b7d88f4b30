"""What a mistyped word may have been meant to be."""

from collections.abc import Iterable

LONG_WORD = 8  # letters, from which a word may have two slips


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """The first of those that are fewest slips away, or None if none is close."""
    if len(word) < 3 or any(map(str.isdigit, word)):
        return None
    near = [each for each in candidates if each != word and abs(len(each) - len(word)) <= 2]
    allowed = (1, 2) if len(word) >= LONG_WORD else (1,)
    return next((each for slips in allowed for each in near if _is_within(word, each, slips)), None)


def _is_within(word: str, other: str, slips: int) -> bool:
    """A slip is a letter that is wrong, missing or too many, or two that are swapped."""
    if word == other or not slips:
        return word == other
    while word[:1] == other[:1]:
        word, other = word[1:], other[1:]
    mended = (word[1:], other[1:]), (word[1:], other), (word, other[1:]), (word[1::-1] + word[2:], other)
    return any(_is_within(*pair, slips - 1) for pair in mended)
