import os
import plistlib
import subprocess

import pytest

from fuzzytagger.places import Places
from fuzzytagger.watch.service import Launchd
from tests.support import TAGGER, program, tagger


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """What systemctl and launchctl were asked. The real ones would start a real daemon."""
    (tmp_path / "bin").mkdir()
    for name in ("systemctl", "launchctl"):
        (script := tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\n')
        script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return tmp_path / "calls"


def test_systemd_accepts_the_unit_and_reads_an_odd_folder_as_one_argument(calls, tmp_path, home):
    (folder := tmp_path / 'My "100%" $HOME; Zürich\nExecStartPre=x').mkdir()
    assert tagger("service", "install", folder).returncode == 0
    (unit,) = (tmp_path / ".config/systemd/user").glob("*.service")
    assert (unit.parent / "default.target.wants" / unit.name).resolve() == unit
    assert calls.read_text().splitlines() == ["--user daemon-reload", f"--user restart {unit.name}"]

    def verify(**environment):
        command = [program("systemd-analyze"), "--user", "verify", unit]
        environment |= {"XDG_RUNTIME_DIR": str(tmp_path)}
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)

    assert (verify().returncode, verify().stderr) == (0, "")
    parsed = verify(SYSTEMD_LOG_LEVEL="debug").stdout
    (line,) = (line for line in parsed.splitlines() if "Command Line:" in line)
    assert f"{TAGGER} watch " in line
    assert line.endswith(r'My \"100%\" \$\$HOME; Zürich\nExecStartPre=x"')
    assert f"Environment: FUZZYTAGGER_HOME={home}" in parsed

    assert tagger("service", "uninstall").returncode == 0
    assert not list((tmp_path / ".config").rglob("*.service"))
    assert f"--user stop {unit.name}" in calls.read_text()
    assert "not installed" in tagger("service", "uninstall").stderr


def test_install_says_so_if_the_daemon_could_not_be_started_now(calls, tmp_path):
    (tmp_path / "bin" / "systemctl").write_text("#!/bin/sh\necho Failed to connect to bus >&2\nexit 1\n")
    assert "not be started now. systemctl: Failed to connect" in tagger("service", "install", tmp_path).stderr


def test_install_with_no_folder_to_watch_installs_nothing(calls, tmp_path):
    assert tagger("service", "install").returncode == 2
    assert not list(tmp_path.rglob("*.service"))


def test_the_launchd_agent_runs_the_command_at_login(calls, tmp_path, home):
    agent, command = Launchd(Places.find()), [TAGGER, "watch", "/Users/me/R&D <3"]
    agent.install(command)
    assert agent.start() == ""
    read = plistlib.loads((tmp_path / "Library/LaunchAgents" / f"{agent.name}.plist").read_bytes())
    assert (read["Label"], read["ProgramArguments"], read["RunAtLoad"]) == (agent.name, command, True)
    assert read["EnvironmentVariables"]["FUZZYTAGGER_HOME"] == str(home)
    assert calls.read_text().splitlines()[-1] == f"bootstrap gui/{os.getuid()} {agent.path}"
