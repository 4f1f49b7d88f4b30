"""The owner's settings, over the defaults in the project's `config.toml`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fuzzytagger.errors import TaggerError
from fuzzytagger.places import expand_home, shipped
from fuzzytagger.textfile import is_present, read_text

CHOICES = {
    "write": ("file", "sidecar", "none"),
    "sidecar": ("photo.ext.xmp", "photo.xmp"),
    "keywords": ("fewer", "balanced", "more"),
    "places": ("index", "keywords"),
}
MOST_WORKERS = 256
MAX_BYTES = 1_000_000


@dataclass(frozen=True)
class Settings:
    """Each setting is explained in `config.toml`."""

    folders: tuple[Path, ...]
    exclude: tuple[str, ...]
    write: str
    sidecar: str
    keywords: str
    places: str
    language: str
    model: str
    workers: int
    weights: Path | None

    @classmethod
    def load(cls, path: Path) -> "Settings":
        """Relative paths start at the settings file, so that they mean the same from any folder."""
        values = _read(shipped("config.toml"))
        given: set[str] = set()
        for key, value in (_read(path) if is_present(path) else {}).items():
            name = key.strip().lower()
            if name in given:
                raise TaggerError(f"{path}: {name} is set twice")
            given.add(name)
            if name not in values:
                raise TaggerError(f"{path}: there is no setting called {key!r}. {_hint(name, list(values))}")
            try:
                values[name] = _checked(name, value, values[name])
            except ValueError as wanted:
                raise TaggerError(f"{path}: {name} must be {wanted}, not {value!r}") from None

        def full_path(name: str, text: str) -> Path:
            if "\0" in text:
                raise TaggerError(f"{path}: {name}: {text!r} holds a character that no path can have")
            return path.parent / expand_home(text, f"{path}: {name}")

        values["folders"] = tuple(full_path("folders", text) for text in values["folders"])
        values["exclude"] = tuple(values["exclude"])
        values["weights"] = full_path("weights", values["weights"]) if values["weights"] else None
        return cls(**values)

    def has_default(self, *names: str) -> bool:
        defaults, values = _read(shipped("config.toml")), vars(self)
        return all(values[name] == defaults[name] for name in names)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, MAX_BYTES))
    except tomllib.TOMLDecodeError as error:
        advice = """Text goes in straight quotes, and a Windows path in single ones: 'C:\\Photos'"""
        raise TaggerError(f"{path}: {error}. {advice}") from None


def _checked(name: str, value: Any, default: Any) -> Any:
    """The value in the default's form, or a ValueError that says what is wanted."""
    if isinstance(default, list):
        texts = value if isinstance(value, list) else [value]
        if not all(isinstance(text, str) for text in texts):
            raise ValueError('a list of texts, such as ["a", "b"]')
        return [text for text in texts if text.strip()]
    if isinstance(default, int):
        if not str(value).strip().isdecimal() or int(value) > MOST_WORKERS:
            raise ValueError(f"a whole number from 0 to {MOST_WORKERS}")
        return int(value)
    if not isinstance(value, str):
        raise ValueError("a text in quotes")
    text = value.strip() if name == "weights" else value.strip().lower()
    if name in CHOICES and text not in CHOICES[name]:
        raise ValueError(" or ".join(f'"{choice}"' for choice in CHOICES[name]))
    return text


def _hint(name: str, names: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, names, 1)
    return (
        f"Did you mean {close[0]!r}?" if close else f"The settings, under no heading, are {', '.join(names)}."
    )
