"""Why a photo has a word or lacks it, and which photos the model is least sure of."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fuzzytagger.errors import PhotoError
from fuzzytagger.library import rejections
from fuzzytagger.model.choice import GIVEN, KEPT
from fuzzytagger.model.interface import Reason
from fuzzytagger.vision.regions import Regions, unit
from fuzzytagger.words import fold

if TYPE_CHECKING:
    from fuzzytagger.index.entry import Entry
    from fuzzytagger.library.library import Library
    from fuzzytagger.library.predictor import Predictor

SEARCHED = 2000  # photos without the word that `unsure` scores: a second's work
TWINS = 0.95  # the cosine above which a second photo would teach nothing new


@dataclass(frozen=True)
class WordExplanation:
    word: str
    given: bool
    degree: float | None  # the model's, if it knows the word
    verdict: str  # one sentence
    region: int | None  # where it was seen; 0 is the whole photo
    reasons: tuple[Reason, ...]  # their photos are paths


@dataclass(frozen=True)
class Explanation:
    path: Path
    layout: tuple[tuple[int, ...], ...]  # the region of each cell of a grid over the upright photo
    words: tuple[WordExplanation, ...]


def explain(library: Library, path: Path, word: str | None = None) -> Explanation:
    """One word, given or not, or else each keyword of the photo."""
    entry, predictor = library.entry(path), library.predictor()
    if entry.key not in predictor.vectors:
        raise PhotoError(path, "this model has not looked at it yet; `tagger tag` does that")
    photo = _Photo(library, predictor, entry)
    texts = [word] if word else [*entry.owner_words, *map(predictor.vocabulary.label, entry.predicted)]
    layout = tuple(map(tuple, photo.regions.layout.tolist()))
    return Explanation(Path(entry.path), layout, tuple(map(photo.explain, dict.fromkeys(texts))))


def unsure(library: Library, word: str, count: int) -> list[tuple[Path, float]]:
    """Photos on which an answer would teach most, with their degrees. The owner has decided none of them."""
    predictor, name = library.predictor(), library.vocabulary.name(word)
    column, keys = _columns(predictor).get(name), _candidates(library, predictor, name)
    if not keys:
        return []
    regions = predictor.stored(keys)
    # Until a word is learned, the photos most like its examples are the ones to ask about.
    degrees = np.zeros(len(keys)) if column is None else predictor.model.degrees(regions)[:, column]
    wholes, chosen = unit(regions.vectors[:, 0]), dict[int, Path]()
    for row in np.argsort(np.abs(degrees - KEPT), kind="stable").tolist():
        if len(chosen) < count and not (wholes[list(chosen)] @ wholes[row] > TWINS).any():
            chosen.update(zip([row], _paths(library, keys[row]), strict=False))
    return [(path, float(degrees[row])) for row, path in chosen.items()]


class _Photo:
    def __init__(self, library: Library, predictor: Predictor, entry: Entry) -> None:
        self.library, self.model, self.entry = library, predictor.model, entry
        self.vocabulary, self.columns = predictor.vocabulary, _columns(predictor)
        self.regions: Regions = predictor.stored([entry.key])[0]
        self.degrees = predictor.degrees([self.regions])[0]
        self.owned = set(map(self.vocabulary.name, entry.owner_words))
        self.predicted = {_name(predictor, word) for word in entry.predicted}
        self.rejected = {rejections.name_of(word, self.vocabulary) for word in entry.rejected}

    def explain(self, text: str) -> WordExplanation:
        name = self.vocabulary.name(text)
        column = self.columns.get(name)
        word = text if column is None else self.model.words[column]
        degree = None if column is None else float(self.degrees[column])
        verdict, reasons = self._decided(name, degree), []
        if not verdict:
            verdict = self._judged(name, degree)
            reasons = [self._with_paths(reason) for reason in self.model.explain(self.regions, word)]
        regions = [reason.region for reason in reasons if reason.region is not None]
        region = next(
            (reason.region for reason in reasons if reason.kind == "region"), next(iter(regions), None)
        )
        label = text if name in self.owned else self.vocabulary.label(word)
        given = name in self.owned or name in self.predicted
        return WordExplanation(label, given, degree, verdict, region, tuple(reasons))

    def _decided(self, name: str, degree: float | None) -> str:
        """Why, where something other than the model's degree for this word settled it."""
        label, family = self.vocabulary.label, (*self.vocabulary.ancestors(name), name)
        if name in self.owned:
            return "It is your own keyword."
        if name in self.predicted:
            if self.entry.foreign:
                return "Another library predicted it."
            if degree is not None and degree >= GIVEN:
                return ""
            if kinds := [
                label(kind) for kind in sorted(self.predicted) if name in self.vocabulary.ancestors(kind)
            ]:
                return f"It comes with “{kinds[0]}”."
            return "A plugin suggested it." if name in map(self.vocabulary.name, self.entry.suggested) else ""
        if removed := [member for member in family if member in self.rejected]:
            what = "it" if name in removed else f"“{label(removed[0])}”, which includes it,"
            return f"You removed {what} from this photo."
        if name in self.vocabulary.blocked:
            return "It is blocked in your vocabulary."
        if self.entry.undone:
            return "You undid this photo's keywords; `tagger tag` brings them back."
        kinds = [kind for kind in sorted(self.rejected) if name in self.vocabulary.ancestors(kind)]
        return (
            f"It left with “{label(kinds[0])}”, which you removed."
            if kinds and (degree or 0) >= GIVEN
            else ""
        )

    def _judged(self, name: str, degree: float | None) -> str:
        if degree is None:
            return "The model does not know this word; `tagger add` and `tagger retrain` teach it."
        if name in self.predicted and degree >= GIVEN:
            return f"Its degree is {degree:.2f}, and a word is given from {GIVEN:.2f} up."
        if name in self.predicted and degree >= KEPT:
            return f"Its degree is {degree:.2f}, and a word that was given stays down to {KEPT:.2f}."
        if name in self.predicted or degree >= GIVEN:
            return f"Its degree is now {degree:.2f}; `tagger tag` brings the photo up to date."
        return f"Its degree is {min(degree, GIVEN - 0.01):.2f}, and a word needs {GIVEN:.2f}."

    def _with_paths(self, reason: Reason) -> Reason:
        paths = (path for key in reason.photos for path in _paths(self.library, key)[:1])
        return replace(reason, photos=tuple(map(str, paths)))


