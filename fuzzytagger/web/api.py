"""What the page asks of the library, as JSON. Photos are named by their ids in the index, never by path."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, TypeVar

from flask import Blueprint, abort, request

from fuzzytagger.library.browsing import More
from fuzzytagger.library.library import Library
from fuzzytagger.library.photo import Photo
from fuzzytagger.web.card import Json, cards
from fuzzytagger.web.guard import Guard

T = TypeVar("T")

FIRST_SCREEN = 80  # photos that come with a list of ids, which saves the page a round trip
SECOND_GROUP = 24  # photos that are shown of those which have a keyword only in a name or text
MAX_PHOTOS = 500  # in one request; the page sends a larger selection in parts
QUESTIONS = 24
NOT_IN_THE_LIBRARY = "That photo is no longer in the library."


class Api:
    def __init__(self, library: Library, guard: Guard) -> None:
        self._library, self._guard, self._browsing = library, guard, library.browsing

    def blueprint(self) -> Blueprint:
        """Every call is a POST of one JSON object, which no form, link or cache can send or keep."""
        routes = Blueprint("api", __name__, url_prefix="/api")
        reading = self.search, self.photos, self.keywords, self.explain, self.questions
        for call in (*reading, self.correct, self.undo, self.retrain):
            routes.post(f"/{call.__name__}")(call)
        return routes

    def search(self) -> Json:
        """All the ids, so that the grid holds still while its photos are corrected."""
        example = _given("similar", int, 0)
        similar = self._photo(example).path if example else None
        query = _given("query", str, "")
        results = self._library.search(query, like=_given("like", str, "").strip() or None, similar=similar)
        word = self._browsing.sole_word(query) if results else None  # the grid offers a yes and a no for it
        answer = {"hints": results.hints, "reading": results.reading, "word": word and word._asdict()}
        return self._listing(results.ids) | answer | {"more": results.more and self._more(results.more)}

    def photos(self) -> Json:
        return {"photos": self._cards(_ids())}

    def keywords(self) -> Json:
        return {
            "used": [
                [word, count, self._browsing.query_for(word)] for word, count in self._library.keywords()
            ],
            "known": self._browsing.predictable_words(),
        }

    def explain(self) -> Json:
        """To `locate` a word takes a new look at the photo, so the page asks for that second."""
        path, word = self._photo(_given("id", int, 0)).path, _given("word", str, "").strip()
        explanation = self._library.explain(path, word or None, locate=_given("locate", bool, False))
        words = [asdict(each) for each in explanation.words]
        for reason in (reason for each in words for reason in each["reasons"]):
            reason["photos"] = self._cards(self._browsing.ids_of(reason["photos"]))
        return {"words": words}

    def questions(self) -> Json:
        word = _given("word", str, "").strip()
        ids = self._browsing.to_ask_about(word, QUESTIONS)
        return self._listing(ids) | {"word": self._browsing.spelling(word)._asdict()}

    def correct(self) -> Json:
        """`step` is the correction's entry in the journal, or null if it changed nothing."""
        library, action, ids = self._library, _given("action", str, ""), _ids()
        actions = {"add": library.add, "remove": library.remove, "withdraw": library.withdraw}
        if action not in actions:
            abort(400, f"The action must be one of {', '.join(actions)}.")
        if not (paths := [photo.path for photo in self._browsing.photos(ids)]):
            abort(404, NOT_IN_THE_LIBRARY)
        report = actions[action](_given("word", str, ""), paths)
        answer = {
            "step": report.entry,
            "count": report.photos,
            "errors": report.errors,
            "notes": report.notes,
        }
        return answer | {"photos": self._cards(ids)}

    def undo(self) -> Json:
        report = self._library.revert(step := _given("step", int, 0))
        return {"photos": self._cards(self._browsing.changed_by(step)), "errors": report.errors}

    def retrain(self) -> Json:
        """The lesson, and the photos that gained and lost the word being taught."""
        word = _given("word", str, "").strip()
        before = self._browsing.with_keyword(word)
        lesson = self._library.teach(word)
        after = self._browsing.with_keyword(word)
        had, has = set(before), set(after)
        news = [each for each in lesson.words if each.gained or each.lost or each.asked]
        names = self._browsing.names(each.word for each in news)
        return {
            "words": [asdict(each) | {"name": names[each.word]} for each in news],
            "changed": lesson.changed,
            "held": lesson.rescored.held,
            "errors": lesson.rescored.writes.errors,
            "gained": [id for id in after if id not in had],
            "lost": [id for id in before if id not in has],
        }

    def _photo(self, id: int) -> Photo:
        return next(iter(self._browsing.photos([id])), None) or abort(404, NOT_IN_THE_LIBRARY)

    def _listing(self, ids: list[int]) -> Json:
        return {"ids": ids, "photos": self._cards(ids[:FIRST_SCREEN])}

    def _more(self, more: More) -> Json:
        return {"query": more.query, "count": len(more.ids), "photos": self._cards(more.ids[:SECOND_GROUP])}

    def _cards(self, ids: Iterable[int]) -> list[Json]:
        return cards(self._browsing.photos(ids), self._library, self._guard)


def _given(name: str, kind: type[T], default: T) -> T:
    body = request.get_json()
    if not isinstance(body, dict):
        abort(400, "The request must be a JSON object.")
    value = body.get(name, default)
    return value if type(value) is kind else abort(400, f"`{name}` must be of type {kind.__name__}.")


def _ids() -> list[int]:
    ids: list[Any] = _given("ids", list, [])
    if len(ids) > MAX_PHOTOS or any(type(id) is not int for id in ids):
        abort(400, f"`ids` must be at most {MAX_PHOTOS} whole numbers.")
    return list(dict.fromkeys(ids))
