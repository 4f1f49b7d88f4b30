"""What the rest of the program asks of a keyword model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image

    from fuzzytagger.model.verdict import Verdict
    from fuzzytagger.vision.interface import FeatureSet
    from fuzzytagger.vision.regions import Regions, View


@dataclass(frozen=True)
class Examples:
    """Photos to learn from. Every sequence has one item a photo; those with a default may be left empty.

    A word that is neither positive nor negative for a photo is unknown, and a photo may have no word at all.
    """

    regions: Regions
    positive: Sequence[frozenset[str]]  # the owner's words
    negative: Sequence[frozenset[str]] = ()  # the words that the owner rejected
    taught: Sequence[frozenset[str]] = ()  # of the positive words, those that did not come with the file
    days: Sequence[str] = ()  # when it was taken, as "2023-06-14", or ""
    folders: Sequence[str] = ()
    keys: Sequence[str] = ()  # what a `Reason` calls the photo: in a library, its `Entry.key`
    library_size: int = 0  # how many photos there are in all, if the unlabelled ones here are only a sample


@dataclass(frozen=True)
class Reason:
    """One thing that counted for a word or against it."""

    kind: str  # such as "region", "blob", "rule" or "examples"
    text: str  # in plain words, with no full stop
    weight: float = 0.0  # how much it counted, on the model's own scale; below zero, against the word
    region: int | None = None  # a row of `Regions.vectors`; 0 is the whole photo
    photos: tuple[str, ...] = ()  # the owner's photos behind it, weightiest first, from `Examples.keys`
    figures: str = ""  # the numbers behind it, which are shown on request


class KeywordModel(Protocol):
    """Regions in, keywords out. It is cheap to make, and loads what it needs at first use."""

    @property
    def name(self) -> str: ...

    @property
    def features(self) -> FeatureSet: ...

    @property
    def words(self) -> Sequence[str]:
        """The W words that it knows, in the order of the columns below."""

    def fit(self, examples: Examples) -> None:
        """Learn from these examples alone, forgetting earlier ones. The same examples give the same state."""

    def degrees(self, regions: Regions) -> NDArray[np.float32]:
        """(N, W), from 0 to 1. A word is given from 0.5 up, unless this is a `CalibratedModel`."""

    def scores(self, regions: Regions) -> NDArray[np.float32]:
        """(N, W), comparable across words and photos: what an evaluation ranks by."""

    def explain(self, regions: Regions, word: str) -> list[Reason]:
        """What counted for and against a word in one photo, weightiest first."""

    def state(self) -> dict[str, NDArray[Any]]:
        """All that was learned, as arrays of numbers or strings."""

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        """Take up a state. An empty one is that of a model that was never fitted."""


@runtime_checkable
class JudgingModel(KeywordModel, Protocol):
    """A model that says, for each word of its examples, whether it learned the word, or why not."""

    @property
    def verdicts(self) -> Mapping[str, Verdict]: ...


@runtime_checkable
class CalibratedModel(KeywordModel, Protocol):
    """A model whose degrees are the chances that its words are right."""

    @property
    def needed(self) -> float:
        """The degree from which a word is given, under default settings."""


@runtime_checkable
class LocatingModel(KeywordModel, Protocol):
    """A model that can look at a photo again, to show where a word is."""

    def survey(self, image: Image) -> list[View]:
        """The slow part, which serves for every word."""

    def outline(self, views: list[View], word: str) -> NDArray[np.bool_] | None:
        """A grid over the upright photo, or None if it can't tell."""


@runtime_checkable
class TunableModel(Protocol):
    """A model with settings that an evaluation may change before it is fitted."""

    def tunable_settings(self) -> Mapping[str, object]:
        """Each setting's name and present value."""

    def tune(self, name: str, value: object) -> None:
        """Change one setting. A value that is out of range is a TaggerError."""
