"""An entry as rows of the search cache. Its replicas stand apart, since most readers need only its words."""

import json
import sqlite3

from fuzzytagger.facts import NO_FACTS
from fuzzytagger.index import documents
from fuzzytagger.index.documents import Document
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.fact_rows import put_facts
from fuzzytagger.index.schema import OWNER_DEGREE, UNSURE_DEGREE, Work, path_row, split
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.contents import FILE
from fuzzytagger.keywords.damage import listed_words
from fuzzytagger.keywords.paths import branches_of, key_of, without_levels
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.spelling import fold
from fuzzytagger.keywords.word import Source, Status

_as_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def to_entry(id: int, document: str, places: str = "") -> Entry:
    """Without `places`, it is good for showing its words, but must not be stored again."""
    values = json.loads(document)
    if places:
        values["keywords"]["places"] = json.loads(places)
    return documents.to_entry(id, values)


def put(sql: sqlite3.Connection, entry: Entry, document: Document) -> bool:
    """Store an entry, given with its document. Returns whether it differs from what was stored."""
    keywords = dict(document.get("keywords", ()))
    places = _as_json(keywords.pop("places")) if "places" in keywords else ""
    texts = _as_json(document | {"keywords": keywords}), places
    held = sql.execute("SELECT document, places FROM documents WHERE id = ?", (entry.id,)).fetchone()
    if texts == held:
        return False
    before = to_entry(entry.id, held[0]) if held else Entry("")
    _put_words(sql, entry, before)
    words, facts = entry.keywords, entry.facts or NO_FACTS
    sql.execute(
        "REPLACE INTO photos VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(entry.id, *split(entry.path), entry.state, entry.stamp),
            *(entry.key if entry.fingerprint else "", entry.taken, entry.model, _work(entry), words.mode),
            *(bool(words.owner or words.rejected), bool(entry.people), bool(words.unsure)),
            *(bool(entry.left_sidecars), bool(words.place(FILE).record), _our_sidecar(words)),
            *(entry.facts is not None, facts.rating, facts.position is not None and facts.position[0] < 0),
        ),
    )
    put_facts(sql, entry, before)
    sql.execute("REPLACE INTO documents VALUES (?, ?, ?)", (entry.id, *texts))
    return True


def drop(sql: sqlite3.Connection, id: int) -> None:
    sql.execute("DELETE FROM photos WHERE id = ?", (id,))
    if held := sql.execute("SELECT document FROM documents WHERE id = ?", (id,)).fetchone():
        _put_words(sql, Entry("", id), before := to_entry(id, held[0]))
        put_facts(sql, Entry("", id), before)
    sql.execute("DELETE FROM documents WHERE id = ?", (id,))


def _put_words(sql: sqlite3.Connection, entry: Entry, before: Entry) -> None:
    """Only the rows that differ from those of the entry `before` are written."""
    if (entry.state, entry.keywords.words, entry.unseen) == (
        before.state,
        before.keywords.words,
        before.unseen,
    ):
        return
    old_branches, new_branches = _branches(before), _branches(entry)
    if old_branches != new_branches:
        condition = "folded = ? AND key = ? AND word = ? AND id = ?"
        sql.executemany(
            f"DELETE FROM branches WHERE {condition}", [r[:4] for r in old_branches - new_branches]
        )
        sql.executemany("REPLACE INTO branches VALUES (?, ?, ?, ?, ?, ?, ?)", new_branches - old_branches)
    id, old, new = entry.id, _keywords(before), _keywords(entry)
    gone = [(folded, id) for folded in old.keys() - new.keys()]
    sql.executemany("DELETE FROM keywords WHERE folded = ? AND id = ?", gone)
    changed = [(folded, id, *row) for folded, row in new.items() if old.get(folded) != row]
    sql.executemany("REPLACE INTO keywords VALUES (?, ?, ?, ?, ?)", changed)
    if (rejections := _rejections(entry)) != _rejections(before):
        sql.execute("DELETE FROM rejections WHERE id = ?", (id,))
        sql.executemany("INSERT INTO rejections VALUES (?, ?)", [(id, word) for word in rejections])


def _keywords(entry: Entry) -> dict[str, tuple[float, str, bool]]:
    """What finds a photo. `Places|Paris` is found by either word, and `pier,Lisbon` too."""
    if entry.state == "deleted":
        return {}
    words = entry.keywords
    rows: dict[str, tuple[float, str, bool]] = {}
    for word in words.predicted:
        if "|" in word.name:
            rows |= {path_row(path): (word.degree, "|".join(path), False) for path in branches_of(word.path)}
        else:
            rows[fold(word.name)] = word.degree, word.name, word.private
    for word in (*words.unsure, *sorted(words.owner, key=lambda word: not word.private)):
        degree = OWNER_DEGREE if word.status is Status.OWNER else UNSURE_DEGREE
        rows |= {fold(text): (degree, text, word.private) for text in (*word.path, *listed_words(word.text))}
    return rows


def _branches(entry: Entry) -> set[tuple[str, str, str, int, float, bool, bool]]:
    words = entry.keywords
    if not (decided := words.decided):
        return set()
    is_there, rows = entry.state != "deleted", {}
    own = set(without_levels([word.path for word in decided if word.status is not Status.REJECTED]))
    degrees = {Status.REJECTED: 0.0, Status.UNSURE: UNSURE_DEGREE, Status.OWNER: OWNER_DEGREE}
    for word in sorted(decided, key=lambda word: (degrees[word.status], len(word.path))):
        degree = degrees[word.status] if is_there and word.path in own else 0
        for path in branches_of(word.path):
            key = key_of(path)
            if degree or key not in rows:
                rows[key] = (
                    fold(path[-1]),
                    key,
                    path[-1],
                    entry.id,
                    degree,
                    path != word.path,
                    key in entry.unseen,
                )
    return set(rows.values())


def _our_sidecar(words: PhotoWords) -> str:
    """The place of a sidecar that has our record, and to which no other program seems to have written."""
    sidecars = [(name, place) for name, place in words.places.items() if name != FILE]
    return next((name for name, place in sidecars if place.record and not place.signature.program), "")


def _rejections(entry: Entry) -> set[str]:
    """A word of which only the digest is known is found by that."""
    words = entry.keywords.rejected
    return {word.text if word.source is Source.DIGEST else fold(word.name or word.text) for word in words}


def _work(entry: Entry) -> Work:
    if entry.state == "deleted":
        return Work.NONE
    if entry.error:
        return Work.UNWRITABLE if entry.pending else Work.FAILED
    if not entry.pending:
        return Work.NONE
    return Work.CORRECTED if plan.lacks_a_correction(entry.keywords) else Work.PENDING
