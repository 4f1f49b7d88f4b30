"""Our side of the darktable plugin: putting it in place, and the messages that it exchanges with us."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from fuzzytagger.errors import TaggerError
from fuzzytagger.keywords.catalogue import Tags
from fuzzytagger.library.hosts.catalogue import Image, Reply
from fuzzytagger.places import expand_home, shipped

PROTOCOL = b"fuzzytagger 1"
FOLDER = "fuzzytagger"  # not in lua/, which darktable's script installer wants to itself
LINE = b'dofile(require("darktable").configuration.config_dir .. "/fuzzytagger/init.lua")'


def settings_folder() -> Path:
    """darktable follows GLib, which uses ~/.config on macOS too."""
    if sys.platform == "win32":
        return platformdirs.user_config_path("darktable", False)
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "darktable")


def install(settings: Path, command: Path) -> None:
    """The plugin is told where the `tagger` command is, since a desktop's PATH is not a shell's."""
    folder = settings / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    for script in shipped("plugins/darktable").glob("*.lua"):
        shutil.copyfile(script, folder / script.name)
    values = {"tagger": str(command)}
    if home := os.environ.get("FUZZYTAGGER_HOME"):
        values["home"] = str(expand_home(home, "FUZZYTAGGER_HOME").absolute())
    table = ", ".join(f"{name} = {lua_string(value)}" for name, value in values.items())
    (folder / "installed.lua").write_text(f"return {{{table}}}\n", encoding="ascii")
    if not is_installed(settings):
        lines = _luarc(settings)
        with (settings / "luarc").open("ab") as luarc:
            luarc.write((b"\n" if lines and not lines[-1].endswith(b"\n") else b"") + LINE + b"\n")


def uninstall(settings: Path) -> bool:
    """Whether there was anything to remove. The rest of luarc stays as it is."""
    found = is_installed(settings) or (settings / FOLDER).exists()
    if is_installed(settings):
        (settings / "luarc").write_bytes(b"".join(line for line in _luarc(settings) if line.strip() != LINE))
    if (settings / FOLDER).exists():
        shutil.rmtree(settings / FOLDER)
    return found


def is_installed(settings: Path) -> bool:
    return LINE in map(bytes.strip, _luarc(settings))


def lua_string(text: str) -> str:
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03}" for b in os.fsencode(text))
    return f'"{"".join(plain)}"'


def read_request(request: bytes) -> Iterator[Image]:
    """Fields end with NUL, and records with one more. The first record names the protocol.

    The others hold an id, a path, "known" or "new", then tags: each after = if it is attached now, and
    after < if it was at the last exchange.
    """
    protocol, *records = request.split(b"\0\0")
    if protocol != PROTOCOL:
        raise TaggerError("The plugin is from another version. Run `tagger plugin install darktable` again.")
    for record in records[:-1]:
        id, path, state, *tags = record.split(b"\0")
        before = _tags(tags, b"<") if state == b"known" else None
        yield Image(id.decode(), Path(os.fsdecode(path)), _tags(tags, b"="), before)


def reply_line(reply: Reply) -> bytes:
    """Between tabs: the id, each tag to detach after -, and each to attach after +, or ! for a failure."""
    changes = [f"-{'|'.join(tag)}" for tag in sorted(reply.detach)]
    changes += ["!"] if reply.attach is None else [f"+{'|'.join(tag)}" for tag in sorted(reply.attach)]
    return "\t".join([reply.image.id, *changes]).encode() + b"\n"


def _tags(fields: list[bytes], sign: bytes) -> Tags:
    names = (field[1:].decode(errors="surrogateescape") for field in fields if field.startswith(sign))
    return frozenset(tuple(name.split("|")) for name in names)


def _luarc(settings: Path) -> list[bytes]:
    luarc = settings / "luarc"
    return luarc.read_bytes().splitlines(keepends=True) if luarc.exists() else []
