"""The vocabulary and the model in use, loaded again when the owner or another process changes them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from fuzzytagger import storage
from fuzzytagger.errors import TaggerError
from fuzzytagger.index.index import Index
from fuzzytagger.keywords.decisions import Decisions
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.places import Places
from fuzzytagger.settings import Settings

if TYPE_CHECKING:
    from pathlib import Path

    from fuzzytagger.library.plugins.registry import Plugins
    from fuzzytagger.library.predictor import Predictor
    from fuzzytagger.model.interface import KeywordModel
    from fuzzytagger.model.store import ModelStore, TaughtWords
    from fuzzytagger.vision.interface import FeatureSet

DECISIONS_FORMAT = 1

FileStates = list[tuple[str, int, int]]


class Models:
    """Each part is imported when it is first needed, so that a search pays nothing for a model."""

    def __init__(self, places: Places, settings: Settings, index: Callable[[], Index]) -> None:
        self._places, self._settings, self._index = places, settings, index
        self._vocabulary: tuple[FileStates, Vocabulary] | None = None
        self._predictor: Predictor | None = None
        self._features: FeatureSet | None = None
        self._setting = _states([places.settings]), settings

    @cached_property
    def plugins(self) -> Plugins:
        from fuzzytagger.library.plugins.registry import Plugins

        return Plugins()

    @cached_property
    def store(self) -> ModelStore:
        from fuzzytagger.model.store import ModelStore

        return ModelStore(self._places.models)

    @property
    def language(self) -> str:
        return self._settings.language

    @property
    def vocabulary(self) -> Vocabulary:
        states, loaded = _states(self._vocabulary_files()), self._vocabulary
        if not loaded or loaded[0] != states:
            self._vocabulary = loaded = states, self.vocabulary_with(_read_decisions(self._places.tree))
        return loaded[1]

    def vocabulary_with(self, decisions: Decisions) -> Vocabulary:
        places = self._places
        return Vocabulary.load(places.vocabulary, self._settings.language, places.languages, decisions)

    def decide(self, change: Callable[[Decisions], Decisions]) -> None:
        """Change the owner's decisions. The caller brings the photos up to them."""
        with self._index().writing():
            before = _read_decisions(self._places.tree)
            if (after := change(before)) != before:
                storage.save_document(self._places.tree, DECISIONS_FORMAT, vars(after))
                self._vocabulary = None

    def untrained(self, vocabulary: Vocabulary | None = None) -> KeywordModel:
        """The model that the settings name, as it is before any training."""
        return self.plugins.model(self._settings, vocabulary or self.vocabulary)

    def features(self) -> FeatureSet:
        """That model's feature set, which is kept so that its text encoder is loaded once."""
        from fuzzytagger.vision.siglip.features import Siglip

        if not (features := self._features):
            is_default = self._settings.model == "default"  # then the plugins, which load slowly, have no say
            features = Siglip(self._settings.weights) if is_default else self.untrained().features
            self._features = features
        return features

    def taught(self) -> TaughtWords:
        """The words that the model in use was taught, by the names that they have now."""
        from fuzzytagger.library.model_upgrade import taught_words

        model, vocabulary = self.untrained(), self.vocabulary
        spellings = vocabulary.decisions.spellings_in(self.store.version(model))
        taught = taught_words(model, self.store, self._index(), vocabulary)
        return taught.renamed({name: vocabulary.name(text) for name, text in spellings.items()})

    def predictor(self) -> Predictor:
        from fuzzytagger.library.predictor import Predictor, version_of

        vocabulary, current = self.vocabulary, self._predictor
        model, store, settings = self.untrained(vocabulary), self.store, self._current_settings()
        version = version_of(model, store, vocabulary, self.plugins.version, settings)
        if not current or current.version != version or current.vocabulary is not vocabulary:
            current = Predictor.load(
                model, store, vocabulary, self._index(), settings, version, self.taught()
            )
            self._predictor = current
        return current

    def unload(self) -> None:
        self._predictor = self._features = None

    def sources(self) -> FileStates:
        """The state of the files that the model and the vocabulary come from, which is cheap to poll."""
        return _states(
            [self._places.settings, *self._vocabulary_files(), *self._places.models.glob("*/*/*.json")]
        )

    def _current_settings(self) -> Settings:
        """Two settings are read again when they change, or a daemon would undo what `tagger tag` did."""
        if (states := _states([self._places.settings])) != self._setting[0]:
            with suppress(TaggerError):  # the owner is still editing it
                now = Settings.load(self._places.settings)
                self._setting = states, replace(self._settings, keywords=now.keywords, places=now.places)
        return self._setting[1]

    def _vocabulary_files(self) -> list[Path]:
        return [self._places.vocabulary, self._places.tree, *self._places.languages.glob("*.txt")]


def _read_decisions(path: Path) -> Decisions:
    """Carrying on without them would bring back words that the owner has blocked or renamed."""
    fields = {name: type(value) for name, value in vars(Decisions()).items()}
    try:
        found = storage.read_document(path, DECISIONS_FORMAT, **fields)
    except storage.DamagedDocument as error:
        lost = "the imported lists, and which of our words you have blocked or renamed"
        raise TaggerError(f"{error}. Restore it from a backup, or delete it and lose {lost}.") from None
    return Decisions(**{name: found[name] for name in fields}) if found else Decisions()


def _states(paths: list[Path]) -> FileStates:
    states = []
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            states.append((str(path), status.st_mtime_ns, status.st_size))
    return states
