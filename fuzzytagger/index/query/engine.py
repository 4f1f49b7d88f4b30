"""Running a query on the search cache. As in fuzzy sets, `and` is the least degree, `or` the greatest."""

import json
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fuzzytagger.index.cache import Cache
from fuzzytagger.index.query.facts import FactFinder
from fuzzytagger.index.query.tree import (
    And,
    Described,
    Fact,
    In,
    Is,
    Months,
    Not,
    Or,
    Phrase,
    Query,
    Rated,
    Rejected,
    Suffixed,
    Taken,
    Word,
    leaves,
)
from fuzzytagger.index.schema import FINDABLE, IN_LIST, OWNER_DEGREE, UNSURE_DEGREE, UNWRITTEN
from fuzzytagger.keywords.paths import digest, leaf_of
from fuzzytagger.keywords.spelling import fold, identity

Matches = dict[int, float]  # degrees by id; 0 where a photo matches with no keyword, as by its date
Among = Collection[int] | None

FEW = 10_000  # photos whose rows are quicker to look up one by one than to find again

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


def _as_spelled(text: str) -> Sense:
    return Sense([fold(text)])


class Engine:
    """`describe` gives the photos that a description fits, among some or, given None, among all."""

    def __init__(
        self,
        cache: Cache,
        sense: Callable[[str], Sense] = _as_spelled,
        describe: Callable[[str, Among], Matches] = lambda phrase, among: {},
        roots: Callable[[], Sequence[Path]] = tuple,
    ) -> None:
        self._sql, self._sense, self._describe = cache.sql, sense, describe
        self.facts = FactFinder(cache.sql, roots)

    def count(self, sense: Sense) -> int:
        rows, values = _rows_of(sense)
        return int(self._sql.execute(f"SELECT count(DISTINCT id) FROM ({rows})", values).fetchone()[0])

    def matches(self, query: Query, among: Among = None) -> Matches:
        """`among` only saves work: the caller wants no other photos, but may be given some."""
        match query:
            case Word(text):
                rows, values = _rows_of(self._sense(text))
                if among is not None and len(among) <= FEW:  # the plus keeps SQLite to the index of words
                    rows, values = (
                        f"SELECT * FROM ({rows}) WHERE +id {IN_LIST}",
                        [*values, json.dumps(list(among))],
                    )
                return dict(self._sql.execute(f"SELECT id, max(degree) FROM ({rows}) GROUP BY id", values))
            case Phrase(words):
                return self.matches(Or((Word(" ".join(words)), And(tuple(map(Word, words))))))
            case Fact():
                ids = self.facts.ids(query)
                return dict.fromkeys(ids if among is None else ids.intersection(among), OWNER_DEGREE)
            case Described(phrase):
                return self._describe(phrase, among)
            case In(folder):
                inside = (self._where(None, "folder = ?", each) for each in self.folders(folder))
                return {id: 0 for each in inside for id in each}
            case Not():
                return self._all([query], among)
            case And(parts):
                return self._all(parts, among)
            case Or(parts):
                found: Matches = {}
                for more in (self.matches(part, among) for part in parts):
                    found |= {id: max(degree, found.get(id, 0)) for id, degree in more.items()}
                return found
        return self._where(among, *self._condition(query))

    def ranked(self, query: Query) -> list[int]:
        """Ids by degree, and the newest first among equals."""
        if isinstance(query, And) and not query.parts:
            return self.newest_first(None)
        found = self.matches(query)
        return sorted(self.newest_first(found), key=found.__getitem__, reverse=True)

    def newest_first(self, among: Among) -> list[int]:
        condition, values = ("1", []) if among is None else (f"id {IN_LIST}", [json.dumps(list(among))])
        query = f"SELECT id FROM photos WHERE {FINDABLE} AND {condition} ORDER BY taken DESC, id DESC"
        return [id for (id,) in self._sql.execute(query, values)]

    def paths(self, ids: list[int]) -> Iterator[bytes]:
        query = "SELECT folder, name FROM json_each(?) CROSS JOIN photos ON photos.id = value"
        return (folder + name for folder, name in self._sql.execute(query, (json.dumps(ids),)))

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

    def _all(self, parts: Sequence[Query], among: Among) -> Matches:
        """Each part looks only among what the quicker ones have left."""
        wanted = sorted((part for part in parts if not isinstance(part, Not)), key=_slowness)
        found = self.matches(wanted[0], among) if wanted else self._where(among, "1")
        for part in wanted[1:]:
            other = self.matches(part, found) if found else {}
            found = {id: min(d or other[id], other[id] or d) for id, d in found.items() if id in other}
        for unwanted in (part.part for part in parts if isinstance(part, Not)):
            for id in self.matches(unwanted, found) if found else {}:
                found.pop(id, None)
        return found

    def _condition(self, query: Query) -> tuple[str, *tuple[object, ...]]:
        """A filter as SQL on `photos`, with its values."""
        match query:
            case Taken(first, last):
                return "taken >= ? AND taken < ?", first, last + "~"
            case Months(_, (number,), day=day) if day:
                return "substr(taken, 6, 5) = ?", f"{number:02}-{day:02}"
            case Months(_, numbers, is_season):
                month = "(substr(taken, 6, 2) + 6 * (is_southern AND ?) - 1) % 12 + 1"
                return f"{month} {IN_LIST}", is_season, json.dumps(numbers)
            case Rated(least, most):
                is_rated = "1" if least <= 0 <= most else "rating != 0"  # which selects SQLite's index
                return f"{is_rated} AND rating BETWEEN ? AND ?", least, most
            case Suffixed(_, suffixes):
                ends = " OR ".join(["CAST(name AS TEXT) LIKE ?"] * len(suffixes))
                return f"({ends})", *(f"%{suffix}" for suffix in suffixes)
            case Is(condition):
                return (_CONDITIONS[condition],)
            case Rejected(text):
                sense = self._sense(leaf := text.rpartition("|")[2])
                forms = json.dumps([*sense.words, *sense.predictions, digest(identity(leaf))])
                return f"id IN (SELECT id FROM rejections WHERE folded {IN_LIST})", forms
        raise TypeError(f"{query} has not been interpreted")

    def _where(self, among: Among, condition: str, *values: object) -> Matches:
        if among is not None and len(among) <= FEW:
            condition, values = f"{condition} AND id {IN_LIST}", (*values, json.dumps(list(among)))
        return dict(self._sql.execute(f"SELECT id, 0 FROM photos WHERE {FINDABLE} AND {condition}", values))


def _slowness(query: Query) -> int:
    """Keywords and facts have indexes, a filter may read every photo's row, and a description its vectors."""
    kinds = set(map(type, leaves(query)))
    return 2 if Described in kinds else 0 if kinds <= {Word, Phrase, Fact} else 1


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
