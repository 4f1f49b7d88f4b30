"""The daemon's log and its pace: a line for each burst of work, and one for each photo that fails."""

import logging
import time
from collections import deque
from pathlib import Path

from fuzzytagger.library.report import Outcome
from fuzzytagger.library.watching import Watching

log = logging.getLogger(__name__)

NAMED = 5  # in a burst, so many photos get a line each and the rest are counted
NAMED_FAILURES = 20
PROGRESS_SECONDS = 300.0
GRACE_SECONDS = 10.0  # a photo that ends early may be a copy that has paused


class ProgressLog:
    def __init__(self, watching: Watching) -> None:
        self._watching = watching
        self._gone: set[Path] = set()  # in this burst
        self._moved_from: set[Path] = set()
        self._moments: deque[float] = deque(maxlen=500)
        self._tagged = self._failed = 0
        self._last_failure = 0.0
        self._reported = time.monotonic()
        self._failures: dict[str, tuple[float, str]] = {}

    def note(self, outcome: Outcome, waiting: int) -> None:
        now, path = time.monotonic(), str(outcome.path)
        if not self._moments:
            self._reported = now
        self._moments.append(now)
        if not outcome.repeated:
            self._failures.pop(path, None)
        if outcome.error and not outcome.repeated:
            self._failures[path] = now, outcome.error
        if outcome.photo and outcome.changed:
            self._tagged += 1
            if self._tagged <= NAMED:
                log.info("%s: %s", path, ", ".join(outcome.photo.words) or "(no keywords)")
        if outcome.moved_from:
            self._moved_from.add(outcome.moved_from)
        elif not outcome.photo and not outcome.error:
            self._gone.add(outcome.path)
        if now - self._reported > PROGRESS_SECONDS:
            log.info("%s photos tagged, %s to go", f"{self._tagged:,}", f"{waiting:,}")
            self._reported = now

    def seconds_for(self, photos: int) -> float | None:
        """At the pace of the latest photos."""
        moments = self._moments.copy()
        if len(moments) < 2 or moments[-1] - moments[0] < 1:
            return None
        return photos * (moments[-1] - moments[0]) / (len(moments) - 1)

    def close_burst(self) -> None:
        if self._tagged > NAMED:
            log.info("%s photos tagged in all", f"{self._tagged:,}")
        if self._moved_from:
            log.info("%s moved", _photos(len(self._moved_from)))
        if deleted := self._gone - self._moved_from:
            log.info("%s deleted, or taken out of the watched folders", _photos(len(deleted)))
        self._tagged, self._gone, self._moved_from = 0, set(), set()
        self._moments.clear()

    def report_failures(self, *, at_once: bool = False) -> None:
        while self._failures:
            path, (moment, error) = next(iter(self._failures.items()))
            if not at_once and time.monotonic() - moment < GRACE_SECONDS:
                return
            del self._failures[path]
            if self._watching.is_indexed(path):
                self._failed = 1 if moment - self._last_failure > PROGRESS_SECONDS else self._failed + 1
                self._last_failure = moment
                if self._failed <= NAMED_FAILURES:
                    log.warning("%s: %s", path, error)
                elif self._failed == NAMED_FAILURES + 1:
                    log.warning("More photos fail; `tagger status` lists them")


def _photos(count: int) -> str:
    return f"{count:,} photo{'' if count == 1 else 's'}"
