"""Running a query on the search cache. As in fuzzy sets, `and` is the least degree, `or` the greatest."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from fuzzytagger.index.cache import Cache
from fuzzytagger.index.query.tree import And, In, Is, Not, Or, Phrase, Query, Rejected, Taken, Word
from fuzzytagger.index.schema import FINDABLE, IN_LIST, UNSURE_DEGREE, UNWRITTEN
from fuzzytagger.keywords.paths import digest, leaf_of
from fuzzytagger.keywords.spelling import fold, identity

Matches = dict[int, float]  # degrees by id; 0 where a photo matches with no keyword, as by its date

_CONDITIONS = {
    "untagged": "id NOT IN (SELECT id FROM keywords)",
    "offline": "state = 'offline'",
    "pending": UNWRITTEN,
    "unsure": "unsure",
}


class Sense(NamedTuple):
    """All that a word or a path should find: its synonyms, plurals and descendants too."""

    words: Collection[str] = ()  # folded; whoever gave them, wherever they stand in the tree
    predictions: Collection[str] = ()  # folded; only where we gave them
    branches: Collection[str] = ()  # the keys of places in the owner's tree


class Engine:
    def __init__(
        self, cache: Cache, sense: Callable[[str], Sense] = lambda text: Sense([fold(text)])
    ) -> None:
        self._sql, self._sense = cache.sql, sense

    def count(self, sense: Sense) -> int:
        rows, values = _rows_of(sense)
        return int(self._sql.execute(f"SELECT count(DISTINCT id) FROM ({rows})", values).fetchone()[0])

    def matches(self, query: Query) -> Matches:
        match query:
            case Word(text):
                rows, values = _rows_of(self._sense(text))
                return dict(self._sql.execute(f"SELECT id, max(degree) FROM ({rows}) GROUP BY id", values))
            case Phrase(words):
                return self.matches(Or((Word(" ".join(words)), And(tuple(map(Word, words))))))
            case Taken(first, last):
                return self._where("taken >= ? AND taken < ?", first, last + "~")
            case Is(condition):
                return self._where(_CONDITIONS[condition])
            case Rejected(text):
                sense = self._sense(leaf := text.rpartition("|")[2])
                forms = json.dumps([*sense.words, *sense.predictions, digest(identity(leaf))])
                return self._where(f"id IN (SELECT id FROM rejections WHERE folded {IN_LIST})", forms)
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
        rows = self._sql.execute(newest_first % f"AND id {IN_LIST}", (json.dumps(list(found)),))
        return sorted([id for (id,) in rows], key=found.__getitem__, reverse=True)

    def paths(self, ids: list[int]) -> Iterator[bytes]:
        query = "SELECT folder, name FROM json_each(?) CROSS JOIN photos ON photos.id = value"
        return (folder + name for folder, name in self._sql.execute(query, (json.dumps(ids),)))

    def keys(self, ids: list[int]) -> list[str]:
        query = "SELECT photos.key FROM json_each(?) CROSS JOIN photos ON photos.id = value"
        return [key for (key,) in self._sql.execute(query, (json.dumps(ids),))]

    def has(self, word: str) -> bool:
        """Whether any photo has this keyword, in whatever letter case and accents."""
        query = f"SELECT 1 FROM keywords WHERE folded {IN_LIST}"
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

    def in_use(self) -> dict[str, str | None]:
        """Each keyword, folded, with its name if any photo has it as a prediction."""
        query = "SELECT folded, min(word) FILTER (WHERE degree <= 1) FROM keywords GROUP BY folded"
        return dict(self._sql.execute(query))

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


def _rows_of(sense: Sense) -> tuple[str, list[str]]:
    """A query for the ids and degrees of the keywords that a sense finds, and its values."""
    keywords = f"SELECT id, degree FROM keywords WHERE folded {IN_LIST}"
    queries, lists = [keywords], [sense.words]
    if sense.predictions:
        queries.append(f"{keywords} AND degree <= 1")
        lists.append(sense.predictions)
    if sense.branches:
        queries.append(
            f"SELECT id, degree FROM branches WHERE folded {IN_LIST} AND +key {IN_LIST} AND degree > 0"
        )
        lists += [{fold(leaf_of(key)) for key in sense.branches}, sense.branches]
    return " UNION ALL ".join(queries), [json.dumps(list(each)) for each in lists]


def _slashed(path: str) -> str:
    return "/".join(["", *filter(None, fold(path).replace(os.sep, "/").split("/")), ""])
