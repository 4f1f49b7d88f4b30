"""Our own feature sets and models, as a plugin like any other. Each is imported when it is made."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from fuzzytagger.errors import TaggerError
from fuzzytagger.library.plugins.hookspecs import hookimpl

if TYPE_CHECKING:
    from fuzzytagger.model.interface import KeywordModel
    from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
    from fuzzytagger.settings import Settings
    from fuzzytagger.vision.interface import FeatureSet


@hookimpl
def feature_sets(settings: Settings) -> dict[str, Callable[[], FeatureSet]]:
    return {
        "siglip": lambda: _lazily("vision.siglip.features", "Siglip")(settings.weights),
        "moments": _lazily("vision.moments", "ColourMoments"),
        "descriptors": _lazily("vision.descriptors", "Descriptors"),
    }


@hookimpl
def keyword_models(
    settings: Settings, vocabulary: Vocabulary
) -> dict[str, Callable[[FeatureSet | None], KeywordModel]]:
    def default(features: FeatureSet | None) -> KeywordModel:
        from fuzzytagger.model.learning.default import DefaultModel
        from fuzzytagger.vision.siglip.features import Siglip

        if features is None:
            features = Siglip(settings.weights)
        if not isinstance(features, Siglip):
            raise TaggerError("The default model works on the features called 'siglip' alone.")
        return DefaultModel(vocabulary, features)

    return {
        "default": default,
        "cmrm": _lazily("model.papers.relevance", "Cmrm"),
        "fcmrm": _lazily("model.papers.relevance", "Fcmrm"),
        "far": _lazily("model.papers.far", "Far"),
    }


def _lazily(module: str, name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(import_module(f"fuzzytagger.{module}"), name)(*arguments)
