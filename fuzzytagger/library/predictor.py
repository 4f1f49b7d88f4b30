"""The model, the vocabulary and the stored vectors that together give photos their keywords."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np
import xxhash
from numpy.typing import NDArray

from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.keywords import changes
from fuzzytagger.keywords.lexicon import name_of
from fuzzytagger.keywords.paths import digest
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Status, Word
from fuzzytagger.library.model_upgrade import upgrader
from fuzzytagger.library.namesakes import unseen_words
from fuzzytagger.library.suggested import Suggestion, suggestions_for
from fuzzytagger.model.choice import Threshold, choose
from fuzzytagger.model.films import degrees_of
from fuzzytagger.model.interface import CalibratedModel, JudgingModel, KeywordModel
from fuzzytagger.model.store import ModelStore, TaughtWords
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.settings import Settings
from fuzzytagger.vision.interface import RevisedFeatures
from fuzzytagger.vision.regions import Frame, Regions

Degrees = NDArray[np.float32]  # (photos, words)
DUE = "due"  # in place of a version, for a photo that is to be looked at again


def read_regions(vectors: Vectors, keys: Sequence[str]) -> tuple[list[str], Regions]:
    """Those of the keys whose vectors are stored and sound, and their regions. A film needs every frame."""
    films = {key: _read_frames(vectors, times) for key, times in vectors.frames_of(keys).items()}
    found, regions = _read(vectors, [key for key in keys if key not in films or films[key]])
    return found, replace(regions, films={row: films[key] for row, key in enumerate(found) if key in films})


def _read_frames(vectors: Vectors, times: Mapping[str, float]) -> tuple[Frame, ...]:
    found, regions = _read(vectors, list(times))
    frames = tuple(Frame(times[key], regions[row]) for row, key in enumerate(found))
    return frames if len(frames) == len(times) else ()


def _read(vectors: Vectors, keys: Sequence[str]) -> tuple[list[str], Regions]:
    stored = vectors.read(keys)
    return stored.keys, Regions(stored.vectors, stored.layouts, detail=stored.details)


def version_of(
    model: KeywordModel, store: ModelStore, vocabulary: Vocabulary, plugins: str, settings: Settings
) -> str:
    """It changes with anything that may change a photo's predictions, and ends in the setting `keywords`."""
    parts = (model.name, model.features.version, store.version(model), vocabulary.version)
    return f"{xxhash.xxh32_hexdigest(repr((parts, plugins, settings.places)).encode())}.{settings.keywords}"


