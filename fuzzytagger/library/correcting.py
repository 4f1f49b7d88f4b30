"""The owner's corrections: adding, removing and withdrawing a word."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fuzzytagger.errors import PhotoError
from fuzzytagger.formats import PHOTO_SUFFIXES
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.journal import Action, Author
from fuzzytagger.index.query.engine import Engine
from fuzzytagger.index.query.tree import Or, Rejected, Word
from fuzzytagger.keywords import changes
from fuzzytagger.keywords.paths import ROOT
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.library.gate import Access
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.report import Each, Outcome, Report, Tally
from fuzzytagger.library.search.senses import Senses
from fuzzytagger.library.shots_on_disk import rest_of_their_shots
from fuzzytagger.library.sync.recorder import Heading, Recorder
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.sync import Sync
from fuzzytagger.library.sync.writing import what_stays
from fuzzytagger.library.tagging import Tagging
from fuzzytagger.library.tree.adding import Adding
from fuzzytagger.library.tree.tree import KeywordTree
from fuzzytagger.library.tree.typed import Typed
from fuzzytagger.metadata.fields import check_path
from fuzzytagger.metadata.mentions import mentions

CHANGES = {Action.REMOVE: changes.remove, Action.WITHDRAW: changes.withdraw}


def correct(
    tagging: Tagging, author: Author, action: Action, text: str, paths: Sequence[Path], each: Each | None
) -> Report:
    """A photo that is offline takes the correction too, and its files do when it is back."""
    sync, typed, tally = tagging.sync, Typed.of(text), Tally(each)
    check_path((ROOT, *typed.path) if typed.is_ours and action is Action.ADD else typed.path)
    vocabulary, folders = (
        sync.models.vocabulary,
        [path for path in paths if path.is_dir() or _is_away(sync, path)],
    )
    photos = list(_named_photos([path for path in paths if path not in folders], tally))
    if others := rest_of_their_shots(tagging, photos):
        photos += others
        tally.report.notes.append(f"This also reaches the other files of the same shots: {len(others):,}.")
    change: Callable[[Entry], PhotoWords]
    if action is Action.ADD:
        photos = list(dict.fromkeys([*photos, *tagging.photos_below(folders, among=paths)]))
        change = adding = Adding(KeywordTree(sync.index, vocabulary), typed, photos)
        heading = Heading(Action.LABEL if folders else action, adding.word)
        tally.report.notes += adding.notes
    else:
        change, heading = (
            _taking_away(action, typed, KeywordTree(sync.index, vocabulary)),
            Heading(action, typed.text),
        )
        photos = list(dict.fromkeys([*photos, *_having(sync, text, folders, change)]))
    recorder = Recorder(sync.journal, author, heading)
    for outcome in sync.run(photos, Request(Access.CORRECTION, change, recorder)):
        error = outcome.error if outcome.photo or outcome.error else "there is no such photo"
        if action is Action.REMOVE and outcome.photo and not outcome.photo.offline:
            error = error or _what_the_settings_keep(sync, outcome.photo)
            tally.report.notes += _other_mentions(outcome.photo, typed.path[-1])
        # A request that came to nothing is a failure, even if its cause was reported before.
        tally.add(replace(outcome, error=error, repeated=False))
    return replace(tally.report, entry=recorder.number, word=heading.word)


def _taking_away(action: Action, typed: Typed, tree: KeywordTree) -> Callable[[Entry], PhotoWords]:
    """Removing the owner's `Places|Turkey` says nothing against our `turkey` on the same photos."""
    places = tree.matching(typed) if action is Action.REMOVE and len(typed.path) > 1 else []
    is_namesake = bool(places) and all(map(tree.is_namesake, places))

    def change(entry: Entry) -> PhotoWords:
        if is_namesake and not entry.keywords.with_leaf(identity(typed.path[-1])):
            return entry.keywords
        return CHANGES[action](entry.keywords, typed.text, tree.vocabulary)

    return change


def _is_away(sync: Sync, path: Path) -> bool:
    """Whether it is a folder of photos on a drive that is offline."""
    return (
        path.suffix.lower() not in PHOTO_SUFFIXES
        and not path.exists()
        and sync.index.find.has_photos_below(path)
    )


def _named_photos(paths: Sequence[Path], tally: Tally) -> Iterator[Path]:
    for path in paths:
        if path.suffix.lower() not in PHOTO_SUFFIXES and path.exists():
            tally.add(Outcome(path, error="this is not a photo"))
        else:
            yield path


def _having(
    sync: Sync, text: str, folders: Sequence[Path], change: Callable[[Entry], PhotoWords]
) -> Iterator[Path]:
    """The photos in some folders that lose a word. Rejecting it on all the others would rewrite them."""
    if not folders:
        return
    index = sync.index
    below = {id for folder in folders for id in index.find.at_or_below(folder)}
    senses = Senses(KeywordTree(index, sync.models.vocabulary))
    found = Engine(index.cache, senses.of).matches(Or((Word(text), Rejected(text))))
    for ids in index.pages_of(sorted(below & found.keys())):
        for entry in index.by_ids(ids):
            words = entry.keywords
            if not {*words.decided, *words.predicted} <= set(change(entry).words):
                yield Path(entry.path)


def _what_the_settings_keep(sync: Sync, photo: Photo) -> str:
    """With nothing written, no write has said which words stay."""
    if not sync.gate.writes_nothing:
        return ""
    (entry,) = sync.index.by_ids([photo.id])
    return what_stays(entry.keywords, "", sync.settings)


def _other_mentions(photo: Photo, word: str) -> list[str]:
    """Where a photo still has a word that the owner removed. Those texts are not ours to change."""
    owned = [keyword.hierarchy for keyword in photo.keywords if keyword.source == "owner"]
    places = [f"keyword “{'|'.join(path)}”" for path in owned if identity(word) in map(identity, path)]
    with suppress(PhotoError, OSError):  # it has only just changed or gone
        places += mentions(photo.path, word)
    return [f"{photo.path}: “{word}” is still in its {' and its '.join(places)}"] if places else []
