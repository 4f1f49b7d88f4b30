"""Bringing the models that release 0.1.0 trained up to date."""

import logging
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.index.index import Index
from fuzzytagger.model.interface import Examples, KeywordModel
from fuzzytagger.model.store import NO_WORDS, DamagedModel, ModelStore, TaughtWords
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import Regions

log = logging.getLogger(__name__)

State = dict[str, NDArray[Any]]
Stored = Callable[[Sequence[str]], tuple[list[str], Regions]]

IN_USE = ("LEARNED", "LOOK_ALIKES", "WITHHELD")  # of that release's verdicts


def taught_words(model: KeywordModel, store: ModelStore, index: Index, vocabulary: Vocabulary) -> TaughtWords:
    """That release learned any word unasked. Those that the owner added stay, and those only found do not."""
    if (taught := store.taught(model)) is not None:
        return taught
    try:
        state = store.state(model)
    except DamagedModel:
        return NO_WORDS
    if model.name == "default":
        learned = _in_use(state)
    else:
        (trained := copy(model)).restore(state)
        learned = list(trained.words)
    names = set(map(vocabulary.name, learned)) & _added_words(index, vocabulary)
    store.note_taught(
        model, taught := TaughtWords(frozenset(name for name in names if name not in vocabulary))
    )
    return taught


def upgrader(
    model: KeywordModel, index: Index, vocabulary: Vocabulary, stored: Stored
) -> Callable[[State], State | None]:
    """What gives a state in today's format, or None if it is in that already.

    A default model's numbers rest on that release's day one, and mean nothing beside today's. But it names
    the photos that it was trained on and what the owner had said of each, so it is fitted on those again.
    """

    def upgraded(state: State) -> State | None:
        if model.name != "default" or state["format"] != 1:
            return None
        rows = {key: row for row, key in enumerate(state["keys"].tolist())} if "words" in state else {}
        keys, regions = stored(list(rows))
        if not keys:
            return {}
        log.info("Bringing your trained model up to date. This happens once.")
        words, added = state["words"], _added_words(index, vocabulary)
        positive = state["relevance.words"] & np.isin(words, _in_use(state))
        negative = np.zeros_like(positive)
        negative[np.ix_(state["veto.photos"], state["veto.words"])] = state["veto.against"] > 0
        tables = positive, negative, positive & [vocabulary.name(word) in added for word in words.tolist()]
        given, rejected, taught = ([frozenset(words[t[rows[key]]].tolist()) for key in keys] for t in tables)
        model.fit(
            Examples(regions, given, rejected, taught, keys=keys, library_size=len(index.find.findable()))
        )
        return model.state()

    return upgraded


def _in_use(state: State) -> list[str]:
    return [word for word, verdict in state.get("verdicts", np.zeros((0, 2))).tolist() if verdict in IN_USE]


def _added_words(index: Index, vocabulary: Vocabulary) -> set[str]:
    entries = (entry for ids in index.pages_of(index.find.labelled()) for entry, _ in index.to_show(ids))
    return {word.meaning(vocabulary) for entry in entries for word in entry.keywords.owner if word.taught}
