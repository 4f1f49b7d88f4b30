"""Corrections that can be undone.

`Library.withdraw` leaves a word to the model, which is not always what stood before: the word may have been
the owner's, in a hierarchy, or rejected. So each photo's entry is kept as the correction found it.
"""

import itertools
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.entry import Entry
from fuzzytagger.library import corrections
from fuzzytagger.library.library import Library
from fuzzytagger.library.report import Report
from fuzzytagger.library.tagging import correct
from fuzzytagger.metadata.write import check_keyword

ACTIONS = {"add": corrections.add, "remove": corrections.remove, "withdraw": corrections.withdraw}
REMEMBERED = 200_000  # photos, over all steps

Means = Callable[[str], bool]  # whether a text is a spelling of the corrected word


class History:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._steps: dict[int, tuple[str, list[Entry]]] = {}
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    def correct(self, action: str, word: str, paths: Sequence[Path]) -> tuple[int, Report]:
        """Make a correction, and return the number that undoes it."""
        check_keyword(word := word.strip())
        vocabulary, before = self._library.vocabulary, dict[int, Entry]()

        def amend(entry: Entry) -> Entry:
            # Here the entry has taken in other programs' edits, which an undo must not lose.
            before[entry.id] = replace(entry, seen={})
            return ACTIONS[action](word, vocabulary, entry)

        with self._lock:
            report = correct(self._library, paths, amend)
            self._steps[step := next(self._numbers)] = word, list(before.values())
            while sum(len(entries) for _, entries in self._steps.values()) > REMEMBERED:
                del self._steps[next(iter(self._steps))]
        return step, report

    def undo(self, step: int) -> tuple[list[int], list[str]]:
        """Put one word back as it stood, and no other. Returns the photos' ids and any errors."""
        library, name = self._library, self._library.vocabulary.name
        with self._lock:
            if step not in self._steps:
                raise TaggerError("That correction can no longer be undone.")
            word, entries = self._steps[step]
            before = {entry.id: entry for entry in entries}

            def means(text: str) -> bool:
                return name(text) == name(word)

            def restore(part: Callable[[Entry, Entry, Means], Entry], photos: list[Entry]) -> list[str]:
                def amend(entry: Entry) -> Entry:
                    return part(entry, before[entry.id], means) if entry.id in before else entry

                return correct(library, [Path(photo.path) for photo in photos], amend).errors

            now = library.index.by_ids(before)
            reworded = [entry for entry in now if _owned(entry, means) != _owned(before[entry.id], means)]
            errors = restore(_with_keywords, reworded) + restore(_with_marks, now)
            del self._steps[step]
        return list(before), list(dict.fromkeys(errors))


def _owned(entry: Entry, means: Means) -> list[tuple[str, ...]]:
    return [tuple(keyword) for keyword in entry.owner if means(keyword[-1])]


def _with_keywords(entry: Entry, before: Entry, means: Means) -> Entry:
    """First the owner's keywords. A file gains only words that are taught, and loses only rejected ones."""
    owned = _owned(before, means)
    words = [keyword[-1] for keyword in owned]
    leaving = [text for text in entry.owner_words if means(text) and text not in words]
    return replace(
        entry,
        owner=[keyword for keyword in entry.owner if not means(keyword[-1])] + owned,
        taught=[text for text in entry.taught if not means(text)] + words,
        rejected=[text for text in entry.rejected if not means(text)] + leaving,
        pending=True,
    )


def _with_marks(entry: Entry, before: Entry, means: Means) -> Entry:
    """Then what was taught and rejected, and the predictions: a word once given is kept more readily."""

    def restored(now: Sequence[str], then: Sequence[str]) -> list[str]:
        return [text for text in now if not means(text)] + [text for text in then if means(text)]

    return replace(
        entry,
        taught=restored(entry.taught, before.taught),
        rejected=sorted(restored(entry.rejected, before.rejected)),
        predicted=before.predicted,
        pending=True,
    )
