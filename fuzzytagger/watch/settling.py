"""When a file may be taken for complete."""

import os
import stat
import sys
import time
from pathlib import Path

from fuzzytagger.metadata.names import OnDisk, sidecar_names
from fuzzytagger.watch.queue import Hint

REPORTS_CLOSES = sys.platform == "linux"

# Seconds without another event. A sidecar often follows its photo, and a deletion may be half of a save.
QUIET = {Hint.COMPLETE: 0.2, Hint.CHANGED: 1.0, Hint.OPEN: 5.0, Hint.GONE: 1.0}
SCANNED_QUIET = 2.0  # a scan sees no close, and FAT's times have steps of two seconds


def unsettled(path: Path, hint: Hint) -> Hint | None:
    """Why to wait: the photo or a sidecar has only just changed, or somebody has it open for writing.

    A writer that closes the file between its parts is caught later, as the photo then ends early.
    """
    from fuzzytagger.metadata.system import watching  # ctypes is slow to import

    quiet = min(QUIET.get(hint, SCANNED_QUIET), SCANNED_QUIET) * 0.9  # file times come from a coarser clock
    for file in (path, *map(path.with_name, sidecar_names(path.name, OnDisk(path.parent)))):
        try:
            status = os.stat(file)
            if any(0 <= time.time() - moment < quiet for moment in (status.st_ctime, status.st_mtime)):
                return hint
            if stat.S_ISREG(status.st_mode):
                with watching(file) as busy:
                    if busy():
                        return Hint.OPEN
        except OSError:
            continue  # the sync step says what is wrong with it
    return None