@dataclass(frozen=True)
class Predictor:
    model: KeywordModel
    vocabulary: Vocabulary
    vectors: Vectors
    threshold: Threshold
    version: str  # an entry with another one is out of date
    untrained_words: frozenset[str]  # what the model knew before it learned from the owner
    learning: frozenset[str]  # the names of the words outside the vocabulary that it may give besides
    is_public: Callable[[str], bool]  # whether the owner has put a word into any photo itself
    renamed: Mapping[str, str]  # the new spellings of the words that were renamed since it learned them
    place_language: str  # that of the places which are given as keywords, or empty if none are

    @classmethod
    def load(
        cls,
        model: KeywordModel,
        store: ModelStore,
        vocabulary: Vocabulary,
        index: Index,
        settings: Settings,
        version: str,
        taught: TaughtWords,
    ) -> Predictor:
        model.restore({})
        untrained_words = frozenset(model.words)
        vectors = Vectors.open(index, model.features.version)
        store.load(model, upgrader(model, index, vocabulary, partial(read_regions, vectors)))
        needed = model.needed if isinstance(model, CalibratedModel) else 0.5
        threshold = Threshold.at(needed, settings.keywords)
        renamed = vocabulary.decisions.spellings_in(store.version(model))
        place_language = settings.language if settings.places == "keywords" else ""
        known = untrained_words, taught.learning, index.find.is_public, renamed, place_language
        return cls(model, vocabulary, vectors, threshold, version, *known)

    def stored(self, keys: Sequence[str]) -> tuple[list[str], Regions]:
        return read_regions(self.vectors, keys)

    def is_outdated(self, regions: Regions) -> NDArray[np.bool_]:
        """For one photo or each of a stack: whether looking at it again would tell more."""
        if self._revised:
            return self._revised.is_outdated(regions)
        return np.zeros(regions.vectors.shape[:-2], bool)

    def degrees(self, photos: Sequence[Regions]) -> Degrees:
        return degrees_of(self.model, Regions.stack(photos)) if photos else np.zeros((0, 0), np.float32)

    def name(self, word: str) -> str:
        return self.vocabulary.given_as(name_of(word, self.vocabulary))

    def predict(
        self, entries: Sequence[Entry], degrees: Degrees, outdated: Sequence[bool] = ()
    ) -> list[Entry]:
        """The entries with the words that the model's degrees and the plugins give them.

        Those whose vectors are `outdated` change only as the owner has asked, and stay due for a new look.
        """
        rejected = [self.rejected_names(entry) for entry in entries]
        before = [self._given_before(entry) for entry in entries]
        chosen = choose(
            degrees * self._allowed, self.names, self.vocabulary, self.threshold, before, rejected
        )
        is_private = cache(lambda word: word in self._learned_words and not self.is_public(word))
        waiting = [row for row, is_outdated in enumerate(outdated) if is_outdated]
        for row in waiting:
            chosen[row] = self._as_it_was(entries[row], chosen[row], rejected[row])
        found = [self._with_words(*row, is_private) for row in zip(entries, chosen, rejected, strict=True)]
        for row, entry in enumerate(found):
            if entry.unseen or entry.keywords.decided:
                found[row] = entry._replace(unseen=self.unseen_words(entry, degrees[row]))
        for row in waiting:
            found[row] = found[row]._replace(model=DUE)
        return found

    def unseen_words(self, entry: Entry, degrees: NDArray[np.float32]) -> tuple[str, ...]:
        """Only a model whose degrees are chances can tell that a photo shows no trace of a word."""
        if not self._is_calibrated or not degrees.any():
            return ()
        columns = self.columns
        return unseen_words(
            entry, self.vocabulary, lambda name: degrees[columns[name]] if name in columns else 1
        )

    def is_label(self, word: str) -> bool:
        """Whether the model knows a word only from the owner's photos, and has not been asked to give it."""
        return word in self._learned_words and self.name(word) not in self.learning

    def suggestions(self, entry: Entry) -> list[Suggestion]:
        return list(suggestions_for(entry, self.vocabulary, self.place_language))

    def rejected_names(self, entry: Entry) -> set[str]:
        """A word of which our record holds only a digest is known again by that."""
        if not (rejected := entry.keywords.rejected):
            return set()
        names = {word.meaning(self.vocabulary) for word in rejected if word.source is not Source.DIGEST}
        if digests := {word.text for word in rejected if word.source is Source.DIGEST}:
            suggested = (level for each in self.suggestions(entry) for level in each.path)
            known = self._names_by_digest | self._by_digest(suggested)
            names |= {known[each] for each in digests & known.keys()}
        return names - {word.meaning(self.vocabulary) for word in entry.keywords.owner}

    def _as_it_was(
        self, entry: Entry, chosen: dict[str, float], rejected: Collection[str]
    ) -> dict[str, float]:
        """Day one's words stay, since it can judge them no better than before. Learned words are new."""
        vocabulary = self.vocabulary

        def is_learned(name: str) -> bool:
            return name not in vocabulary or not self._corrected_words.isdisjoint(vocabulary.lineage(name))

        def stays(name: str) -> bool:
            is_refused = name in vocabulary.blocked or any(
                each in rejected for each in vocabulary.lineage(name)
            )
            return not is_refused and not is_learned(name)

        learned = {
            each: chosen[each] for name in filter(is_learned, chosen) for each in vocabulary.lineage(name)
        }
        ours = (word for word in entry.keywords.predicted if "|" not in word.name)
        given = {vocabulary.given_as(word.name): word.degree for word in ours}
        return learned | {name: degree for name, degree in given.items() if stays(name)}

    def _given_before(self, entry: Entry) -> set[str]:
        """The words that stay while they are only a little short. That is for noise, not a new setting."""
        words = entry.keywords
        if not entry.model:  # a new index goes by what is in the files
            return {self.vocabulary.name(leaf) for place in words.places.values() for leaf in place.marked}
        is_same_setting = entry.model.partition(".")[2] == self.version.partition(".")[2]
        names = {self.name(word.name) for word in words.predicted if is_same_setting}
        return names | {self.name(self.renamed[name]) for name in names & self.renamed.keys()}

    def _with_words(
        self,
        entry: Entry,
        degrees: dict[str, float],
        rejected: Collection[str],
        is_private: Callable[[str], bool],
    ) -> Entry:
        vocabulary, spellings, words = self.vocabulary, self._spellings, entry.keywords
        suggestions = self.suggestions(entry)
        for word, degree in ((each.path[0], each.degree) for each in suggestions if len(each.path) == 1):
            name = self.name(word)
            if name not in vocabulary.blocked and not any(
                each in rejected for each in vocabulary.lineage(name)
            ):
                degrees |= {each: max(degree, degrees.get(each, 0)) for each in vocabulary.lineage(name)}
                spellings = self._outside_vocabulary([word]) | spellings
        if words.mode is Mode.FOREIGN:
            degrees, spellings = self._as_in_the_file(words, degrees, rejected)
        decided = [word for word in words.words if word.status in (Status.OWNER, Status.UNSURE)]
        taken = {word.meaning(vocabulary) for word in decided}
        ranked = [] if words.undone else sorted(degrees.items(), key=lambda item: (-item[1], item[0]))
        given = [(spellings.get(name, name), degree) for name, degree in ranked if name not in taken]
        predictions = [
            Word(
                vocabulary.path(word),
                Status.PREDICTED,
                Source.MODEL,
                word,
                round(degree, 3),
                is_private(word),
            )
            for word, degree in given
        ]
        if words.mode is not Mode.FOREIGN and not words.undone:
            paths = [each for each in suggestions if len(each.path) > 1]
            predictions += self._path_words(paths, rejected, [*words.decided, *predictions])
        return entry._replace(keywords=changes.predict(words, predictions), model=self.version)

    def _path_words(
        self, paths: list[Suggestion], rejected: Collection[str], others: list[Word]
    ) -> list[Word]:
        """Such a word's name is its whole path. Flat fields hold only last words, so each is given once."""
        found, taken = list[Word](), {word.leaf for word in others} if paths else set()
        for suggestion in sorted(paths, key=lambda each: -each.degree):
            for path in suggestion.keywords:
                names = [self.vocabulary.name(level) for level in path]
                if any(name in rejected or name in self.vocabulary.blocked for name in names):
                    break
                word = Word(path, Status.PREDICTED, Source.MODEL, "|".join(path), round(suggestion.degree, 3))
                if word.leaf not in taken:
                    found.append(word)
                    taken.add(word.leaf)
        return found

    def _as_in_the_file(
        self, words: PhotoWords, degrees: dict[str, float], rejected: Collection[str]
    ) -> tuple[dict[str, float], dict[str, str]]:
        """Another library's predictions, and spellings. If it writes another language, ours stay too."""
        written = [text for place in words.places.values() if place.record for text in place.record.predicted]
        names = set(map(self.vocabulary.name, written))
        is_other_language = 2 * sum(name in self.vocabulary for name in names) < len(names)
        theirs = {name: degrees.get(name, self.threshold.given) for name in names.difference(rejected)}
        return (
            degrees | theirs if is_other_language else theirs
        ), self._spellings | self._outside_vocabulary(written)

    def _outside_vocabulary(self, words: Iterable[str]) -> dict[str, str]:
        """Such words are compared by name, but keep their spelling: `rex` is `Rex`."""
        return {name: word for word in words if (name := self.name(word)) not in self.vocabulary}

    def _by_digest(self, words: Iterable[str]) -> dict[str, str]:
        spellings = ((text, word) for word in words for text in (word, self.vocabulary.label(word)))
        return {digest(identity(text)): self.name(word) for text, word in spellings}

    @cached_property
    def columns(self) -> dict[str, int]:
        """The column of each word's degrees, by the name that it has, or had before it was merged."""
        own = {name_of(word, self.vocabulary): column for column, word in enumerate(self.words)}
        return {name: column for column, name in enumerate(self.names)} | own

    @cached_property
    def words(self) -> list[str]:
        """The model's words as they are spelled now."""
        return [self.renamed.get(identity(word), word) for word in self.model.words]

    @cached_property
    def names(self) -> list[str]:
        """The name that each of the model's words is given under."""
        return [self.name(word) for word in self.words]

    @cached_property
    def _is_calibrated(self) -> bool:
        return isinstance(self.model, CalibratedModel)

    @cached_property
    def _corrected_words(self) -> set[str]:
        verdicts = self.model.verdicts if isinstance(self.model, JudgingModel) else {}
        return {self.name(word) for word, verdict in verdicts.items() if verdict.used}

    @cached_property
    def _allowed(self) -> NDArray[np.bool_]:
        return np.array([not self.is_label(word) for word in self.words], bool)

    @cached_property
    def _revised(self) -> RevisedFeatures | None:
        return self.model.features if isinstance(self.model.features, RevisedFeatures) else None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return self._outside_vocabulary(self.words)

    @cached_property
    def _learned_words(self) -> set[str]:
        return set(self._spellings.values()) - self.untrained_words

    @cached_property
    def _names_by_digest(self) -> dict[str, str]:
        return self._by_digest(self.words)
