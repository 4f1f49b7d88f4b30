"""What the page asks of the library, as JSON. Photos are named by their ids in the index, never by path."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from flask import Blueprint, abort, request

from fuzzytagger.index.entry import Entry
from fuzzytagger.index.query.parse import OPERATORS, parse, quote
from fuzzytagger.index.query.tree import Word
from fuzzytagger.library.learn.explain import unsure
from fuzzytagger.library.library import Library
from fuzzytagger.web.card import Json, card
from fuzzytagger.web.guard import Guard
from fuzzytagger.web.history import ACTIONS, History

T = TypeVar("T")

FIRST_SCREEN = 80  # photos that come with a list of ids, which saves the page a round trip
MOST_PHOTOS = 500  # in one request; the page sends a larger selection in parts
UNSURE = 24


class Api:
    def __init__(self, library: Library, guard: Guard) -> None:
        self._library, self._guard, self._history = library, guard, History(library)

    def blueprint(self) -> Blueprint:
        """Every call is a POST of one JSON object, which no form, link or cache can send or keep."""
        routes = Blueprint("api", __name__, url_prefix="/api")
        reading = self.search, self.photos, self.keywords, self.explain, self.unsure
        for call in (*reading, self.correct, self.undo, self.retrain):
            routes.post(f"/{call.__name__}")(call)
        return routes

    def search(self) -> Json:
        """All the ids, so that the grid holds still while its photos are corrected."""
        example = _given("similar", int, 0)
        similar = Path(self.entry(example).path) if example else None
        query = _given("query", str, "")
        results = self._library.search(query, like=_given("like", str, "").strip() or None, similar=similar)
        hints = [hint.partition(" To search by description")[0] for hint in results.hints]  # it has a button
        word = self._sole_word(query) if results else None
        return self._listing(results.ids) | {"hints": hints, "word": word}

    def photos(self) -> Json:
        return {"photos": self._cards(_ids())}

    def keywords(self) -> Json:
        vocabulary = self._library.vocabulary
        return {
            "used": [[word, count, _as_query(word)] for word, count in self._library.keywords()],
            "known": [vocabulary.label(name) for name in vocabulary.names if name not in vocabulary.blocked],
        }

    def explain(self) -> Json:
        path, word = self.entry(_given("id", int, 0)).path, _given("word", str, "").strip()
        explanation = self._library.explain(path, word or None)
        words = [asdict(each) for each in explanation.words]
        for reason in (reason for each in words for reason in each["reasons"]):
            examples = map(self._library.index.get, reason["photos"])
            reason["photos"] = self._cards(entry.id for entry in examples if entry)
        return {"layout": explanation.layout, "words": words}

    def unsure(self) -> Json:
        word = _given("word", str, "").strip()
        entries = (self._library.index.get(path) for path, _ in unsure(self._library, word, UNSURE))
        return self._listing([entry.id for entry in entries if entry]) | {"word": self._word(word)}

    def correct(self) -> Json:
        action, ids = _given("action", str, ""), _ids()
        if action not in ACTIONS:
            abort(400, f"The action must be one of {', '.join(ACTIONS)}.")
        paths = [Path(entry.path) for entry in self._entries(ids)]
        if not paths:
            abort(404, "That photo is no longer in the library.")
        step, report = self._history.correct(action, _given("word", str, ""), paths)
        return {"step": step, "count": report.photos, "photos": self._cards(ids), "errors": report.errors}

    def undo(self) -> Json:
        ids, errors = self._history.undo(_given("step", int, 0))
        return {"photos": self._cards(ids), "errors": errors}

    def retrain(self) -> Json:
        """The lesson, and the photos that gained and lost the word being taught."""
        query = quote(_given("word", str, "").strip())
        before = self._library.search(query).ids
        lesson = self._library.retrain()
        after = self._library.search(query).ids
        had, has, name = set(before), set(after), self._library.vocabulary.name
        return {
            "words": [asdict(word) | {"name": name(word.word)} for word in lesson.words],
            "changed": lesson.changed,
            "held": lesson.rescored.held,
            "errors": lesson.rescored.writes.errors,
            "gained": [id for id in after if id not in had],
            "lost": [id for id in before if id not in has],
        }

    def entry(self, id: int) -> Entry:
        return next(iter(self._entries([id])), None) or abort(404, "That photo is no longer in the library.")

    def _entries(self, ids: Iterable[int]) -> list[Entry]:
        entries = self._library.index.by_ids(id for id in ids if 0 < id < 2**63)
        return [entry for entry in entries if entry.state != "deleted" and entry.fingerprint]

    def _listing(self, ids: list[int]) -> Json:
        return {"ids": ids, "photos": self._cards(ids[:FIRST_SCREEN])}

    def _word(self, text: str) -> Json:
        """A typed word as the library spells it, and its `name`, which all its spellings share."""
        vocabulary = self._library.vocabulary
        if (name := vocabulary.name(text)) in vocabulary:
            return {"word": vocabulary.label(name), "name": name}
        held = (word for photo in self._library.search(quote(text), limit=1) for word in photo.words)
        return {"word": next((word for word in held if vocabulary.name(word) == name), text), "name": name}

    def _sole_word(self, query: str) -> Json | None:
        """The keyword that a query consists of. The grid then offers a yes and a no for it on each photo."""
        vocabulary = self._library.vocabulary
        if vocabulary.name(query) in vocabulary:
            return self._word(query)
        tree = parse(query, is_keyword=lambda _: False)
        return self._word(tree.text) if isinstance(tree, Word) else None

    def _cards(self, ids: Iterable[int]) -> list[Json]:
        vocabulary = self._library.vocabulary
        return [card(entry, vocabulary, self._guard) for entry in self._entries(ids)]


def _as_query(word: str) -> str:
    return word if word.isalnum() and word.lower() not in OPERATORS else quote(word)


def _given(name: str, kind: type[T], default: T) -> T:
    body = request.get_json()
    if not isinstance(body, dict):
        abort(400, "The request must be a JSON object.")
    value = body.get(name, default)
    return value if type(value) is kind else abort(400, f"`{name}` must be of type {kind.__name__}.")


def _ids() -> list[int]:
    ids: list[Any] = _given("ids", list, [])
    if len(ids) > MOST_PHOTOS or any(type(id) is not int for id in ids):
        abort(400, f"`ids` must be at most {MOST_PHOTOS} whole numbers.")
    return list(dict.fromkeys(ids))
