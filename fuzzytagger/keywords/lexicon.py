"""What this package needs to know of the vocabulary."""

from typing import Protocol

from fuzzytagger.keywords.spelling import identity


class Lexicon(Protocol):
    """A word's *name* is the same in every language. Its *label* is what the owner sees."""

    def __contains__(self, name: object) -> bool: ...

    def name(self, text: str) -> str:
        """The name of a word in any spelling. An unknown word is its own name."""

    def label(self, name: str) -> str: ...

    def path(self, name: str) -> tuple[str, ...]:
        """The labels of the word's parents from the top down, and then its own."""


def name_of(text: str, lexicon: Lexicon) -> str:
    """For a text that may be a name already. The name `boot` is footwear, though it is German for boat."""
    return text if text in lexicon else lexicon.name(text)


def recorded_spelling(text: str, lexicon: Lexicon) -> str:
    """How our record spells a rejected word, or "" if the word is not in the vocabulary.

    A label is recorded by its name, so that the rejection holds in every language.
    """
    name = lexicon.name(text)
    if name not in lexicon:
        return ""
    return name if identity(lexicon.label(name)) == identity(text) else text
