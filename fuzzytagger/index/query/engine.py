"""Running a query on the search cache. As in fuzzy sets, `and` is the least degree, `or` the greatest."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator

from fuzzytagger.index.cache import Cache
from fuzzytagger.index.query.tree import And, In, Is, Not, Or, Phrase, Query, Rejected, Taken, Word
from fuzzytagger.index.schema import FINDABLE, UNSURE_DEGREE, UNWRITTEN
from fuzzytagger.keywords.paths import digest
from fuzzytagger.keywords.spelling import fold, identity

Matches = dict[int, float]  # degrees by id; 0 where a photo matches with no keyword, as by its date

_IN_LIST = "IN (SELECT value FROM json_each(?))"
_CONDITIONS = {
    "untagged": "id NOT IN (SELECT id FROM keywords)",
    "offline": "state = 'offline'",
    "pending": UNWRITTEN,
    "unsure": "unsure",
}


class Engine:
    """`spellings` gives each folded keyword that a word should find: synonyms, plurals and descendants."""

    def __init__(self, cache: Cache, spellings: Callable[[str], Collection[str]]) -> None:
        self._sql, self._spellings = cache.sql, spellings

    def matches(self, query: Query) -> Matches:
        match query:
            case Word(text):
                best = f"SELECT id, max(degree) FROM keywords WHERE folded {_IN_LIST} GROUP BY id"
                return dict(self._sql.execute(best, (json.dumps(list(self._spellings(text))),)))
            case Phrase(words):
                return self.matches(Or((Word(" ".join(words)), And(tuple(map(Word, words))))))
            case Taken(first, last):
                return self._where("taken >= ? AND taken < ?", first, last + "~")
            case Is(condition):
                return self._where(_CONDITIONS[condition])
            case Rejected(text):
                forms = json.dumps([*self._spellings(text), digest(identity(text))])
                return self._where(f"id IN (SELECT id FROM rejections WHERE folded {_IN_LIST})", forms)
            case In(folder):
                return {id: 0 for found in self.folders(folder) for id in self._where("folder = ?", found)}
            case Not():
                return self._all([query])
            case And(parts):
                return self._all(parts)
            case Or(parts):
                found: Matches = {}
                for part in parts:
                    found |= {id: max(degree, found.get(id, 0)) for id, degree in self.matches(part).items()}
                return found

    def ranked(self, query: Query) -> list[int]:
        """Ids by degree, and the newest first among equals."""
        newest_first = f"SELECT id FROM photos WHERE {FINDABLE} %s ORDER BY taken DESC, id DESC"
        if isinstance(query, And) and not query.parts:
            return [id for (id,) in self._sql.execute(newest_first % "")]
        found = self.matches(query)
        rows = self._sql.execute(newest_first % f"AND id {_IN_LIST}", (json.dumps(list(found)),))
        return sorted([id for (id,) in rows], key=found.__getitem__, reverse=True)

    def paths(self, ids: list[int]) -> Iterator[bytes]:
        query = "SELECT folder, name FROM json_each(?) CROSS JOIN photos ON photos.id = value"
        return (folder + name for folder, name in self._sql.execute(query, (json.dumps(ids),)))

    def keys(self, ids: list[int]) -> list[str]:
        query = "SELECT photos.key FROM json_each(?) CROSS JOIN photos ON photos.id = value"
        return [key for (key,) in self._sql.execute(query, (json.dumps(ids),))]

    def has(self, word: str) -> bool:
        """Whether any photo has this keyword, in whatever letter case and accents."""
        query = f"SELECT 1 FROM keywords WHERE folded {_IN_LIST}"
        return bool(self._sql.execute(query, (json.dumps([fold(word)]),)).fetchone())

    def words(self) -> Iterator[str]:
        """Each keyword once, in order, by stepping from one to the next without reading all their photos."""
        step, last = "SELECT folded, word FROM keywords WHERE folded > ? ORDER BY folded LIMIT 1", ""
        while row := self._sql.execute(step, (last,)).fetchone():
            last = row[0]
            yield row[1]

    def counts(self) -> Iterator[tuple[str, int, int]]:
        """Each keyword with its photos, and how many of them have it from the owner."""
        query = "SELECT min(word), count(*), sum(degree >= ?) FROM keywords GROUP BY folded"
        return self._sql.execute(query, (UNSURE_DEGREE,))

    def folders(self, name: str) -> list[bytes]:
        """The folders at and below one that is given by its name, its last few names or its path."""
        if name.startswith(("~", ".")) or os.path.isabs(name):
            name = os.path.realpath(os.path.expanduser(name))
        wanted = _slashed(name)
        every = self._sql.execute("SELECT DISTINCT folder FROM photos")
        return [folder for (folder,) in every if wanted in _slashed(os.fsdecode(folder))]

    def _all(self, parts: Iterable[Query]) -> Matches:
        wanted = [self.matches(part) for part in parts if not isinstance(part, Not)] or [self._where("1")]
        found, *others = sorted(wanted, key=len)
        for other in others:
            found = {id: min(d or other[id], other[id] or d) for id, d in found.items() if id in other}
        for part in parts:
            for id in self.matches(part.part) if isinstance(part, Not) else ():
                found.pop(id, None)
        return found

    def _where(self, condition: str, *values: object) -> Matches:
        return dict(self._sql.execute(f"SELECT id, 0 FROM photos WHERE {FINDABLE} AND {condition}", values))


def _slashed(path: str) -> str:
    return "/".join(["", *filter(None, fold(path).replace(os.sep, "/").split("/")), ""])
