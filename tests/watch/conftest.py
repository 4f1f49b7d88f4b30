"""The real daemon, in a process of its own."""

import json
import os
import subprocess
import sys

import pytest

from fuzzytagger import Library
from fuzzytagger.watch.state import running
from tests.support import TAGGER, eventually, program

# Loaded by every Python that the daemon starts. In a worker it notes each photo that is opened to be
# decoded, and plays the decoder that crashes or hangs.
SPY = """
import os, sys, time

if os.environ["HURRIED"]:  # at low priority it would starve beside other tests
    import psutil
    psutil.Process.nice = psutil.Process.ionice = lambda *_: 0

def spy(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".jpg"):
        name = os.path.basename(arguments[0])
        os.write(notes, os.fsencode(name) + b"\\n")
        if name == "crashes.jpg":
            os.kill(os.getpid(), 9)
        if name == "hangs.jpg":
            time.sleep(600)

if "fuzzytagger.vision.worker" in sys.orig_argv:
    notes = os.open(os.path.join(os.path.dirname(__file__), "decoded"), os.O_WRONLY | os.O_APPEND)
    sys.addaudithook(spy)
"""

# The command, with some of its waits and limits made small enough for a test.
HURRIED = """
import importlib, json, sys
for name, value in json.loads(sys.argv.pop(1)).items():
    module, constant = name.rsplit(".", 1)
    module = importlib.import_module("fuzzytagger." + module)
    getattr(module, constant)
    setattr(module, constant, value)
from fuzzytagger.cli.main import main
main()
"""
BRISK = {"watch.folder.TICK": 0.2, "watch.daemon.TICK": 0.2, "watch.upkeep.CALM_SECONDS": 0.3}


class Daemon:
    def __init__(self, folders, scratch, home, constants, inside):
        scratch.mkdir()
        (scratch / "sitecustomize.py").write_text(SPY)
        (scratch / "decoded").touch()
        self._scratch, self._inside = scratch, list(inside)
        self._environment = {**os.environ, "FUZZYTAGGER_HOME": str(home)}
        self._home, hurry = home, {"HURRIED": "" if constants is None else "yes", "PYTHONPATH": str(scratch)}
        hurried = [sys.executable, "-c", HURRIED, json.dumps(BRISK | (constants or {}))]
        command = [*inside, *([TAGGER] if constants is None else hurried), "watch", *folders]
        with (scratch / "log").open("w") as log:
            self.process = subprocess.Popen(
                command, stderr=log, env=self._environment | hurry, start_new_session=True
            )

    @property
    def log(self):
        return (self._scratch / "log").read_text(errors="replace")

    @property
    def decoded(self):
        """The names of the photos that went through the image model."""
        return set((self._scratch / "decoded").read_text(errors="replace").splitlines())

    def until(self, condition):
        def met():
            assert self.process.poll() is None, self.log
            return condition()

        try:
            return eventually(met)
        except AssertionError as error:
            error.add_note(self.log)
            raise

    def says(self, text):
        self.until(lambda: text in self.log)

    def entry(self, path):
        return Library(self._home).index.get(path)

    def has(self, path, state="present"):
        """Wait until the index has the photo in this state."""
        return self.until(lambda: (entry := self.entry(path)) and entry.state == state and entry)

    def wrote(self, path):
        """Wait until the file has our keywords."""
        return self.until(lambda: (e := self.entry(path)) and e.keywords.predicted and not e.pending and e)

    def tagger(self, *arguments):
        command = [*self._inside, TAGGER, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, env=self._environment).stdout

    def status(self):
        return json.loads(self.tagger("status", "--json"))

    def rests(self):
        self.until(lambda: running(self._home).activity == "idle")

    def stop(self):
        self.process.terminate()
        assert self.process.wait(30) == 0
        assert "Traceback" not in self.log
        assert "a fault in" not in self.log


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def watch(tmp_path, home):
    """Starts a daemon, and waits until it has caught up. With `constants=None` it is the plain command."""
    started = []

    def start(*folders, constants=BRISK, home=home, inside=(), until="Up to date"):
        started.append(Daemon(folders, tmp_path / f"daemon-{len(started)}", home, constants, inside))
        started[-1].says(until)
        return started[-1]

    yield start
    try:
        for daemon in started:
            if daemon.process.poll() is None:
                daemon.stop()
    finally:
        for daemon in started:
            daemon.process.kill()


class Sandbox:
    """Namespaces of the test's own, in which it may mount drives and lower the limit on watches."""

    def __init__(self, pid):
        self.inside = [program("nsenter"), "-t", str(pid), "-U", "-m", "--preserve-credentials"]

    def run(self, *command):
        subprocess.run([*self.inside, *map(str, command)], check=True)


@pytest.fixture
def sandbox():
    command = [
        program("unshare"),
        "-rm",
        "sh",
        "-c",
        "mount -t tmpfs trial /mnt && umount /mnt && echo && cat",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("user namespaces are not allowed here")
        yield Sandbox(holder.pid)
