"""The owner's corrections: adding, removing and withdrawing a word."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.journal import Action, Author
from fuzzytagger.keywords import changes
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.library.gate import Access
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.report import Outcome, Report, Tally
from fuzzytagger.library.sync.recorder import Heading, Recorder
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.sync import Sync
from fuzzytagger.library.sync.writing import what_stays
from fuzzytagger.metadata.fields import check_keyword
from fuzzytagger.metadata.mentions import mentions
from fuzzytagger.metadata.names import PHOTO_SUFFIXES

CHANGES = {Action.ADD: changes.add, Action.REMOVE: changes.remove, Action.WITHDRAW: changes.withdraw}


def correct(sync: Sync, author: Author, action: Action, word: str, paths: Sequence[Path]) -> Report:
    """A photo that is offline takes the correction too, and its files do when it is back."""
    check_keyword(word := word.strip())
    tally, vocabulary = Tally(), sync.models.vocabulary
    recorder = Recorder(sync.journal, author, Heading(action, word))
    request = Request(
        Access.CORRECTION, lambda entry: CHANGES[action](entry.keywords, word, vocabulary), recorder
    )
    for outcome in sync.run(_photos_among(sync, paths, tally), request):
        error = outcome.error if outcome.photo or outcome.error else "there is no such photo"
        if action is Action.REMOVE and outcome.photo and not outcome.photo.offline:
            error = error or _what_the_settings_keep(sync, outcome.photo)
            tally.report.notes += _other_mentions(outcome.photo, word)
        # A request that came to nothing is a failure, even if its cause was reported before.
        tally.add(replace(outcome, error=error, repeated=False))
    return replace(tally.report, entry=recorder.number)


def _photos_among(sync: Sync, paths: Sequence[Path], tally: Tally) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            tally.add(Outcome(path, error="this is a folder; name the photos in it"))
        elif path.suffix.lower() not in PHOTO_SUFFIXES and path.exists():
            tally.add(Outcome(path, error="this is not a photo"))
        else:
            yield path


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
