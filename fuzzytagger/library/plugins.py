"""Feature sets and keyword models by name, and the hooks of other people's code."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.errors import TaggerError

if TYPE_CHECKING:
    from fuzzytagger.library.photo import Photo
    from fuzzytagger.model.interface import KeywordModel
    from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
    from fuzzytagger.settings import Settings


class Plugins:
    def model(self, settings: Settings, vocabulary: Vocabulary) -> KeywordModel:
        from fuzzytagger.model.learning.default import DefaultModel
        from fuzzytagger.vision.siglip.features import Siglip

        if settings.model != "default":
            raise TaggerError(f"There is no model called {settings.model!r}.")
        return DefaultModel(vocabulary, Siglip(settings.weights))

    def suggest(self, path: Path) -> dict[str, float]:
        return {}

    def announce(self, photo: Photo) -> None:
        pass
