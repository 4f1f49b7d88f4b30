"""Starting the daemon at login: a systemd user unit on Linux, a launchd agent on macOS."""

from __future__ import annotations

import os
import plistlib
import subprocess
import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

import platformdirs

from fuzzytagger.errors import TaggerError, cause_of
from fuzzytagger.places import APP, Places

# A service does not inherit the shell's environment, and must find the same library and weights.
INHERITED = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE")
RESTART_SECONDS = 30


class Service(ABC):
    """Each library has its own. `start` and `stop` return why they failed, or nothing."""

    def __init__(self, places: Places) -> None:
        self.name = APP
        self.environment = {name: os.environ[name] for name in INHERITED if os.environ.get(name)}
        if os.environ.get("FUZZYTAGGER_HOME"):
            self.name += f"-{zlib.crc32(os.fsencode(places.data)):08x}"
            self.environment["FUZZYTAGGER_HOME"] = str(places.data)

    @staticmethod
    def of(places: Places) -> Service:
        kinds: Mapping[str, type[Service]] = {"linux": Systemd, "darwin": Launchd}
        if sys.platform not in kinds:
            raise TaggerError(
                "`tagger service` knows Linux and macOS. On Windows, have Task Scheduler run `tagger watch` "
                "at log on, as docs/daemon.md shows."
            )
        return kinds[sys.platform](places)

    def install(self, command: Sequence[str]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.definition(command))

    def uninstall(self) -> None:
        self.path.unlink()

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @property
    @abstractmethod
    def log(self) -> str:
        """The command that shows the log."""

    @abstractmethod
    def definition(self, command: Sequence[str]) -> bytes: ...

    @abstractmethod
    def start(self) -> str: ...

    @abstractmethod
    def stop(self) -> str: ...


class Systemd(Service):
    @property
    def path(self) -> Path:
        return platformdirs.user_config_path("systemd") / "user" / f"{self.name}.service"

    @property
    def log(self) -> str:
        return f"journalctl --user -u {self.name}"

    def definition(self, command: Sequence[str]) -> bytes:
        # Variables are expanded in the arguments, but neither in the program's path nor in Environment.
        words = [_quoted(command[0]), *(_quoted(word).replace("$", "$$") for word in command[1:])]
        lines = [
            *("[Unit]", "Description=Give photos keywords as they arrive", "", "[Service]"),
            f"ExecStart={' '.join(words)}",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in self.environment.items()),
            *("Restart=on-failure", f"RestartSec={RESTART_SECONDS}"),
            "KillMode=mixed",  # the daemon stops its own workers
            "OOMPolicy=continue",  # and outlives one that a huge photo got killed
            "CPUWeight=20",  # niceness counts only within a service
            *("", "[Install]", "WantedBy=default.target", ""),
        ]
        return "\n".join(lines).encode()

    def install(self, command: Sequence[str]) -> None:
        """With the link that `systemctl enable` makes, so that it works where no user's systemd runs yet."""
        super().install(command)
        self._link.parent.mkdir(exist_ok=True)
        self._link.unlink(missing_ok=True)
        self._link.symlink_to(self.path)

    def uninstall(self) -> None:
        self._link.unlink(missing_ok=True)
        super().uninstall()
        self._systemctl("daemon-reload")

    def start(self) -> str:
        return self._systemctl("daemon-reload") or self._systemctl("restart", self.path.name)

    def stop(self) -> str:
        return self._systemctl("stop", self.path.name)

    @property
    def _link(self) -> Path:
        return self.path.parent / "default.target.wants" / self.path.name

    def _systemctl(self, *arguments: str) -> str:
        return _failure("systemctl", "--user", *arguments)


class Launchd(Service):
    @property
    def path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"

    @property
    def log(self) -> str:
        return f"tail ~/Library/Logs/{self.name}.log"

    def definition(self, command: Sequence[str]) -> bytes:
        agent = {
            "Label": self.name,
            "ProgramArguments": list(command),
            "EnvironmentVariables": self.environment,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_SECONDS,
            "ProcessType": "Background",
            "LowPriorityIO": True,
            "StandardErrorPath": str(Path.home() / "Library" / "Logs" / f"{self.name}.log"),
        }
        try:
            return plistlib.dumps(agent)
        except ValueError:
            raise TaggerError("launchd can't take a folder's name that has a control character.") from None

    def start(self) -> str:
        self.stop()  # launchd refuses to load an agent twice
        return _failure("launchctl", "bootstrap", self._domain, str(self.path))

    def stop(self) -> str:
        return _failure("launchctl", "bootout", f"{self._domain}/{self.name}")

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"


def _quoted(word: str) -> str:
    """One word of a unit file, whatever bytes it holds (systemd.syntax, "Quoting")."""
    escaped = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\x{b:02x}" for b in os.fsencode(word))
    return '"' + "".join(escaped).replace("%", "%%") + '"'


def _failure(*command: str) -> str:
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        return f"{command[0]}: {cause_of(error)}"
    return f"{command[0]}: {' '.join(result.stderr.split()) or 'it failed'}" if result.returncode else ""
