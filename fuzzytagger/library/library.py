"""The `Library`: the Python interface, which the commands, the daemon and the page call too.

Each operation imports its module when it is called, so that a search pays nothing for tagging.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.index import Index
from fuzzytagger.library.photo import Photo
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.places import Places
from fuzzytagger.settings import Settings

if TYPE_CHECKING:
    from fuzzytagger.index.entry import Entry
    from fuzzytagger.library.learn.explain import Explanation
    from fuzzytagger.library.learn.rescore import Rescored
    from fuzzytagger.library.learn.retrain import Lesson
    from fuzzytagger.library.plugins.registry import Plugins
    from fuzzytagger.library.predictor import Predictor
    from fuzzytagger.library.register import Register
    from fuzzytagger.library.report import Outcome, Report
    from fuzzytagger.library.search.finder import Results
    from fuzzytagger.library.tagging import Each
    from fuzzytagger.model.interface import KeywordModel
    from fuzzytagger.vision.interface import Executor

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


class Library:
    """One owner's photos: their settings, index and trained models.

    `home` is a folder for all three; by default they are those of the `tagger` command.
    With `background`, photos are looked at with low priority. Threads may share a library.
    """

    def __init__(self, home: AnyPath | None = None, *, background: bool = False) -> None:
        self.places = Places.find(home)
        self.settings = Settings.load(self.places.settings)
        self._background = background
        self._vocabulary: tuple[object, Vocabulary] | None = None
        self._predictor: Predictor | None = None

    def tag(
        self, paths: Paths, *, dry_run: bool = False, cluster: str | None = None, each: Each | None = None
    ) -> Report:
        """Tag photos and folders. `each` is called with every photo's outcome, the unchanged ones' too."""
        from fuzzytagger.library.tagging import tag

        if dry_run and not self.places.index.exists():
            return self._rehearse(paths, cluster, each)
        if not cluster:
            return tag(self, self._locate_all(paths), self.pool, dry_run, each)
        from fuzzytagger.vision.cluster import Cluster

        with closing(Cluster(self.predictor().model.features, cluster)) as executor:
            return tag(self, self._locate_all(paths), executor, dry_run, each)

    def sync(self, paths: Iterable[Path], *, write: bool = True) -> Iterator[Outcome]:
        """The daemon's step, for paths as `locate` gives them. A path with no file counts as deleted.

        Unlike `tag`, it leaves alone photos that were undone and another library's predictions.
        """
        from fuzzytagger.library.sync import Sync

        return Sync(self, self.pool, write=write).run(paths)

    def search(
        self,
        query: str | Sequence[str] = "",
        *,
        like: str | None = None,
        similar: AnyPath | None = None,
        limit: int | None = None,
    ) -> Results:
        """The photos that match a query, best first, or ranked by a description or an example.

        An empty query matches every photo, the newest first. A list is taken as a shell's arguments.
        """
        from fuzzytagger.library.search.finder import Finder

        return Finder(self).search(query, like, self.locate(similar) if similar else None, limit)

    def keywords(self) -> list[tuple[str, int]]:
        """Every keyword with its number of photos, the commonest first."""
        from fuzzytagger.library.search.finder import Finder

        return Finder(self).counts()

    def photo(self, path: AnyPath) -> Photo:
        """A photo's keywords, as the index has them."""
        return Photo.of(self.entry(path), self.vocabulary)

    def add(self, word: str, paths: Paths) -> Report:
        """Give photos a keyword, or confirm a predicted one."""
        from fuzzytagger.library.corrections import add

        return self._correct(add, word, paths)

    def remove(self, word: str, paths: Paths) -> Report:
        """Take a keyword from photos. It never returns to them."""
        from fuzzytagger.library.corrections import remove

        return self._correct(remove, word, paths)

    def withdraw(self, word: str, paths: Paths) -> Report:
        """Take back an `add` or a `remove`."""
        from fuzzytagger.library.corrections import withdraw

        return self._correct(withdraw, word, paths)

    def undo(self, paths: Paths, *, each: Each | None = None) -> Report:
        """Take our keywords and our record out of photos and folders. The owner's keywords stay."""
        from fuzzytagger.library.tagging import undo

        return undo(self, self._locate_all(paths), each)

    def retrain(self, *, dry_run: bool = False) -> Lesson:
        """Learn from the owner's keywords and corrections, and update the library."""
        from fuzzytagger.library.learn.retrain import retrain

        return retrain(self, dry_run=dry_run)

    def rollback(self) -> Lesson:
        """Go back to the model before the last `retrain`."""
        from fuzzytagger.library.learn.retrain import rollback

        return rollback(self)

    def rescore(self, trial: KeywordModel | None = None) -> Rescored:
        """Bring every photo up to the current model and vocabulary, decoding none."""
        from fuzzytagger.library.learn.rescore import rescore

        return rescore(self, trial)

    def explain(self, path: AnyPath, word: str | None = None) -> Explanation:
        """Why a photo has its keywords, or why it has or lacks one word."""
        from fuzzytagger.library.learn.explain import explain

        return explain(self, self.locate(path), word)

    def forget(self, paths: Paths) -> int:
        """Drop photos and folders from the index, and return how many photos. No file is touched."""
        from fuzzytagger.library.repair import forget

        return forget(self, self._locate_all(paths))

    def reindex(self, folders: Paths = (), *, each: Each | None = None) -> Report:
        """Rebuild a lost or damaged index from the photos: by default, from every folder tagged so far."""
        from fuzzytagger.library.repair import reindex

        return reindex(self, self._locate_all(folders), each)

    def close(self) -> None:
        """Stop the workers and unload the model. The library can still be used, and loads them again."""
        if pool := vars(self).pop("pool", None):
            pool.close()
        self._predictor = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The parts that the operations share.

    @cached_property
    def index(self) -> Index:
        return Index(self.places.index)

    @cached_property
    def register(self) -> Register:
        from fuzzytagger.library.register import Register

        return Register(self.places.data)

    @cached_property
    def plugins(self) -> Plugins:
        from fuzzytagger.library.plugins.registry import Plugins

        return Plugins()

    @cached_property
    def pool(self) -> Executor:
        from fuzzytagger.vision.pool import Pool

        return Pool(self.new_model().features, self.settings.workers, self._background)

    @property
    def vocabulary(self) -> Vocabulary:
        """Read again when the owner edits their files, so that a daemon needs no restart."""
        own, languages = self.places.vocabulary, self.places.languages
        stamps = [path.stat().st_mtime_ns for path in (own, *languages.glob("*.txt")) if path.exists()]
        if not self._vocabulary or self._vocabulary[0] != stamps:
            self._vocabulary = stamps, Vocabulary.load(own, self.settings.language, languages)
        return self._vocabulary[1]

    def new_model(self) -> KeywordModel:
        """The model that the settings name, untrained."""
        return self.plugins.model(self.settings, self.vocabulary)

    def predictor(self) -> Predictor:
        """The model in use, loaded again if it was retrained elsewhere or the vocabulary changed."""
        from fuzzytagger.library.predictor import Predictor

        self._predictor = current = Predictor.current(self, self._predictor)
        return current

    def locate(self, path: AnyPath) -> Path:
        """The path that the index knows a photo or folder by.

        Links to folders are followed. A link to a photo is followed only if the index has that photo, as it
        has for an album of links: otherwise we would write outside the folders that we were given.
        """
        given = Path(path).expanduser()
        real = Path(os.path.realpath(given))
        if os.path.islink(given) and not real.is_dir() and not self.index.get(real):
            return Path(os.path.realpath(given.parent), given.name)
        return real

    def entry(self, path: AnyPath) -> Entry:
        entry = self.index.get(self.locate(path))
        if not entry or entry.state == "deleted":
            known = "it has not been tagged yet; `tagger tag` does that"
            raise PhotoError(Path(path), known if os.path.isfile(path) else "there is no such photo")
        if not entry.fingerprint:
            raise PhotoError(Path(path), entry.error)
        return entry

    def remember(self, folders: Iterable[Path]) -> None:
        """Note folders of photos, for `reindex`."""
        with self.index.writing():
            self.register.keep([*self.register.folders, *folders])

    def _locate_all(self, paths: Paths) -> list[Path]:
        return [self.locate(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]

    def _correct(
        self, correction: Callable[[str, Vocabulary, Entry], Entry], word: str, paths: Paths
    ) -> Report:
        from fuzzytagger.library.tagging import correct
        from fuzzytagger.metadata.write import check_keyword

        check_keyword(word := word.strip())
        return correct(self, self._locate_all(paths), partial(correction, word, self.vocabulary))

    def _rehearse(self, paths: Paths, cluster: str | None, each: Each | None) -> Report:
        """A dry run before there is an index, which must not make one."""
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(ignore_cleanup_errors=True) as folder, Library(folder) as scratch:
            scratch.settings, scratch.places = self.settings, replace(self.places, data=Path(folder))
            scratch.places.index.mkdir()
            return scratch.tag(paths, dry_run=True, cluster=cluster, each=each)
