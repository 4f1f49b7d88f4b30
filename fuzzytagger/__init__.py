"""Keywords for your photos, predicted on your own computer and learned from your corrections."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuzzytagger.errors import PhotoError, TaggerError
    from fuzzytagger.library.library import Library
    from fuzzytagger.library.photo import Photo

__all__ = ["Library", "Photo", "PhotoError", "TaggerError"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command pays only for what it needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    module = "errors" if name.endswith("Error") else f"library.{name.lower()}"
    return getattr(import_module(f"{__name__}.{module}"), name)
