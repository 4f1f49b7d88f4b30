"""Choosing the photos to ask the owner about when they teach a word."""

from itertools import islice

import numpy as np

from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.model.films import degrees_of
from fuzzytagger.vision.regions import unit

MAX_SCORED = 2000  # photos without the word: a second's work
NEAR_DUPLICATE = 0.95  # the cosine above which a second photo would teach nothing new


def questions(index: Index, predictor: Predictor, word: str, count: int) -> list[Entry]:
    """The photos on which an answer would teach most. The owner has decided none of them."""
    name = predictor.vocabulary.name(word)
    keys, regions = predictor.stored(_candidates(index, predictor, name))
    if not keys:
        return []
    # Until a word is learned, the photos most like its examples are the ones to ask about.
    column = predictor.columns.get(name)
    degrees = np.zeros(len(keys)) if column is None else degrees_of(predictor.model, regions)[:, column]
    wholes, chosen = unit(regions.vectors[:, 0]), dict[int, Entry]()
    for row in np.argsort(np.abs(degrees - predictor.threshold.kept), kind="stable").tolist():
        if len(chosen) < count and not (wholes[list(chosen)] @ wholes[row] > NEAR_DUPLICATE).any():
            chosen.update(zip([row], index.find.present_with_key(keys[row]), strict=False))
    return list(chosen.values())


def _decided(index: Index, predictor: Predictor, name: str) -> dict[str, bool]:
    """The keys of the photos that the owner gave the word (true) or took it from."""
    vocabulary, decided = predictor.vocabulary, {}
    for entry, _ in index.to_show(index.find.labelled()):
        if any(word.meaning(vocabulary) == name for word in entry.keywords.owner):
            decided[entry.key] = True
        elif not predictor.rejected_names(entry).isdisjoint(vocabulary.lineage(name)):
            decided.setdefault(entry.key, False)
    return decided


def _candidates(index: Index, predictor: Predictor, name: str) -> list[str]:
    """Undecided photos: those that have the word least surely, then those most like the ones with it."""
    decided, having = _decided(index, predictor, name), index.find.keys_with_keyword(name)
    examples, regions = predictor.stored(([key for key, has in decided.items() if has] + having[-100:])[:200])
    if not examples and name not in predictor.columns:
        return []
    keys, cosines = [], [np.zeros(0, np.float32)]
    target = unit(regions.vectors[:, 0]).mean(axis=0) if examples else None
    for batch, wholes in predictor.vectors.wholes():
        keys += batch
        cosines.append(np.zeros(len(batch), np.float32) if target is None else unit(wholes) @ target)
    taken, nearest_first = {*decided, *having}, np.argsort(-np.concatenate(cosines), kind="stable")
    near = (keys[row] for row in nearest_first if keys[row] not in taken)
    undecided = (key for key in having if key not in decided)
    return [*islice(undecided, MAX_SCORED // 4), *dict.fromkeys(islice(near, MAX_SCORED))]
