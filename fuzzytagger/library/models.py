"""The vocabulary and the model in use, loaded again when the owner or another process changes them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.index import Index
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.places import Places
from fuzzytagger.settings import Settings

if TYPE_CHECKING:
    from pathlib import Path

    from fuzzytagger.library.plugins.registry import Plugins
    from fuzzytagger.library.predictor import Predictor
    from fuzzytagger.model.interface import KeywordModel
    from fuzzytagger.model.store import ModelStore

FileStates = list[tuple[str, int, int]]


class Models:
    """Each part is imported when it is first needed, so that a search pays nothing for a model."""

    def __init__(self, places: Places, settings: Settings, index: Callable[[], Index]) -> None:
        self._places, self._settings, self._index = places, settings, index
        self._vocabulary: tuple[FileStates, Vocabulary] | None = None
        self._predictor: Predictor | None = None
        self._setting = _states([places.settings]), settings.keywords

    @cached_property
    def plugins(self) -> Plugins:
        from fuzzytagger.library.plugins.registry import Plugins

        return Plugins()

    @cached_property
    def store(self) -> ModelStore:
        from fuzzytagger.model.store import ModelStore

        return ModelStore(self._places.models)

    @property
    def vocabulary(self) -> Vocabulary:
        places, states = self._places, _states(self._vocabulary_files())
        if not self._vocabulary or self._vocabulary[0] != states:
            self._vocabulary = (
                states,
                Vocabulary.load(places.vocabulary, self._settings.language, places.languages),
            )
        return self._vocabulary[1]

    def untrained(self) -> KeywordModel:
        """The model that the settings name, as it is before any training."""
        return self.plugins.model(self._settings, self.vocabulary)

    def predictor(self) -> Predictor:
        from fuzzytagger.library.predictor import Predictor, version_of

        model, vocabulary, current = self.untrained(), self.vocabulary, self._predictor
        store, keywords = self.store, self._keywords()
        version = version_of(model, store, vocabulary, self.plugins.version, keywords)
        if not current or current.version != version:
            current = Predictor.load(model, store, vocabulary, self._index(), keywords, version)
            self._predictor = current
        return current

    def unload(self) -> None:
        self._predictor = None

    def sources(self) -> FileStates:
        """The state of the files that the model and the vocabulary come from, which is cheap to poll."""
        return _states(
            [self._places.settings, *self._vocabulary_files(), *self._places.models.glob("*/*/*.json")]
        )

    def _keywords(self) -> str:
        """This one setting is read again when it changes, or a daemon would undo what `tagger tag` did."""
        if (states := _states([self._places.settings])) != self._setting[0]:
            with suppress(TaggerError):  # the owner is still editing it
                self._setting = states, Settings.load(self._places.settings).keywords
        return self._setting[1]

    def _vocabulary_files(self) -> list[Path]:
        return [self._places.vocabulary, *self._places.languages.glob("*.txt")]


def _states(paths: list[Path]) -> FileStates:
    states = []
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            states.append((str(path), status.st_mtime_ns, status.st_size))
    return states
