"""Where fuzzytagger keeps things."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from fuzzytagger.errors import TaggerError

APP = "fuzzytagger"


@dataclass(frozen=True)
class Places:
    """The folders of one library."""

    config: Path
    data: Path

    @classmethod
    def find(cls, home: str | os.PathLike[str] | None = None) -> "Places":
        """Everything in `home` or `FUZZYTAGGER_HOME`, or else in the platform's usual folders."""
        origin = "home" if home else "FUZZYTAGGER_HOME"
        if home := home or os.environ.get("FUZZYTAGGER_HOME"):
            folder = expand_home(home, origin).absolute()
            return cls(folder, folder)
        return cls(platformdirs.user_config_path(APP, False), platformdirs.user_data_path(APP, False))

    @property
    def settings(self) -> Path:
        return self.config / "config.toml"

    @property
    def vocabulary(self) -> Path:
        return self.config / "vocabulary.txt"

    @property
    def languages(self) -> Path:
        return self.config / "languages"

    @property
    def index(self) -> Path:
        return self.data / "index"

    @property
    def tree(self) -> Path:
        return self.data / "tree.json"

    @property
    def unfinished(self) -> Path:
        """This file exists while a change to the keyword tree is under way, or if one was interrupted."""
        return self.data / "unfinished"

    @property
    def models(self) -> Path:
        return self.data / "models"


def expand_home(path: str | os.PathLike[str], origin: str) -> Path:
    """A path with its leading `~` or `~user` spelled out. `origin` tells an error where it was typed."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        first = Path(path).parts[0]
        advice = (
            f"For a folder in your own home, write ~/{first[1:]}" if first != "~" else "Give the full path"
        )
        raise TaggerError(f"{origin}: {first!r} is not the home folder of any user. {advice}") from None


def cache_folder() -> Path:
    """What every library of this user shares, and can be made again: weights and cached features."""
    return platformdirs.user_cache_path(APP, False)


def shipped(name: str) -> Path:
    """A file from the project's root. A wheel carries it inside the package, a checkout beside it."""
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name
