"""What the rest of the program asks of a feature set, and of whatever runs one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from collections.abc import Sequence
    from concurrent.futures import Future
    from pathlib import Path

    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image

    from fuzzytagger.vision.regions import Regions


@runtime_checkable
class FeatureSet(Protocol):
    """Segments a photo and describes its regions. It is cheap to make, and is pickled to each worker."""

    name: str
    version: str  # changes whenever the vectors would; usable as a folder's name
    size: int  # photos are decoded to no less than this many pixels a side

    def prepare(self) -> None:
        """Fetch whatever `describe` needs on this computer. Quick when it is there already."""

    def describe(self, image: Image) -> Regions:
        """The regions of an upright RGB image."""


@runtime_checkable
class TextEmbedding(FeatureSet, Protocol):
    """A feature set that also places texts among its regions' vectors, so that the two can be compared."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector for each text."""


@runtime_checkable
class NamedFeatures(FeatureSet, Protocol):
    """A feature set in which each number of a vector has a name, such as "green", that rules can use."""

    @property
    def attributes(self) -> Sequence[str]: ...


@runtime_checkable
class RevisedFeatures(FeatureSet, Protocol):
    """A feature set that now keeps more of a photo than it once did under the same version."""

    def is_outdated(self, regions: Regions) -> NDArray[np.bool_]:
        """For one photo or each of a stack: whether to describe it again. Until then its regions serve."""


class Executor(Protocol):
    """Decodes and describes photos side by side, on this computer or on a cluster."""

    capacity: int  # how many photos to keep in flight so that no worker waits

    def submit(self, path: Path) -> Future[Regions]:
        """A photo that can't be decoded, or crashes or hangs its decoder, fails with `PhotoError`."""

    def close(self) -> None:
        """Stop the workers at once and give their memory back."""
