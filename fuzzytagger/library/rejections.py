"""How a rejected word is kept, so that it holds in every language and under every renaming."""

from collections.abc import Iterable

from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.words import identity


def kept_as(word: str, vocabulary: Vocabulary) -> str:
    """A label is kept as its name. Any other spelling stays, as that is what must leave the file."""
    name = vocabulary.name(word)
    return name if name in vocabulary and identity(vocabulary.label(name)) == identity(word) else word


def name_of(rejection: str, vocabulary: Vocabulary) -> str:
    """A name stands for itself, even where it is another word's label: `boot` is German for boat."""
    return rejection if rejection in vocabulary else vocabulary.name(rejection)


def by_spelling(rejections: Iterable[str], vocabulary: Vocabulary) -> dict[str, str]:
    """The rejections, by the identity of each spelling that a file may have them in."""
    return {identity(text): word for word in rejections for text in (word, vocabulary.label(word))}
