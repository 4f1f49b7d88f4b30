"""Entries as the JSON that the pages and the cache store. What has its default value is left out."""

from collections.abc import Mapping, Sequence
from typing import Any

from fuzzytagger.facts import Facts
from fuzzytagger.geography.area import Area
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.contents import Record, Signature
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.renaming import Renaming
from fuzzytagger.keywords.replica import Replica, SeenPlace
from fuzzytagger.keywords.word import Source, Status, Word

Document = dict[str, Any]

_STATUSES = {status.value: status for status in Status}  # several times as quick as calling the enum
_SOURCES = {source.value: source for source in Source}


def from_entry(entry: Entry) -> Document:
    """Without the id, which TinyDB keeps."""
    document = _without_defaults(entry._asdict(), Entry._field_defaults)
    document.pop("id", None)
    if entry.facts is not None:
        document["facts"] = _without_empty(entry.facts._asdict())
    if "keywords" in document:
        words = entry.keywords
        keywords = words._asdict() | {
            "words": tuple(map(from_word, words.words)),
            "places": {name: _from_place(place) for name, place in words.places.items()},
        }
        document["keywords"] = _without_defaults(keywords, PhotoWords._field_defaults)
    return document


def to_entry(id: int, document: Mapping[str, Any]) -> Entry:
    values = _with_tuples(document)
    if "suggested" in values:  # the first format did not say which plugin had given a word
        values["suggestions"] = {"": values.pop("suggested")}
    if (facts := document.get("facts")) is not None:
        areas = tuple(map(Area._make, facts.get("areas", ())))
        values["facts"] = Facts(**_with_tuples(facts))._replace(areas=areas)
    if (keywords := document.get("keywords")) is not None:
        values["keywords"] = PhotoWords(
            tuple(map(to_word, keywords.get("words", ()))),
            {name: _to_place(place) for name, place in keywords.get("places", {}).items()},
            Mode(keywords.get("mode", Mode.TAGGED)),
            keywords.get("sidecar_only", False),
            keywords.get("revision", 0),
            tuple(map(_to_renaming, keywords.get("renamings", ()))),
            keywords.get("respelled", False),
        )
    return Entry(id=id, **values)


def from_word(word: Word) -> list[Any]:
    """A list in the order of `Word`'s fields, since a library holds millions of them."""
    values: list[Any] = list(word)
    while not values[-1]:
        values.pop()
    return values


def to_word(values: Sequence[Any]) -> Word:
    return Word(tuple(values[0]), _STATUSES[values[1]], _SOURCES[values[2]], *values[3:])


def _to_renaming(values: Sequence[Any]) -> Renaming:
    return Renaming(tuple(values[0]), tuple(map(tuple, values[1])), values[2])


def _from_place(place: SeenPlace) -> Document:
    return _without_empty(
        {
            "replicas": {field: _without_empty(each._asdict()) for field, each in place.replicas.items()},
            "record": place.record
            and _without_empty(place.record._asdict()) | {"library": place.record.library},
            "signature": any(place.signature) and place.signature,
            "darktable": place.darktable,
            "has_old_words": place.has_old_words,
        }
    )


def _to_place(document: Document) -> SeenPlace:
    record = document.get("record")
    return SeenPlace(
        {field: Replica(**_with_tuples(each)) for field, each in document.get("replicas", {}).items()},
        record and Record("", (), (), ())._replace(**_with_tuples(record)),
        Signature(*document.get("signature", ())),
        document.get("darktable", False),
        document.get("has_old_words", False),
    )


def _without_defaults(values: Document, defaults: Mapping[str, Any]) -> Document:
    return {name: value for name, value in values.items() if name not in defaults or value != defaults[name]}


def _without_empty(values: Document) -> Document:
    return {name: value for name, value in values.items() if value}


def _with_tuples(document: Mapping[str, Any]) -> Document:
    return {name: tuple(value) if type(value) is list else value for name, value in document.items()}
