"""The keywords that come from outside the model: from plugins and, if the owner wishes, from a position."""

from collections.abc import Iterator
from typing import NamedTuple

from fuzzytagger.geography import gazetteer
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.paths import Keyword, branches_of, key_of, levels_of
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

PLACES_ROOT = {"en": "Places", "de": "Orte", "fr": "Lieux", "es": "Lugares"}


class Suggestion(NamedTuple):
    """A word alone takes its place in the vocabulary, if it has one. A path stands where it says."""

    path: Keyword
    degree: float
    reason: str  # a sentence for explanations

    @property
    def keywords(self) -> list[Keyword]:
        """Each level of a path is a keyword, except the first, which is only a heading."""
        return branches_of(self.path)[1:] or [self.path]


def suggestions_for(entry: Entry, vocabulary: Vocabulary, place_language: str) -> Iterator[Suggestion]:
    """With no `place_language`, places are no keywords."""
    for plugin, words in entry.suggestions.items():
        name = plugin.rpartition("=")[0]
        reason = f"The plugin {name} suggested it." if name else "A plugin suggested it."
        for text, degree in words.items():
            path = levels_of(text)
            is_ours = len(path) > 1 and key_of(path) == key_of(vocabulary.path(vocabulary.name(path[-1])))
            yield Suggestion(path[-1:] if is_ours else path, degree, reason)
    if place_language and entry.facts and entry.facts.areas:
        labels = dict.fromkeys(gazetteer.label(area, place_language) for area in entry.facts.areas)
        root = PLACES_ROOT.get(place_language, PLACES_ROOT["en"])
        yield Suggestion((root, *labels), 1.0, "The photo's GPS position lies there.")
