"""Choosing every photo's keywords again from its stored regions, after the model or vocabulary changed."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from fuzzytagger.index.entry import Entry
from fuzzytagger.index.journal import PhotoChange
from fuzzytagger.index.schema import Work
from fuzzytagger.keywords.changes import predict
from fuzzytagger.keywords.paths import Keyword
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.keywords.word import Word
from fuzzytagger.library.gate import Access
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.plugins.registry import Plugins
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.library.report import Each, Report, Tally
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.sync import Sync
from fuzzytagger.model.films import degrees_of
from fuzzytagger.model.interface import KeywordModel
from fuzzytagger.model.store import TaughtWords


@dataclass
class Rescored:
    changed: int = 0  # photos
    gained: Counter[str] = field(default_factory=Counter)  # photos, by the word's name
    lost: Counter[str] = field(default_factory=Counter)
    had: Counter[str] = field(default_factory=Counter)  # of the photos that were gone over
    held: int = 0  # photos whose files wait for `tagger tag`
    writes: Report = field(default_factory=Report)


def rescore(
    sync: Sync,
    trial: tuple[KeywordModel, TaughtWords] | None = None,
    *,
    photos: Sequence[int] | None = None,
    each: Each | None = None,
    record: Callable[[list[PhotoChange]], None] | None = None,
    taking_back: Sequence[PhotoChange] = (),
) -> Rescored:
    """Update the index and the files that change. With a `trial` model, only count what it would change.

    `photos` are the ids to go over, by default those that another version of the model has judged. `record`
    is given those that change, page by page, and `each` the outcome of each write. The photos that
    `taking_back` names are judged from the predictions that they had before those changes.
    """
    index, gate, result = sync.index, sync.gate, Rescored()
    predictor = sync.models.predictor()
    if trial:
        predictor = replace(
            predictor,
            model=trial[0],
            learning=trial[1].learning,
            renamed={},
            version=f"trial {predictor.version}",
        )
    behind, caught_up, damaged = dict[str, str](), list[str](), list[str]()
    earlier = {change.id: change for change in taking_back}
    due = {*(index.find.outdated(predictor.version) if photos is None else photos), *earlier}
    for ids in index.pages_of(sorted(due), pages=2):
        pairs, unreadable = _rescore_page(sync, predictor, ids, earlier, save=not trial)
        damaged += unreadable
        changes = []
        for old, new in pairs:
            before, after = ({word.name for word in entry.keywords.predicted} for entry in (old, new))
            result.had.update(before)
            lost, gained = _only_in(old, new), _only_in(new, old)
            if lost or gained:
                changes.append(PhotoChange(new.id, new.path, new.fingerprint, lost, gained))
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
        if record and changes:
            record(changes)
    if not trial:
        gate.deferred.release(caught_up)
        result.held, result.writes = _write(sync, behind, damaged, each)
    return result


def write_pending(sync: Sync) -> Report:
    """Write the predictions that a rescoring had put only into the index when it was killed."""
    behind = {
        path: known.stamp
        for path, known in sync.index.find.unwritten().items()
        if (known.state, known.mode, known.work) == ("present", Mode.TAGGED, Work.PENDING)
    }
    return _write(sync, behind, [], None)[1]


def _write(sync: Sync, behind: dict[str, str], damaged: list[str], each: Each | None) -> tuple[int, Report]:
    """`behind` has the photos' stamps by their paths. Returns how many are held, and what was written."""
    held = sync.gate.hold_if_many(behind)
    due = _still_there([*damaged, *(path for path in behind if path not in held)])
    return len(held), Tally(each).add_all(sync.run(due, Request(Access.UNATTENDED)))


def _rescore_page(
    sync: Sync, predictor: Predictor, ids: list[int], earlier: Mapping[int, PhotoChange], save: bool
) -> tuple[list[tuple[Entry, Entry]], list[str]]:
    """Each entry before and after, and the paths of the photos whose vectors are damaged.

    The model runs before the index is locked. One that only other features describe is left for a sync.
    """
    index, plugins = sync.index, sync.models.plugins
    photos = index.find.keys_of(ids)
    keys, regions = predictor.stored(list({key: None for _, key in photos}))
    rows, outdated = {key: row for row, key in enumerate(keys)}, predictor.is_outdated(regions)
    damaged = index.by_ids(id for id, key in photos if key not in rows and key in predictor.vectors)
    due = [id for id, key in photos if key in rows]
    if not due:
        return [], [entry.path for entry in damaged]
    degrees = degrees_of(predictor.model, regions)
    asked = {entry.id: _asked(plugins, entry) for entry in index.by_ids(due if plugins.version else ())}
    with index.writing() if save else nullcontext():
        olds = [entry for entry in index.by_ids(due) if entry.key in rows]
        news = [_with_suggestions(entry, asked.get(entry.id)) for entry in olds]
        news = [_as_before(entry, earlier.get(entry.id)) for entry in news]
        chosen = [rows[entry.key] for entry in olds]
        news = predictor.predict(news, degrees[chosen], outdated[chosen].tolist())
        for new in news if save else ():
            index.put(new)
    return list(zip(olds, news, strict=True)), [entry.path for entry in damaged]


def _as_before(entry: Entry, change: PhotoChange | None) -> Entry:
    """A word near the threshold stays as the photo has it, so a revert must start from what it had."""
    if not change or not change.is_of(entry):
        return entry
    changed = {word.name for word in (*change.before, *change.after)}
    kept = [word for word in entry.keywords.predicted if word.name not in changed]
    return entry._replace(keywords=predict(entry.keywords, [*kept, *change.before]))


def _only_in(entry: Entry, other: Entry) -> tuple[Word, ...]:
    paths = {word.path for word in other.keywords.predicted}
    return tuple(word for word in entry.keywords.predicted if word.path not in paths)


def _as_written(entry: Entry) -> set[tuple[Keyword, bool]]:
    """What decides how the predictions are written."""
    return {(word.path, word.private) for word in entry.keywords.predicted}


def _asked(plugins: Plugins, entry: Entry) -> Entry:
    """Plugins read the file, so a photo that is away keeps what they last said."""
    if not os.path.exists(entry.path):
        return entry
    return entry._replace(suggestions=plugins.suggest(Path(entry.path), entry.suggestions))


def _with_suggestions(entry: Entry, asked: Entry | None) -> Entry:
    """If the photo has been read again since the plugins were `asked`, it has newer answers."""
    if asked and (asked.path, asked.stamp) != (entry.path, entry.stamp):
        return entry
    return entry._replace(suggestions=asked.suggestions if asked else {})


def _still_there(paths: list[str]) -> Iterator[Path]:
    return (Path(path) for path in paths if os.path.exists(path))
