"""Retraining and rescoring in a process of their own, so that they hold up no photo and keep no memory."""

import logging
import os
import subprocess
import sys
import threading
from typing import Any, Literal

log = logging.getLogger("fuzzytagger.watch.background")

Name = Literal["retrain", "rescore"]

CORRECTIONS = 5  # enough to teach a pet's name; counting them is slow, so it too is done here


def start(name: Name) -> subprocess.Popen[bytes]:
    """It finds the library as the daemon did, and logs to the same place."""
    apart: dict[str, Any] = {"process_group": 0}  # out of the reach of the terminal's Ctrl-C
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return subprocess.Popen([sys.executable, "-P", "-m", __name__, name], stdin=subprocess.PIPE, **apart)


def _end_with_the_daemon() -> None:
    """Its end closes the pipe. A model and each page are replaced atomically, so any moment will do."""
    os.read(0, 1)
    os._exit(1)


def _run(name: str) -> int:
    from fuzzytagger.library.learn.retrain import corrections_since_training
    from fuzzytagger.library.library import Library
    from fuzzytagger.watch.backoff import MENDABLE, describe

    logging.basicConfig(format="%(message)s")
    logging.getLogger("fuzzytagger").setLevel(logging.INFO)
    threading.Thread(target=_end_with_the_daemon, daemon=True).start()
    try:
        with Library(background=True) as library:
            if name == "rescore":
                changed, done = library.rescore().changed, "Applied the new model or vocabulary"
            elif corrections_since_training(library) >= CORRECTIONS:
                changed, done = library.retrain().changed, "Learned from your corrections"
            else:
                return 0
    except MENDABLE as error:
        log.error("Could not %s: %s", name, describe(error))
        return 1
    log.info("%s%s", done, f"; {changed:,} of the photos gained or lost keywords" if changed else "")
    return 0


if __name__ == "__main__":
    sys.exit(_run(sys.argv[1]))
