"""Why a photo has a word or lacks it."""

from dataclasses import dataclass, replace
from pathlib import Path

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.model.choice import GIVEN, KEPT
from fuzzytagger.model.interface import Reason
from fuzzytagger.vision.regions import Regions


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


def explain(index: Index, entry: Entry, predictor: Predictor, word: str | None = None) -> Explanation:
    """One word, given or not, or else each keyword of the photo."""
    found, regions = predictor.stored([entry.key])
    if not found:
        raise PhotoError(
            Path(entry.path), "this model has not looked at it yet; `tagger tag` on it does that"
        )
    explainer, words = _Explainer(index, predictor, entry, regions[0]), entry.keywords
    given = [
        *(each.text for each in words.owner),
        *(predictor.vocabulary.label(w.name) for w in words.predicted),
    ]
    layout = tuple(map(tuple, regions[0].layout.tolist()))
    return Explanation(
        Path(entry.path), layout, tuple(map(explainer.explain, dict.fromkeys([word] if word else given)))
    )


class _Explainer:
    def __init__(self, index: Index, predictor: Predictor, entry: Entry, regions: Regions) -> None:
        self.index, self.model, self.entry, self.regions = index, predictor.model, entry, regions
        self.vocabulary, self.columns = predictor.vocabulary, predictor.columns
        self.degrees = predictor.degrees([regions])[0]
        words = entry.keywords
        self.owned, self.unsure, self.predicted = (
            {word.meaning(self.vocabulary) for word in each}
            for each in (words.owner, words.unsure, words.predicted)
        )
        self.rejected = predictor.rejected_names(entry)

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
        if name in self.unsure:
            return "It was yours, and left the file; `tagger add` restores it, and `tagger remove` drops it."
        if name in self.predicted:
            if self.entry.keywords.mode is Mode.FOREIGN:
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
        if self.entry.keywords.undone:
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
        entries = (entry for key in reason.photos for entry in self.index.find.present_with_key(key)[:1])
        return replace(reason, photos=tuple(entry.path for entry in entries))
