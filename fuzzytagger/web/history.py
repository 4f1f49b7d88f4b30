"""Corrections that can be undone.

`Library.withdraw` leaves a word to the model, which is not always what stood before: the word may have been
the owner's, in a hierarchy, or rejected. So each photo's entry is kept as the correction found it.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count, filterfalse
from pathlib import Path

from fuzzytagger.errors import TaggerError
from fuzzytagger.index.entry import Entry
from fuzzytagger.library import corrections, rejections
from fuzzytagger.library.library import Library
from fuzzytagger.library.report import Report
from fuzzytagger.library.tagging import correct
from fuzzytagger.metadata.write import check_keyword
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

ACTIONS = {"add": corrections.add, "remove": corrections.remove, "withdraw": corrections.withdraw}
REMEMBERED = 200_000  # photos, over all steps


class History:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._steps: dict[int, tuple[str, dict[int, Entry]]] = {}
        self._numbers = count(1)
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
            standing = list(map(self._library.index.get, paths)) if action == "withdraw" else []
            report = correct(self._library, paths, amend)
            report.errors = self._keep_unreached([e for e in standing if e and not e.pending], report.errors)
            self._steps[step := next(self._numbers)] = vocabulary.name(word), before
            while sum(len(entries) for _, entries in self._steps.values()) > REMEMBERED:
                del self._steps[next(iter(self._steps))]
        return step, report

    def undo(self, step: int) -> tuple[list[int], list[str]]:
        """Put one word back as it stood, and no other. Returns the photos' ids and any errors."""
        library = self._library
        with self._lock:
            if step not in self._steps:
                raise TaggerError("That correction can no longer be undone.")
            name, before = self._steps[step]
            word, now = Corrected(name, library.vocabulary), library.index.by_ids(before)

            def restore(part: Callable[[Entry, Entry], Entry], entries: list[Entry]) -> list[str]:
                def amend(entry: Entry) -> Entry:
                    return part(entry, before[entry.id]) if entry.id in before else entry

                return correct(library, [Path(entry.path) for entry in entries], amend).errors

            reworded = [entry for entry in now if word.owned(entry) != word.owned(before[entry.id])]
            errors = restore(word.with_keywords, reworded) + restore(word.with_marks, now)
            written = [entry for entry in now if entry.stamp != before[entry.id].stamp]
            errors = self._keep_unreached(written, errors)
            del self._steps[step]
        return list(before), list(dict.fromkeys(errors))

    def _keep_unreached(self, written: list[Entry], errors: list[str]) -> list[str]:
        """A file that holds a correction and can't be written would bring it back, so its entry keeps it."""
        index, earlier = self._library.index, {entry.id: entry for entry in written}
        with index.writing():
            unreached = [e for e in index.by_ids(earlier) if e.pending and (e.error or e.state == "offline")]
            for entry in unreached:
                index.put(replace(earlier[entry.id], state=entry.state))
        names = tuple(f"{entry.path}: " for entry in unreached)
        others = [error for error in errors if not error.startswith(names)]
        return [*others, *(f"{name}the correction stays, as the file can't be written now" for name in names)]


@dataclass(frozen=True)
class Corrected:
    """One word in all its spellings, and the two steps that put it back as it stood `before`."""

    name: str
    vocabulary: Vocabulary

    def owned(self, entry: Entry) -> list[tuple[str, ...]]:
        return [tuple(keyword) for keyword in entry.owner if self._spells(keyword[-1])]

    def with_keywords(self, entry: Entry, before: Entry) -> Entry:
        """First the owner's keywords. A file gains only taught words, and loses only rejected ones."""
        words = [keyword[-1] for keyword in self.owned(before)]
        leaving = [keyword[-1] for keyword in self.owned(entry) if keyword[-1] not in words]
        return replace(
            entry,
            owner=[*filterfalse(lambda keyword: self._spells(keyword[-1]), entry.owner), *self.owned(before)],
            taught=[*filterfalse(self._spells, entry.taught), *words],
            rejected=[
                *filterfalse(self._rejects, entry.rejected),
                *(rejections.kept_as(text, self.vocabulary) for text in leaving),
            ],
            pending=True,
        )

    def with_marks(self, entry: Entry, before: Entry) -> Entry:
        """Then what was taught and rejected, and the predictions: a word once given is kept more readily."""
        rejected = [*filterfalse(self._rejects, entry.rejected), *filter(self._rejects, before.rejected)]
        taught = [*filterfalse(self._spells, entry.taught), *filter(self._spells, before.taught)]
        return replace(
            entry, taught=taught, rejected=sorted(rejected), predicted=before.predicted, pending=True
        )

    def _spells(self, text: str) -> bool:
        return self.vocabulary.name(text) == self.name

    def _rejects(self, rejection: str) -> bool:
        return rejections.name_of(rejection, self.vocabulary) == self.name
