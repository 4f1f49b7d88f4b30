"""Retraining and rescoring in a process of their own, so that they hold up no photo and keep no memory."""

import logging
import os
import subprocess
import sys
import threading
from typing import Any, Literal

log = logging.getLogger("fuzzytagger.watch.chore")

Name = Literal["retrain", "rescore"]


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
    from fuzzytagger.library.library import Library
    from fuzzytagger.watch.trouble import MENDABLE, describe

    logging.basicConfig(format="%(message)s")
    logging.getLogger("fuzzytagger").setLevel(logging.INFO)
    threading.Thread(target=_end_with_the_daemon, daemon=True).start()
    try:
        with Library(background=True) as library:
            if name == "retrain":
                changed, cause = library.retrain().changed, "Learned from your corrections"
            else:
                changed, cause = library.rescore().changed, "Applied the new model or vocabulary"
    except MENDABLE as error:
        log.error("Could not %s: %s", name, describe(error))
        return 1
    log.info("%s: %s with other keywords", cause, f"{changed:,} photo{'s' * (changed != 1)}")
    return 0


if __name__ == "__main__":
    sys.exit(_run(sys.argv[1]))
