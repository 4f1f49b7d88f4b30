"""A real daemon for the benchmarks."""

import json
import os
import subprocess
import threading
import time

import psutil

from benchmarks.support import TAGGER, tagger


class Daemon:
    def __init__(self, home, *folders):
        self.home, self.lines = home, []
        self.process = subprocess.Popen(
            [TAGGER, "watch", *map(str, folders)],
            env={**os.environ, "FUZZYTAGGER_HOME": str(home)},
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )
        self._spoke = threading.Condition()
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def says(self, text, seconds=300):
        """Wait for a line of its log."""
        with self._spoke:
            return self._spoke.wait_for(lambda: any(text in line for line in self.lines), seconds)

    def status(self):
        return json.loads(tagger(self.home, "status", "--json"))

    def rests(self, calm=6):
        """Wait until it has had nothing to do for some seconds."""
        since = time.monotonic()
        while time.monotonic() - since < calm:
            time.sleep(1)
            if self.status()["daemon"]["activity"] != "idle":
                since = time.monotonic()

    def family(self):
        own = psutil.Process(self.process.pid)
        return [own, *own.children(recursive=True)]

    def _listen(self):
        for line in self.process.stderr:
            with self._spoke:
                self.lines.append(line.rstrip())
                self._spoke.notify_all()
