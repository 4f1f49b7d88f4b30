"""The index: pages that are the record, and a cache that is kept in step with them."""

from __future__ import annotations

import functools
import logging
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzytagger.index import schema
from fuzzytagger.index.cache import Cache

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from fuzzytagger.index.documents import Document
    from fuzzytagger.index.entry import Entry
    from fuzzytagger.index.lookup import Lookup
    from fuzzytagger.keywords.lexicon import Lexicon

log = logging.getLogger(__name__)

PAGE_SIZE = 256
MANY_PAGES = 20


class Index:
    """Any number of threads and processes may read. One at a time writes, inside `writing()`.

    `lexicon` gives the vocabulary, which is needed only to migrate pages of the first format.
    """

    def __init__(self, folder: Path, lexicon: Callable[[], Lexicon]) -> None:
        self._lexicon = lexicon
        self.folder = folder
        self.cache = Cache(folder / "cache.sqlite")
        self._pages = folder / "pages"
        self._changes: dict[int, dict[int, Document | None]] = {}
        self._pages.mkdir(parents=True, exist_ok=True)
        if not self._cache_is_usable() or self._stale_pages():
            with self._lock:
                if not self._cache_is_usable():
                    self._new_cache()
                self._catch_up()

    @functools.cached_property
    def find(self) -> Lookup:
        from fuzzytagger.index.lookup import Lookup

        return Lookup(self.cache)

    def get(self, path: str | os.PathLike[str]) -> Entry | None:
        """The photo at this path or, failing that, the last one that was."""
        condition = "folder = ? AND name = ? ORDER BY state = 'deleted', id DESC"
        entries = self.cache.select(condition, *schema.split(path))
        return min(entries, key=lambda entry: entry.passed_on, default=None)

    def by_ids(self, ids: Iterable[int]) -> list[Entry]:
        return [entry for id in ids for entry in self.cache.select("id = ?", id)]

    def to_show(self, ids: Sequence[int]) -> list[tuple[Entry, bool]]:
        """Entries without their replicas, each with whether it is pending. They must not be stored again."""
        return self.cache.to_show(ids)

    def pages_of(self, ids: Iterable[int], pages: int = 1) -> Iterator[list[int]]:
        """Ids in batches of whole pages, which are the cheapest to update."""
        batches: dict[int, list[int]] = {}
        for id in ids:
            batches.setdefault(id // (PAGE_SIZE * pages), []).append(id)
        return iter(batches.values())

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lock. What is read inside is current, and what is put is saved at the end."""
        with self._lock:
            if self._generation() != self.find.generation():
                self._catch_up()
            try:
                with self.cache.sql:
                    yield
                    self._save()
            finally:
                self._changes = {}

    def put(self, entry: Entry) -> Entry:
        from fuzzytagger.index import documents, rows

        if not entry.id:
            (last,) = self.cache.sql.execute("SELECT coalesce(max(id), 0) FROM photos").fetchone()
            entry = entry._replace(id=last + 1)
        if rows.put(self.cache.sql, entry, document := documents.from_entry(entry)):
            self._changes.setdefault(entry.id // PAGE_SIZE, {})[entry.id] = document
        return entry

    def drop(self, id: int) -> None:
        from fuzzytagger.index import rows

        rows.drop(self.cache.sql, id)
        self._changes.setdefault(id // PAGE_SIZE, {})[id] = None

    def reconnect(self) -> None:
        """Have this thread open the cache anew, in case `repair` has replaced it in another process."""
        self.cache.close()

    def repair(self) -> None:
        """Read every page again, whatever its stamp says, into a new cache if the old one is damaged."""
        with self._lock:
            if not self.cache.is_sound():
                self._new_cache()
            with self.cache.sql:
                self.cache.sql.execute("UPDATE pages SET stamp = ''")
            self._catch_up()

    @functools.cached_property
    def _lock(self) -> BaseFileLock:
        from filelock import FileLock  # slow to import, and a search seldom needs it

        return FileLock(self.folder / "lock", poll_interval=0.005)

    def _page(self, number: int) -> Path:
        return self._pages / f"{number:06}.json"

    def _cache_is_usable(self) -> bool:
        try:
            return self.cache.format == schema.FORMAT
        except sqlite3.OperationalError:
            raise  # a full disk or a missing permission, which deleting would not mend
        except sqlite3.DatabaseError:
            return False

    def _new_cache(self) -> None:
        self.cache.delete()
        self.cache.create(schema.SCHEMA, schema.FORMAT)

    def _stale_pages(self) -> list[int]:
        with os.scandir(self._pages) as files:
            stamps = {
                int(file.name[:-5]): _stamp(file.stat())
                for file in files
                if file.name.endswith(".json") and file.name[:-5].isdecimal()
            }
        cached = self.cache.sql.execute("SELECT number, stamp FROM pages")
        return sorted({number for number, _ in set(cached) ^ stamps.items()})

    def _generation(self) -> str:
        """A token that changes before any page does. A cache with another one has missed a write."""
        token = self.folder / "generation"
        return token.read_text("ascii", "replace") if token.exists() else ""

    def _save(self) -> None:
        from fuzzytagger.index import pages

        if self._changes:
            (self.folder / "generation").write_text(os.urandom(8).hex())
        for number, changes in self._changes.items():
            try:
                if not self._page(number).exists() and self._was_saved(number):
                    raise pages.DamagedPage
                pages.update(self._page(number), changes)
            except pages.DamagedPage:
                self._mend(number)  # from the cache, which has the changes already
            self._note_saved(number)
        if self._changes:
            self.cache.sql.execute("UPDATE generation SET token = ?", (self._generation(),))

    def _catch_up(self) -> None:
        """Copy into the cache each page that it has not seen."""
        from fuzzytagger.index import documents, pages, rows

        stale, lexicon = self._stale_pages(), functools.cache(self._lexicon)
        if len(stale) > MANY_PAGES:
            log.info("Rebuilding the search cache of about %s photos", f"{len(stale) * PAGE_SIZE:,}")
        with self.cache.sql:
            for number in stale:
                try:
                    if not self._page(number).exists():
                        raise pages.DamagedPage
                    entries = pages.read(self._page(number), lexicon)
                except pages.DamagedPage:
                    entries = self._mend(number)
                for gone in {entry.id for entry in self._cached(number)} - {entry.id for entry in entries}:
                    rows.drop(self.cache.sql, gone)
                for entry in entries:
                    rows.put(self.cache.sql, entry, documents.from_entry(entry))
                self._note_saved(number)
            self.cache.sql.execute("UPDATE generation SET token = ?", (self._generation(),))
        if len(stale) > MANY_PAGES:
            self.cache.fold_in_log()

    def _mend(self, number: int) -> list[Entry]:
        """Set a damaged page aside, and write it anew from the cache or from what is left of it."""
        from fuzzytagger.index import pages

        page, entries, fate = self._page(number), self._cached(number), "is missing"
        if page.exists():
            entries = entries or pages.salvage(page, self._lexicon)
            fate = f"is damaged, and was set aside as {pages.set_aside(page, self.folder / 'damaged')}"
        pages.save(page, entries)
        log.warning(
            "%s %s. %d of its photos were recovered; `tagger reindex` finds any others",
            page,
            fate,
            len(entries),
        )
        return entries

    def _cached(self, number: int) -> list[Entry]:
        return list(self.cache.select("id >= ? AND id < ?", number * PAGE_SIZE, (number + 1) * PAGE_SIZE))

    def _was_saved(self, number: int) -> bool:
        return bool(self.cache.sql.execute("SELECT 1 FROM pages WHERE number = ?", (number,)).fetchone())

    def _note_saved(self, number: int) -> None:
        self.cache.sql.execute(
            "REPLACE INTO pages VALUES (?, ?)", (number, _stamp(self._page(number).stat()))
        )


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
