"""Keywords for your photos, predicted on your own computer and learned from your corrections."""

from typing import TYPE_CHECKING, Any

from fuzzytagger.version import __version__

if TYPE_CHECKING:
    from fuzzytagger.errors import PhotoError, TaggerError
    from fuzzytagger.library.library import Library
    from fuzzytagger.library.photo import Photo
    from fuzzytagger.library.plugins.hookspecs import hookimpl

__all__ = ["Library", "Photo", "PhotoError", "TaggerError", "__version__", "hookimpl"]

_MODULES = {
    "Library": "library.library",
    "Photo": "library.photo",
    "PhotoError": "errors",
    "TaggerError": "errors",
    "hookimpl": "library.plugins.hookspecs",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command pays only for what it needs."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
