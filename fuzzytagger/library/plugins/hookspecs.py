"""What a Python plugin can do.

A plugin is a module in the entry-point group `fuzzytagger`. It defines any of these functions, marked with
`@hookimpl`, and names only the arguments that it needs.
"""
# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from pathlib import Path

    from fuzzytagger.library.photo import Photo
    from fuzzytagger.model.interface import KeywordModel
    from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
    from fuzzytagger.settings import Settings
    from fuzzytagger.vision.interface import FeatureSet

GROUP = "fuzzytagger"
hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def feature_sets(settings: Settings) -> Mapping[str, Callable[[], FeatureSet]]:
    """Ways to segment and describe a photo: by name, what makes each."""


@hookspec
def keyword_models(
    settings: Settings, vocabulary: Vocabulary
) -> Mapping[str, Callable[[FeatureSet | None], KeywordModel]]:
    """Keyword models: by name, what makes each from a feature set. Given None, a model picks its own."""


@hookspec
def suggest_keywords(path: Path) -> Mapping[str, float] | None:
    """More keywords or paths for a photo, each with a score from 0 to 1. They are given from 0.5 up."""


@hookspec
def keywords_changed(photo: Photo) -> None:
    """Called once a photo is new to the index, or has gained, lost or rejected a keyword."""
