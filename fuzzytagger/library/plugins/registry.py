"""Feature sets and keyword models by name, and the hooks of other people's code."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

from fuzzytagger.errors import TaggerError
from fuzzytagger.keywords.paths import levels_of
from fuzzytagger.library.plugins import builtin, hookspecs
from fuzzytagger.metadata.fields import check_keyword, check_path
from fuzzytagger.model.interface import Examples, JudgingModel, KeywordModel, Reason, TunableModel
from fuzzytagger.version import __version__
from fuzzytagger.vision.interface import FeatureSet

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from fuzzytagger.index.entry import Suggestions
    from fuzzytagger.library.photo import Photo
    from fuzzytagger.model.verdict import Verdict
    from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
    from fuzzytagger.settings import Settings
    from fuzzytagger.vision.regions import Regions

log = logging.getLogger(__name__)

BUILT_IN = "built-in"
MOST_SUGGESTIONS = 100  # from one plugin for one photo
FAULTS = (Exception, SystemExit)

Makers = dict[str, tuple["Plugin", Callable[..., Any]]]


class Plugin:
    """Each has a pluggy registry of its own, since a shared one stops at the first hook that raises."""

    def __init__(self, name: str, version: str, load: Callable[[], object]) -> None:
        self.name, self.version, self.error = name, version, ""
        self.hooks: dict[str, pluggy.HookCaller] = {}
        with self.excused("to load"):
            registry = pluggy.PluginManager(hookspecs.GROUP)
            registry.add_hookspecs(hookspecs)
            registry.register(module := load(), name)
            registry.check_pending()
            self.hooks = {hook.name: hook for hook in registry.get_hookcallers(module) or ()}

    @property
    def key(self) -> str:
        """What its suggestions are stored under."""
        return f"{self.name}={self.version}"

    def answers(self, hook: str, **arguments: object) -> list[Any]:
        return self.hooks[hook](**arguments) if hook in self.hooks else []

    def failure(self, doing: str, error: BaseException) -> str:
        cause = str(error) if isinstance(error, TaggerError) else f"{type(error).__name__}: {error}"
        return f"The plugin {self.name} failed {doing} ({' '.join(cause.split())})."

    @contextmanager
    def excused(self, doing: str) -> Iterator[None]:
        """Name the first failure, and carry on without whatever failed."""
        try:
            yield
        except FAULTS as error:
            if not self.error:
                self.error = self.failure(doing, error)
                log.warning("%s The rest carries on.", self.error)

    @contextmanager
    def blamed(self, doing: str) -> Iterator[None]:
        """For what nothing can carry on without. A fault in our own code keeps its traceback."""
        try:
            yield
        except FAULTS as error:
            if self.name == BUILT_IN or isinstance(error, TaggerError):
                raise
            raise TaggerError(self.failure(doing, error)) from error


class Plugins:
    """The built-in plugin and the installed ones. Of two that offer one name, the first keeps it."""

    def __init__(self) -> None:
        points = sorted(entry_points(group=hookspecs.GROUP), key=lambda point: point.name)
        self.all = [
            Plugin(BUILT_IN, __version__, lambda: builtin),
            *(Plugin(point.name, point.dist.version if point.dist else "", point.load) for point in points),
        ]

    @cached_property
    def version(self) -> str:
        """Changes when a plugin that suggests keywords comes, goes or is upgraded."""
        return " ".join(plugin.key for plugin in self._suggesting)

    @property
    def _suggesting(self) -> list[Plugin]:
        return [plugin for plugin in self.all if "suggest_keywords" in plugin.hooks]

    def feature_sets(self, settings: Settings) -> Makers:
        return self._makers("feature_sets", settings=settings)

    def models(self, settings: Settings, vocabulary: Vocabulary) -> Makers:
        return self._makers("keyword_models", settings=settings, vocabulary=vocabulary)

    def features(self, settings: Settings, name: str) -> FeatureSet:
        plugin, make = _named(self.feature_sets(settings), name, "feature set")
        with plugin.blamed(f"to make the feature set {name!r}"):
            return _as_features(make())

    def model(
        self,
        settings: Settings,
        vocabulary: Vocabulary,
        name: str | None = None,
        features: FeatureSet | None = None,
    ) -> KeywordModel:
        """An untrained model: by default the one that the settings name, on its own features."""
        name = name or settings.model
        plugin, make = _named(self.models(settings, vocabulary), name, "model")
        with plugin.blamed(f"to make the model {name!r}"):
            model: KeywordModel = make(features)
            _as_features(model.features)
            if model.name != name:  # what it learns is stored under its name
                raise ValueError(f"it calls itself {model.name!r}")
        return model if plugin.name == BUILT_IN else CheckedModel(plugin, model)

    def suggest(self, path: Path, known: Suggestions) -> Suggestions:
        """Each plugin's words for a photo. Only those whose answer is not `known` are asked.

        One that fails is left out, and so is asked again the next time.
        """
        found = {}
        for plugin in self._suggesting:
            with plugin.excused(f"on {path}"):
                found[plugin.key] = known[plugin.key] if plugin.key in known else _suggestions(plugin, path)
        return found

    def announce(self, photo: Photo) -> None:
        for plugin in self.all:
            with plugin.excused(f"on {photo.path}"):
                plugin.answers("keywords_changed", photo=photo)

    def _makers(self, hook: str, **arguments: object) -> Makers:
        makers: Makers = {}
        for plugin in self.all:
            with plugin.excused(f"in {hook}"):
                for answer in plugin.answers(hook, **arguments):
                    for name, make in _items(answer):
                        with plugin.excused(f"in {hook}"):
                            if name in makers:
                                raise TaggerError(f"the name {name!r} is taken by {makers[name][0].name}")
                            makers[name] = plugin, make
        return makers


class CheckedModel:
    """A plugin's model, whose failures and senseless answers stop the run with the plugin's name."""

    def __init__(self, plugin: Plugin, model: KeywordModel) -> None:
        self._plugin, self._model = plugin, model
        self.name, self.features = model.name, model.features

    @property
    def words(self) -> Sequence[str]:
        with self._blamed("words"):
            return self._model.words

    def fit(self, examples: Examples) -> None:
        with self._blamed("fit"):
            self._model.fit(examples)

    def degrees(self, regions: Regions) -> NDArray[np.float32]:
        with self._blamed("degrees"):
            degrees, words = self._model.degrees(regions), self._model.words
            shape = len(regions.vectors), len(words)
            if degrees.shape != shape or not ((degrees >= 0) & (degrees <= 1)).all():
                raise ValueError(f"it must return numbers from 0 to 1, of the shape {shape}")
            for word in words:
                try:
                    check_keyword(word)
                except TaggerError as error:
                    raise ValueError(error) from None
            return degrees

    def scores(self, regions: Regions) -> NDArray[np.float32]:
        with self._blamed("scores"):
            return self._model.scores(regions)

    def explain(self, regions: Regions, word: str) -> list[Reason]:
        with self._blamed("explain"):
            return self._model.explain(regions, word)

    def state(self) -> dict[str, NDArray[Any]]:
        with self._blamed("state"):
            return self._model.state()

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        with self._blamed("restore"):
            self._model.restore(state)

    # A plugin's model need not have these. One that lacks them judges no word and has no setting.

    @property
    def verdicts(self) -> Mapping[str, Verdict]:
        with self._blamed("verdicts"):
            return self._model.verdicts if isinstance(self._model, JudgingModel) else {}

    def tunable_settings(self) -> Mapping[str, object]:
        with self._blamed("tunable_settings"):
            return self._model.tunable_settings() if isinstance(self._model, TunableModel) else {}

    def tune(self, name: str, value: object) -> None:
        with self._blamed("tune"):
            if isinstance(self._model, TunableModel):
                self._model.tune(name, value)

    def _blamed(self, member: str) -> AbstractContextManager[None]:
        return self._plugin.blamed(f"in its model's {member}")


def _suggestions(plugin: Plugin, path: Path) -> dict[str, float]:
    """A bad word costs a plugin that word alone."""
    given = {}
    for answer in plugin.answers("suggest_keywords", path=path):
        if len(items := _items(answer)) > MOST_SUGGESTIONS:
            raise TaggerError(f"it suggested more than {MOST_SUGGESTIONS} keywords")
        for text, score in items:
            with plugin.excused(f"on {path}"):
                check_path(keyword := levels_of(text) or (text,))
                if not 0 <= score <= 1:
                    raise TaggerError(f"the score of {text!r} is not from 0 to 1")
                if score >= 0.5:
                    given["|".join(keyword)] = float(score)
    return given


def _items(answer: object) -> list[tuple[str, Any]]:
    if not isinstance(answer, Mapping) or not all(isinstance(key, str) for key in answer):
        raise TaggerError("it must return a dict whose keys are strings")
    return list(answer.items())


def _named(makers: Makers, name: str, kind: str) -> tuple[Plugin, Callable[..., Any]]:
    if name not in makers:
        raise TaggerError(f"There is no {kind} called {name!r}. There are: {', '.join(makers)}.")
    return makers[name]


def _as_features(made: object) -> FeatureSet:
    if not isinstance(made, FeatureSet):
        raise TypeError("a feature set needs a name, a version, a size, `prepare` and `describe`")
    return made
