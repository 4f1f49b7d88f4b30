"""What the rest of the program asks of a feature set, and of whatever runs one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from concurrent.futures import Future
    from pathlib import Path

    from PIL.Image import Image

    from fuzzytagger.vision.regions import Regions


class FeatureSet(Protocol):
    """Segments a photo and describes its regions. It is cheap to make, and is pickled to each worker."""

    name: str
    version: str  # changes whenever the vectors would; usable as a folder's name
    size: int  # photos are decoded to no less than this many pixels a side

    def prepare(self) -> None:
        """Fetch whatever `describe` needs on this computer. Quick when it is there already."""

    def describe(self, image: Image) -> Regions:
        """The regions of an upright RGB image."""


class Executor(Protocol):
    """Decodes and describes photos side by side, on this computer or on a cluster."""

    capacity: int  # how many photos to keep in flight so that no worker waits

    def submit(self, path: Path) -> Future[Regions]:
        """A photo that can't be decoded, or crashes or hangs its decoder, fails with `PhotoError`."""

    def close(self) -> None:
        """Stop the workers at once and give their memory back."""
