"""Choosing every photo's keywords again from its stored regions, after the model or vocabulary changed."""

from __future__ import annotations

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.index.cache import FINDABLE
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.report import Report

if TYPE_CHECKING:
    from fuzzytagger.index.entry import Entry
    from fuzzytagger.library.library import Library
    from fuzzytagger.model.interface import KeywordModel

log = logging.getLogger(__name__)

WRITE_LIMIT = 1000  # each rewritten file costs its owner a backup, so more than this wait for `tagger tag`


@dataclass
class Rescored:
    changed: int = 0  # photos
    gained: Counter[str] = field(default_factory=Counter)  # photos, by the word's name
    lost: Counter[str] = field(default_factory=Counter)
    held: int = 0  # photos whose files wait for `tagger tag`
    writes: Report = field(default_factory=Report)


def rescore(library: Library, trial: KeywordModel | None = None) -> Rescored:
    """Update the index and the files that change. With a `trial` model, only count what it would change."""
    index, result, behind = library.index, Rescored(), []
    predictor = replace(library.predictor(), model=trial) if trial else library.predictor()
    outdated = f"{FINDABLE} AND model != ?"
    for ids in index.pages_of(index.ids(outdated, "trial" if trial else predictor.version), pages=2):
        entries = [entry for entry in index.by_ids(ids) if entry.key in predictor.vectors]
        if not entries:
            continue  # other features made their vectors, so the next sync decodes them
        keys = {entry.id: entry.key for entry in entries}
        suggested = {entry.id: _suggested(library, entry) for entry in entries}
        degrees = predictor.model.degrees(predictor.stored(list(keys.values())))
        rows, changed = {id: row for row, id in enumerate(keys)}, []
        with nullcontext() if trial else index.writing():
            olds = [entry for entry in index.by_ids(keys) if entry.key == keys[entry.id]]
            news = [replace(entry, suggested=suggested[entry.id]) for entry in olds]
            news = predictor.predict(news, degrees[[rows[entry.id] for entry in olds]])
            for old, new in zip(olds, news, strict=True):
                if old.predicted.keys() != new.predicted.keys():
                    result.gained.update(new.predicted.keys() - old.predicted.keys())
                    result.lost.update(old.predicted.keys() - new.predicted.keys())
                    changed.append(new)
                if new.pending and new.state == "present" and (not old.pending or changed[-1:] == [new]):
                    behind.append(new.path)
                if not trial:
                    index.put(new)
        result.changed += len(changed)
        for entry in () if trial else changed:
            library.plugins.announce(Photo.of(entry, predictor.vocabulary))
    if not trial and library.settings.write != "none":
        if len(behind) > WRITE_LIMIT:
            result.held = len(behind)
            report_held(behind)
        else:
            for outcome in library.sync(_present(behind)):
                result.writes.count(outcome)
    return result


def report_held(paths: Iterable[str | Path]) -> None:
    """Say that these files' keywords are in the index alone, and what writing them would cost a backup."""
    count = size = 0
    for path in paths:
        with suppress(OSError):
            count, size = count + 1, size + os.stat(path).st_size
    amount = f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
    log.warning(
        "The keywords of %s photos (%s) go into the index alone, since a backup would copy each file again. "
        "Searches find them; `tagger tag` writes them into the files.",
        f"{count:,}",
        amount,
    )


def _suggested(library: Library, entry: Entry) -> Mapping[str, float]:
    """Plugins read the file, so a photo that is away keeps what they last said."""
    if not library.plugins.version:
        return {}
    return library.plugins.suggest(Path(entry.path)) if os.path.exists(entry.path) else entry.suggested


def _present(paths: list[str]) -> Iterator[Path]:
    """A drive may have been taken away since the last scan, and that is no deletion."""
    return (Path(path) for path in paths if os.path.exists(path))