def _name(predictor: Predictor, word: str) -> str:
    return word if word in predictor.vocabulary else predictor.vocabulary.name(word)


def _columns(predictor: Predictor) -> dict[str, int]:
    return {_name(predictor, word): column for column, word in enumerate(predictor.model.words)}


def _paths(library: Library, key: str) -> list[Path]:
    entries = library.index.by_ids(library.index.ids("key = ? AND state = 'present'", key))
    return [Path(entry.path) for entry in entries]


def _decided(library: Library, name: str) -> dict[str, bool]:
    """The keys of the photos that the owner gave the word (true) or took it from."""
    index, vocabulary, decided = library.index, library.vocabulary, {}
    for entry in index.by_ids(index.ids("labelled AND state != 'deleted' AND key != ''")):
        if name in map(vocabulary.name, entry.owner_words):
            decided[entry.key] = True
        elif any(rejections.name_of(word, vocabulary) in vocabulary.lineage(name) for word in entry.rejected):
            decided.setdefault(entry.key, False)
    return decided


def _candidates(library: Library, predictor: Predictor, name: str) -> list[str]:
    """Undecided photos: those that have the word least surely, then those most like the ones with it."""
    decided = _decided(library, name)
    query = """SELECT key FROM keywords JOIN photos USING (id)
        WHERE folded = ? AND state = 'present' ORDER BY degree"""
    having = [
        key for (key,) in library.index.cache.sql.execute(query, (fold(name),)) if key in predictor.vectors
    ]
    examples = [key for key, has in decided.items() if has and key in predictor.vectors] + having[-100:]
    if not examples and name not in _columns(predictor):
        return []
    keys, cosines = [], [np.zeros(0, np.float32)]
    target = unit(predictor.stored(examples[:200]).vectors[:, 0]).mean(axis=0) if examples else None
    for batch, wholes in predictor.vectors.wholes():
        keys += batch
        cosines.append(np.zeros(len(batch), np.float32) if target is None else unit(wholes) @ target)
    taken = {*decided, *having}
    near = (
        keys[row] for row in np.argsort(-np.concatenate(cosines), kind="stable") if keys[row] not in taken
    )
    return [*islice((key for key in having if key not in decided), SEARCHED // 4), *islice(near, SEARCHED)]
