"""`tagger plugin`, and both plugins as they are installed from wheels."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.plugins.test_exif import camera_photo
from tests.support import ROOT, keywords_in, tagger


@pytest.mark.skipif(sys.platform == "win32", reason="darktable's folder is not found through XDG there")
def test_installing_twice_and_uninstalling_leave_the_rest_of_luarc(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    luarc, own = tmp_path / "darktable" / "luarc", b'require "tools/script_manager"\r\n-- caf\xe9'
    luarc.parent.mkdir()
    luarc.write_bytes(own)
    for _ in range(2):
        assert tagger("plugin", "install", "darktable").returncode == 0
    assert luarc.read_bytes().startswith(own + b"\ndofile")
    assert luarc.read_bytes().count(b"fuzzytagger") == 1
    assert f"installed in {luarc.parent}" in tagger("plugin", "list").stdout

    assert "Removed" in tagger("plugin", "uninstall", "darktable").stderr
    assert luarc.read_bytes() == own + b"\n"
    assert list(luarc.parent.iterdir()) == [luarc]
    assert "not installed" in tagger("plugin", "uninstall", "darktable").stderr


def test_a_plugin_of_another_version_is_told_to_install_again():
    result = tagger("plugin", "exchange", input="fuzzytagger 0\0\0")
    assert (result.returncode, result.stdout) == (2, "")
    assert "tagger plugin install darktable" in result.stderr


def test_wheels_in_a_fresh_venv_bring_both_plugins(tmp_path):
    venv.create(folder := tmp_path / "venv", symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    python, command = (shutil.which(name, path=paths["scripts"]) for name in ("python", "tagger"))
    assert command is None
    wheels = [
        next(WheelBuilder(str(project)).build(directory=str(tmp_path), versions=["standard"]))
        for project in (ROOT, ROOT / "plugins" / "exif")
    ]
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*arguments):
        return subprocess.run(
            arguments, cwd=tmp_path, env=clean, capture_output=True, text=True, check=True
        ).stdout

    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
        "--no-compile",
        *wheels,
    )
    # The dependencies are borrowed, and stand after the venv's own packages.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    command = shutil.which("tagger", path=paths["scripts"])
    assert Path(paths["purelib"], "fuzzytagger", "py.typed").exists()

    path = camera_photo(tmp_path / "a.jpg", "2023:07:14 23:30:00", -34, seconds=8)
    run(command, "tag", path)
    assert {"cat", "winter", "night", "long exposure"} <= set(keywords_in(path))

    run(command, "plugin", "install", "darktable", "--configdir", tmp_path / "darktable")
    scripts = {script.name for script in (tmp_path / "darktable" / "fuzzytagger").iterdir()}
    assert scripts == {
        "installed.lua",
        *(script.name for script in (ROOT / "plugins" / "darktable").iterdir()),
    }
    listed = [line.split(None, 2) for line in run(command, "plugin", "list").splitlines()]
    assert ["exif", "1.0", "suggests keywords"] in listed
    assert listed[1][2] == "features: siglip, moments, descriptors; models: default, cmrm, fcmrm, far"
