"""A real darktable without a window, with a library of its own."""

import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from PIL import Image

from fuzzytagger.library.hosts.darktable import LINE, lua_string

PRELUDE = f"""
local dt = require "darktable"
local function plugin() return {LINE.decode()} end
local function image(path) return assert(dt.database.import(path)) end
local function attach(image, name) dt.tags.attach(dt.tags.create(name), image) end
local function detach(image, name) dt.tags.detach(assert(dt.tags.find(name), name), image) end
local function known(name)
  for _, each in ipairs(dt.database) do if each.filename == name then return each end end
end
"""

# Lua can't press the tagging module's "import" and "export" buttons, so this calls what they call.
KEYWORD_LIST = """
import ctypes, os, sys
library, function, file, *options = sys.argv[1:]
darktable = ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
arguments = (ctypes.c_char_p * (len(options) + 1))(*map(os.fsencode, options), None)
assert darktable.dt_init(len(options), arguments, False, True, None) == 0
assert getattr(darktable, function)(os.fsencode(file)) > 0
darktable.dt_cleanup()
"""


class Darktable:
    def __init__(self, folder, sidecars="on import"):
        self.folder, self.config, self.sidecars = folder, folder / "config", sidecars
        self.config.mkdir(parents=True)

    def options(self):
        return [
            *("--configdir", self.config, "--cachedir", self.folder / "cache", "--disable-opencl"),
            *("--library", self.config / "library.db", "--conf", f"write_sidecar_files={self.sidecars}"),
        ]

    def script(self, lua, ending, **values):
        """A file that runs `lua` with each of `values` as a local string, and then `ending`."""
        names = "".join(f"local {name} = {lua_string(str(value))}\n" for name, value in values.items())
        script = self.folder / "script.lua"
        script.write_text(
            f"{PRELUDE}{names}local ok, result = pcall(function()\n{lua}\nend)\n"
            f'io.stdout:write("<<", ok and "ok" or "failed", tostring(result), ">>")\n'
            f"io.stdout:flush() {ending}",
            encoding="utf-8",
        )
        return f"dofile({lua_string(str(script))})"

    def run(self, lua, env=None, **values):
        """What the Lua returns, as text. It runs within an export, which darktable-cli waits for."""
        Image.new("RGB", (8, 8)).save(unused := self.folder / "unused.jpg")
        command = [shutil.which("darktable-cli"), unused, self.folder / "out.jpg", "--core", *self.options()]
        script = self.script(lua, "os.exit(0)", **values)
        on_export = (
            'require("darktable").register_event("test", "intermediate-export-image", function() %s end)'
        )
        command += ["--luacmd", on_export % script]
        ran = subprocess.run(command, capture_output=True, text=True, errors="replace", env=env, timeout=600)
        for lock in self.config.glob("*.lock"):
            lock.unlink()
        assert "<<ok" in ran.stdout, ran.stdout + ran.stderr
        return ran.stdout.partition("<<ok")[2].rpartition(">>")[0]

    def tags(self, path):
        """A photo's tags in darktable's database, without the internal ones."""
        with closing(sqlite3.connect(self.config / "library.db", timeout=30)) as database:
            database.execute("ATTACH ? AS data", [str(self.config / "data.db")])
            rows = database.execute(
                "SELECT name FROM images JOIN tagged_images ON imgid = images.id "
                "JOIN data.tags ON tags.id = tagid WHERE filename = ? AND name NOT LIKE 'darktable|%'",
                [path.name],
            )
            return {name for (name,) in rows}

    def import_keywords(self, file):
        self._with_keyword_list("dt_tag_import", file)

    def export_keywords(self, file):
        self._with_keyword_list("dt_tag_export", file)

    def _with_keyword_list(self, function, file):
        program = shutil.which("darktable-cli")
        linked = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
        library = re.search(r"=> (\S*libdarktable\.so)", linked)[1]
        data = Path(program).parents[1] / "share" / "darktable"
        folders = ("--moduledir", Path(library).parent, "--datadir", data)
        command = [sys.executable, "-c", KEYWORD_LIST, library, function, file, program, *folders]
        ran = subprocess.run([*command, *self.options()], capture_output=True, text=True, timeout=600)
        assert ran.returncode == 0, ran.stdout + ran.stderr
