"""Choosing every photo's keywords again from its stored regions, after the model or vocabulary changed."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.library.gate import Access
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.plugins.registry import Plugins
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.library.report import Report, Tally
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.sync import Sync
from fuzzytagger.model.interface import KeywordModel


@dataclass
class Rescored:
    changed: int = 0  # photos
    gained: Counter[str] = field(default_factory=Counter)  # photos, by the word's name
    lost: Counter[str] = field(default_factory=Counter)
    held: int = 0  # photos whose files wait for `tagger tag`
    writes: Report = field(default_factory=Report)


def rescore(sync: Sync, trial: KeywordModel | None = None) -> Rescored:
    """Update the index and the files that change. With a `trial` model, only count what it would change."""
    index, gate, result = sync.index, sync.gate, Rescored()
    predictor = (
        replace(sync.models.predictor(), model=trial, version="trial") if trial else sync.models.predictor()
    )
    behind, caught_up, damaged = dict[str, str](), list[str](), list[str]()
    for ids in index.pages_of(index.find.outdated(predictor.version), pages=2):
        # A photo whose vectors other features made is left for the next sync, which decodes it.
        entries = [entry for entry, _ in index.to_show(ids) if entry.key in predictor.vectors]
        pairs = _rescore_page(sync, predictor, entries, save=not trial)
        done = {old.id for old, _ in pairs}
        damaged += [entry.path for entry in entries if entry.id not in done]
        for old, new in pairs:
            before, after = ({word.name for word in entry.keywords.predicted} for entry in (old, new))
            if before != after:
                result.changed += 1
                result.gained.update(after - before)
                result.lost.update(before - after)
                if not trial:
                    sync.models.plugins.announce(Photo.of(new, predictor.vocabulary))
            if not trial and _as_written(old) != _as_written(new) and new.state == "present":
                if not new.pending:
                    caught_up.append(new.stamp)
                elif new.keywords.mode is Mode.TAGGED and (
                    new.stamp in gate.deferred or gate.allows(new, Access.UNATTENDED)
                ):
                    behind[new.path] = new.stamp
    if not trial:
        gate.deferred.release(caught_up)
        held = gate.hold_if_many(behind)
        due = _still_there([*damaged, *(path for path in behind if path not in held)])
        result.held, result.writes = len(held), Tally().add_all(sync.run(due, Request(Access.UNATTENDED)))
    return result


def _rescore_page(
    sync: Sync, predictor: Predictor, entries: list[Entry], save: bool
) -> list[tuple[Entry, Entry]]:
    """Each entry whose vectors are sound, before and after. The model runs before the index is locked."""
    index = sync.index
    keys, regions = predictor.stored(list({entry.key: None for entry in entries}))
    if not keys:
        return []
    rows, degrees = {key: row for row, key in enumerate(keys)}, predictor.model.degrees(regions)
    suggested = {entry.id: _suggested(sync.models.plugins, entry) for entry in entries}
    with index.writing() if save else nullcontext():
        olds = [entry for entry in index.by_ids(suggested) if entry.key in rows]
        news = [entry._replace(suggested=suggested[entry.id]) for entry in olds]
        news = predictor.predict(news, degrees[[rows[entry.key] for entry in olds]])
        for new in news if save else ():
            index.put(new)
    return list(zip(olds, news, strict=True))


def _as_written(entry: Entry) -> set[tuple[str, bool]]:
    """What decides how the predictions are written."""
    return {(word.leaf, word.private) for word in entry.keywords.predicted}


def _suggested(plugins: Plugins, entry: Entry) -> Mapping[str, float]:
    """Plugins read the file, so a photo that is away keeps what they last said."""
    if not plugins.version:
        return {}
    return plugins.suggest(Path(entry.path)) if os.path.exists(entry.path) else entry.suggested


def _still_there(paths: list[str]) -> Iterator[Path]:
    return (Path(path) for path in paths if os.path.exists(path))
