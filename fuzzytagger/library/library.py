"""The `Library`: the Python interface, and all that the commands, the daemon and the page call.

Each operation imports its module when it is called, so that a search pays nothing for tagging.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, TextIO

from fuzzytagger.errors import PhotoError, TaggerError
from fuzzytagger.index.index import Index
from fuzzytagger.keywords.paths import leaf_of
from fuzzytagger.library.models import Models
from fuzzytagger.places import Places, expand_home
from fuzzytagger.settings import Settings

if TYPE_CHECKING:
    from fuzzytagger.index.entry import Entry
    from fuzzytagger.index.journal import Author, JournalEntry
    from fuzzytagger.library.browsing import Browsing
    from fuzzytagger.library.hosts.catalogue import Image, Reply
    from fuzzytagger.library.learn.explain import Explanation
    from fuzzytagger.library.learn.lesson import Lesson
    from fuzzytagger.library.learn.locating import Locator
    from fuzzytagger.library.learn.rescore import Rescored
    from fuzzytagger.library.learn.retrain import Training
    from fuzzytagger.library.parts import Parts
    from fuzzytagger.library.photo import Photo
    from fuzzytagger.library.predictor import Predictor
    from fuzzytagger.library.report import Each, Outcome, Report
    from fuzzytagger.library.search.counting import TreeWord
    from fuzzytagger.library.search.finder import Finder
    from fuzzytagger.library.search.results import Results
    from fuzzytagger.library.summary import Summary
    from fuzzytagger.library.sync.sync import Sync
    from fuzzytagger.library.tagging import Tagging
    from fuzzytagger.library.tree.tree import KeywordTree
    from fuzzytagger.library.tree_changes.commands import TreeCommands
    from fuzzytagger.library.tree_changes.editing import Editing
    from fuzzytagger.library.watching import Watching
    from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
    from fuzzytagger.vision.interface import Executor

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


class Library:
    """One owner's photos: their settings, index and trained models.

    `home` is a folder for all three; by default they are those of the `tagger` command. `author` is who the
    journal says made its changes: "command", "page" or "daemon". A daemon looks at photos with low priority.
    Threads may share a library.
    """

    def __init__(self, home: AnyPath | None = None, *, author: str = "command") -> None:
        self._open(places := Places.find(home), Settings.load(places.settings), author)

    # Tagging.

    def tag(
        self, paths: Paths, *, dry_run: bool = False, cluster: str | None = None, each: Each | None = None
    ) -> Report:
        """Tag photos and folders. `each` is called with every photo's outcome, the unchanged ones' too."""
        with self._rehearsal(dry_run) as library:
            if not cluster:
                return library._tagging().tag(library._locate_all(paths), dry_run, each)
            from fuzzytagger.vision.cluster import Cluster

            with closing(Cluster(library.predictor().model.features, cluster)) as executor:
                return library._tagging(executor).tag(library._locate_all(paths), dry_run, each)

    def undo(self, paths: Paths, *, dry_run: bool = False, each: Each | None = None) -> Report:
        """Take our keywords and our record out of photos and folders. The owner's keywords stay."""
        with self._rehearsal(dry_run) as library:
            return library._tagging().undo(library._locate_all(paths), self._author, dry_run, each)

    def sync(self, paths: Iterable[Path]) -> Iterator[Outcome]:
        """Do for photos what the daemon would. It writes none that is undone, held or shared."""
        from fuzzytagger.library.gate import Access
        from fuzzytagger.library.sync.request import Request

        return self._sync().run(paths, Request(Access.UNATTENDED))

    def photos_in(self, paths: Paths) -> Iterator[Path]:
        """The photos that `tag` would look at."""
        return self._tagging().photos_in(self._locate_all(paths))

    # Finding.

    def search(
        self,
        query: str | Sequence[str] = "",
        *,
        like: str | None = None,
        similar: AnyPath | None = None,
        limit: int | None = None,
        sort: str = "best",
        shots: bool = False,
    ) -> Results:
        """The photos that match a query, a description or an example: the best first, or by "date".

        An empty query matches every photo, the newest first. A list is taken as a shell's arguments.
        With a `limit`, a description gives that many photos, however little they fit it.
        With `shots`, one file stands for a RAW and its JPEG, or for a live photo.
        """
        example = self.locate(similar) if similar else None
        return self._finder().search(query, like, example, limit, sort, shots)

    def keywords(self) -> list[tuple[str, int]]:
        """Every keyword with its number of photos, the commonest first."""
        return self._finder().counts()

    def words(self) -> list[str]:
        """Every keyword, which is much quicker than counting their photos."""
        return self._finder().words()

    def has_photos(self) -> bool:
        return self.index.find.has_photos()

    def photo(self, path: AnyPath) -> Photo:
        """A photo's keywords, as the index has them."""
        from fuzzytagger.library.photo import Photo

        return Photo.of(self.entry(path), self.vocabulary)

    def explain(self, path: AnyPath, word: str | None = None, *, locate: bool = True) -> Explanation:
        """Why a photo has its keywords, or why it has or lacks one word. To `locate` them, it is decoded."""
        from fuzzytagger.library.learn.explain import explain

        return explain(
            self.index, self.entry(path), self.predictor(), word, self._locator if locate else None
        )

    # Correcting and learning.

    def add(self, word: str, paths: Paths, *, each: Each | None = None) -> Report:
        """Give photos and folders a word or a path such as `Pets|Rex`, or confirm or restore one."""
        return self._correct("add", word, paths, each)

    def remove(self, word: str, paths: Paths, *, each: Each | None = None) -> Report:
        """Take a keyword from photos, or from those in a folder that have it. It never returns to them."""
        return self._correct("remove", word, paths, each)

    def withdraw(self, word: str, paths: Paths) -> Report:
        """Take back an `add` or a `remove`."""
        return self._correct("withdraw", word, paths)

    def teach(self, word: str, paths: Paths = ()) -> Lesson:
        """Give photos a keyword, and learn it from now on. Photos that fail are in `rescored.writes`."""
        from fuzzytagger.index.journal import Action
        from fuzzytagger.library.learn.retrain import Order

        added = self.add(word, paths)
        if added.errors and not added.photos:
            raise TaggerError(added.errors[0])
        lesson = self._training().retrain(Order(Action.TEACH, leaf_of(word).strip()))
        lesson.rescored.writes.errors[:0] = added.errors
        return lesson

    def stop_teaching(self, word: str) -> Lesson:
        """Take a learned word's predictions away, until the next `teach`. The owner's own stay."""
        from fuzzytagger.index.journal import Action
        from fuzzytagger.library.learn.retrain import Order

        return self._training().retrain(Order(Action.STOP, leaf_of(word).strip()))

    def retrain(self, *, dry_run: bool = False, new_words: bool = True) -> Lesson:
        """Learn from the owner's keywords and corrections, and update the library.

        With `new_words` it starts to learn those that `add` gave, as the daemon and the page never do.
        """
        from fuzzytagger.library.learn.retrain import Order

        if not dry_run:
            self.finish_interrupted()
        starts = new_words and self._author_name == "command"
        return self._training().retrain(Order(starts_added_words=starts, dry_run=dry_run))

    def rollback(self) -> Lesson:
        """Go back to the model before the last `retrain`."""
        return self._training().rollback()

    def corrections_since_training(self) -> int:
        """How many words the owner has given, rejected or taken back since the last `retrain`."""
        return self._training().new_corrections()

    def rescore(self) -> Rescored:
        """Bring every photo up to the current model and vocabulary, decoding none."""
        from fuzzytagger.library.learn.rescore import rescore

        return rescore(self._sync())

    # The keyword tree.

    def tree(self) -> list[TreeWord]:
        """Every word of the tree before its children, with the number of photos that `search` finds."""
        from fuzzytagger.library.search.counting import counted_tree

        return counted_tree(self._tree())

    def rename(self, old: str, new: str, *, dry_run: bool = False, each: Each | None = None) -> Report:
        """Respell, move or merge a word or a branch everywhere: the owner's, a learned one or ours."""
        return self._tree_commands().rename(old, new, dry_run, each)

    def block(self, word: str, *, each: Each | None = None) -> Report:
        """Never predict a word, and take its predictions away. The owner's own keywords stay."""
        return self._tree_commands().block(word, True, each)

    def unblock(self, word: str, *, each: Each | None = None) -> Report:
        return self._tree_commands().block(word, False, each)

    def blocked(self) -> list[str]:
        return sorted(map(self.vocabulary.label, self.vocabulary.blocked))

    def import_keywords(self, file: AnyPath, *, each: Each | None = None) -> Report:
        """Add a keyword list of Lightroom's or darktable's to the tree. It teaches nothing."""
        return self._tree_commands().import_list(expand_home(file, str(file)), each)

    def export_keywords(self, file: AnyPath | TextIO) -> Report:
        """Write the owner's tree as such a list."""
        from fuzzytagger.library.tree.lists import export

        return export(
            self._tree(), expand_home(file, str(file)) if isinstance(file, str | os.PathLike) else file
        )

    def finish_interrupted(self) -> list[tuple[JournalEntry, Report]]:
        """Finish any change to the tree that was killed half way. Whatever changes photos does this first."""
        return self._editing().finish_interrupted() if self.places.unfinished.exists() else []

    # The journal.

    def log(self) -> list[JournalEntry]:
        """Every correction, undo and retraining that the journal still holds, the newest first."""
        return list(self._parts.journal.entries())

    def changed_by(self, number: int, limit: int | None = None) -> list[Path]:
        """The photos that an entry of the journal changed, by the paths that they had then."""
        changes = self._parts.journal.changes(number, -1 if limit is None else limit)
        return list(dict.fromkeys(Path(change.path) for change in changes))

    def changes(self, number: int) -> dict[Path, tuple[list[str], list[str]]]:
        """The same photos, each with the keywords that it gained and those that it lost."""
        from fuzzytagger.library.reverting import gains_and_losses

        return gains_and_losses(self._parts.journal.changes(number))

    def revert(self, number: int | None = None) -> Report:
        """Take back an entry of the journal: by default, the last that has not been taken back."""
        from fuzzytagger.library.reverting import entry_to_revert, revert

        self.finish_interrupted()
        entry = entry_to_revert(self._parts.journal, number)
        if entry.new_word is not None:
            return self._editing().revert(entry)
        if entry.model is not None:
            return self._training().revert(entry)
        return revert(self._sync(), self._author, entry)

    # Looking after the index.

    def forget(self, paths: Paths) -> int:
        """Drop photos and folders from the index, and return how many photos. No file is touched."""
        from fuzzytagger.library.repair import forget

        return forget(self.index, self._parts.journal, self._parts.register, self._locate_all(paths))

    def reindex(self, folders: Paths = (), *, each: Each | None = None) -> Report:
        """Rebuild a lost or damaged index from the photos: by default, from every folder tagged so far."""
        from fuzzytagger.library.repair import mend
        from fuzzytagger.library.report import Outcome, Tally

        named, tally = self._locate_all(folders), Tally(each)
        mend(self.index, self._parts.journal)
        self.close()
        for folder in named:
            if not folder.is_dir():
                tally.add(Outcome(folder, error="there is no such folder"))
        self._parts.register.add(self.index, [f for f in (*named, *self.settings.folders) if f.is_dir()])
        if not (roots := named or self._parts.register.folders):
            raise TaggerError("No folder of photos is known. Name yours: tagger reindex FOLDER")
        return self._tagging().read_again(roots, tally)

    def summary(self) -> Summary:
        """How many photos there are, and which of them wait for something."""
        from fuzzytagger.library.advice import Advice
        from fuzzytagger.library.summary import Summary

        advice = Advice.read(self.places.data)
        to_block = [w for w in advice.to_block if self.vocabulary.name(w) not in self.vocabulary.blocked]
        advice = replace(
            advice, to_learn=list(filter(self.index.cache.has_keyword, advice.to_learn)), to_block=to_block
        )
        return Summary.of(self.index, advice, self._roots(), writes=self.settings.write != "none")

    def folders(self) -> dict[Path, bool]:
        """Every folder that was tagged or is to be watched, and whether it is online."""
        known = [*self._locate_all(self.settings.folders), *self._parts.register.folders]
        return {folder: self._parts.presence.is_online(folder) for folder in dict.fromkeys(known)}

    def close(self) -> None:
        """Stop the workers and unload the model. The library can still be used, and loads them again."""
        if pool := vars(self).pop("pool", None):
            pool.close()
        self.models.unload()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # For the daemon, the review page and darktable.

    def watching(self, folders: Paths = ()) -> Watching:
        """Some folders, or else the settings', as a daemon needs them."""
        from fuzzytagger.library.roots import roots_to_watch
        from fuzzytagger.library.watching import Watching

        parts, named = self._parts, self._locate_all(folders)
        if not (wanted := named or self._locate_all(self.settings.folders)):
            where = self.places.settings
            raise TaggerError(f"Name a folder, as in `tagger watch ~/Pictures`, or set `folders` in {where}")
        # The settings are read only once, so a slip must stop the daemon now. Loading a model takes time.
        if not self.settings.has_default("model", "language"):
            self.models.untrained()
        roots = roots_to_watch(wanted, self.index, parts.register, parts.exclusions, typed=bool(named))
        return Watching(roots, self.index, parts.presence, parts.gate, parts.exclusions, self._sync)

    def model_version(self) -> str:
        """It changes with anything that may change a photo's predictions."""
        return self.predictor().version

    def model_sources(self) -> object:
        """It changes whenever `model_version` may have, and is far cheaper to poll."""
        return self.models.sources()

    @property
    def capacity(self) -> int:
        """How many photos to keep in flight so that no worker waits."""
        return self.pool.capacity

    @cached_property
    def browsing(self) -> Browsing:
        from fuzzytagger.library.browsing import Browsing
        from fuzzytagger.library.pictures import Pictures

        pictures = Pictures(self.places.data / "thumbnails")
        return Browsing(self.index, self._parts.journal, self.models, pictures, self._finder)

    def exchange(
        self, images: Iterable[Image], tag: bool, stopped: Callable[[], bool] = bool
    ) -> Iterator[Reply]:
        """Take in the edits in a host's catalogue, and say how its tags must change."""
        from fuzzytagger.library.hosts.catalogue import exchange

        return exchange(self._sync(), ((self.locate(image.path), image) for image in images), tag, stopped)

    # The parts that the operations share.

    @cached_property
    def index(self) -> Index:
        return Index(self.places.index, lambda: self.vocabulary)

    @cached_property
    def pool(self) -> Executor:
        from fuzzytagger.vision.pool import Pool

        return Pool(self.models.untrained().features, self.settings.workers, self._author_name == "daemon")

    @property
    def vocabulary(self) -> Vocabulary:
        return self.models.vocabulary

    def predictor(self) -> Predictor:
        return self.models.predictor()

    def locate(self, path: AnyPath) -> Path:
        """The path that the index knows a photo or folder by.

        Links to folders are followed. A link to a photo is followed only if the index has that photo, as it
        has for an album of links: otherwise we would write outside the folders that we were given.
        """
        given = Path(path) if os.path.lexists(path) else expand_home(path, str(path))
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

    def _open(self, places: Places, settings: Settings, author: str) -> None:
        self.places, self.settings, self._author_name = places, settings, author
        self.models = Models(places, settings, lambda: self.index)

    @cached_property
    def _parts(self) -> Parts:
        from fuzzytagger.library.parts import Parts

        return Parts.of(self.index, self.places, self.settings)

    @cached_property
    def _locator(self) -> Locator:
        from fuzzytagger.library.learn.locating import Locator

        return Locator()

    @property
    def _author(self) -> Author:
        from fuzzytagger.index.journal import Author

        return Author(self._author_name)

    def _pool(self) -> Executor:
        return self.pool

    def _sync(self, executor: Executor | None = None) -> Sync:
        from fuzzytagger.library.sync.sync import Sync

        parts = self._parts
        shared = self.index, parts.journal, parts.register, parts.presence, parts.gate
        return Sync(*shared, self.models, self.settings, (lambda: executor) if executor else self._pool)

    def _tagging(self, executor: Executor | None = None) -> Tagging:
        from fuzzytagger.library.tagging import Tagging

        return Tagging(self._sync(executor), self._parts.exclusions)

    def _training(self) -> Training:
        from fuzzytagger.library.learn.retrain import Training

        return Training(self._sync(), self._author, self.places.data)

    def _finder(self) -> Finder:
        from fuzzytagger.library.search.finder import Finder

        return Finder(self.index, self.models, self._roots, self._pool)

    def _roots(self) -> list[Path]:
        from fuzzytagger.library.register import Register

        return Register(self.places.data).folders

    def _tree(self) -> KeywordTree:
        from fuzzytagger.library.tree.tree import KeywordTree

        return KeywordTree(self.index, self.vocabulary)

    def _editing(self) -> Editing:
        from fuzzytagger.library.tree_changes.editing import Editing

        return Editing(self._sync(), self._author, self.places.unfinished)

    def _tree_commands(self) -> TreeCommands:
        from fuzzytagger.library.tree_changes.commands import TreeCommands

        return TreeCommands(self._editing())

    def _correct(self, action: str, word: str, paths: Paths, each: Each | None = None) -> Report:
        from fuzzytagger.index.journal import Action
        from fuzzytagger.library.correcting import correct

        self.finish_interrupted()
        return correct(self._tagging(), self._author, Action(action), word, self._locate_all(paths), each)

    def _locate_all(self, paths: Paths) -> list[Path]:
        return [self.locate(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]

    @contextmanager
    def _rehearsal(self, dry_run: bool) -> Iterator[Library]:
        """This library or, for a dry run before there is an index, one that leaves none behind."""
        if not dry_run:
            self.finish_interrupted()
        if not dry_run or self.places.index.exists():
            yield self
            return
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(ignore_cleanup_errors=True) as folder, Library(folder) as scratch:
            scratch._open(replace(self.places, data=Path(folder)), self.settings, self._author_name)
            yield scratch
