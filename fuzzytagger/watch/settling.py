"""When a file may be taken for complete."""

import os
import stat
import sys
import time
from pathlib import Path

from fuzzytagger.library.watching import Watching
from fuzzytagger.watch.queue import Hint

REPORTS_CLOSES = sys.platform == "linux"

# Seconds without another event. A sidecar often follows its photo, and a deletion may be half of a save.
QUIET = {Hint.COMPLETE: 0.2, Hint.CHANGED: 1.0, Hint.OPEN: 5.0, Hint.GONE: 1.0}
SCANNED_QUIET = 2.0  # a scan sees no close, and FAT's times have steps of two seconds


def unsettled(watching: Watching, path: Path, hint: Hint) -> Hint | None:
    """Why to wait: the photo or a sidecar has only just changed, or somebody has it open for writing.

    A writer that closes the file between its parts is caught later, as the photo then ends early.
    """
    quiet = min(QUIET.get(hint, SCANNED_QUIET), SCANNED_QUIET) * 0.9  # file times come from a coarser clock
    for file in watching.files_of(path):
        try:
            status = os.stat(file)
            if any(0 <= time.time() - moment < quiet for moment in (status.st_ctime, status.st_mtime)):
                return hint
            if stat.S_ISREG(status.st_mode) and watching.is_open_for_writing(file):
                return Hint.OPEN
        except OSError:
            continue  # the sync step says what is wrong with it
    return None
