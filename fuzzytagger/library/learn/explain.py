"""Why a photo has a word or lacks it."""

from dataclasses import dataclass, replace
from pathlib import Path

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.library.learn.locating import Grid, Locator, as_grid, place_of
from fuzzytagger.library.predictor import Predictor
from fuzzytagger.model.films import frame_degrees
from fuzzytagger.model.interface import CalibratedModel, LocatingModel, Reason
from fuzzytagger.model.odds import logit
from fuzzytagger.vision.regions import Regions

# What is said of a word whose log odds lie at least so far above those of the model's usual threshold.
SURENESS = {2.0: "Very sure.", 0.9: "Sure.", 0.0: "Fairly sure."}
UNLIKELY = -2.0


@dataclass(frozen=True)
class WordExplanation:
    word: str
    given: bool
    degree: float | None  # the model's, if it knows the word
    verdict: str  # in plain words
    reasons: tuple[Reason, ...]  # their photos are paths
    figures: tuple[str, ...] = ()  # the numbers behind the verdict and the reasons
    outline: Grid | None = None  # over the upright photo, or the cover of a film: 1 where the word was seen
    place: str = ""  # the same in words, such as "at the top left"
    seconds: float | None = None  # in a film, the time of the frame that this is about


@dataclass(frozen=True)
class Explanation:
    path: Path
    words: tuple[WordExplanation, ...]


def explain(
    index: Index, entry: Entry, predictor: Predictor, word: str | None, locator: Locator | None
) -> Explanation:
    """One word, given or not, or else each keyword of the photo. Without a locator there are no outlines."""
    found, regions = predictor.stored([entry.key])
    if not found:
        raise PhotoError(
            Path(entry.path), "this model has not looked at it yet; `tagger tag` on it does that"
        )
    explainer, words = _Explainer(index, predictor, entry, regions[0], locator), entry.keywords
    given = [
        *(each.text for each in words.owner),
        *(predictor.vocabulary.label(w.name) for w in words.predicted),
    ]
    return Explanation(
        Path(entry.path), tuple(map(explainer.explain, dict.fromkeys([word] if word else given)))
    )


class _Explainer:
    def __init__(
        self, index: Index, predictor: Predictor, entry: Entry, regions: Regions, locator: Locator | None
    ) -> None:
        self.index, self.model, self.entry, self.regions = index, predictor.model, entry, regions
        self.vocabulary, self.words = predictor.vocabulary, predictor.words
        self.threshold, self.is_label, self.locator = predictor.threshold, predictor.is_label, locator
        self.degrees = predictor.degrees([regions])[0]
        self.frame_degrees = frame_degrees(self.model, regions.frames) if regions.frames else None
        # Of words that were merged, the one that the photo shows best speaks for all.
        self.columns = {predictor.names[column]: column for column in self.degrees.argsort().tolist()}
        self.is_outdated = bool(predictor.is_outdated(regions))
        words = entry.keywords
        self.owned, self.unsure, self.predicted = (
            {word.meaning(self.vocabulary) for word in each}
            for each in (words.owner, words.unsure, words.predicted)
        )
        self.rejected = predictor.rejected_names(entry)
        self.suggested = {  # why, by each word's name
            self.vocabulary.name("|".join(path)): each.reason
            for each in predictor.suggestions(entry)
            for path in each.keywords
        }

    def explain(self, text: str) -> WordExplanation:
        paths = (word for word in self.entry.keywords.predicted if "|" in word.name)
        name = self.vocabulary.name(next((w.name for w in paths if w.leaf == identity(text)), text))
        column = self.columns.get(name)
        word = text if column is None else self.model.words[column]
        degree = None if column is None else float(self.degrees[column])
        spelled = text if column is None else self.vocabulary.given_as(self.words[column])
        label = text if name in self.owned else self.vocabulary.label(spelled)
        given = name in self.owned or name in self.predicted
        verdict = self._decided(name, degree)
        if column is None or degree is None:
            unknown = "The model does not know this word; `tagger teach` teaches it."
            reasons = () if verdict else tuple(self.model.explain(self.regions, word))
            return WordExplanation(label, given, None, verdict or unknown, reasons)
        number = self._frame_for(column)
        seconds, regions = self.regions.frames[number] if self.regions.frames else (None, self.regions)
        reasons = () if verdict else tuple(map(self._with_paths, self.model.explain(regions, word)))
        figures = (self._figures(degree), *(reason.figures for reason in reasons if reason.figures))
        is_seen = logit(degree) > logit(self.threshold.given) + UNLIKELY or name in self.predicted
        # Only a film's cover is ever shown, so an outline in another frame would mislead.
        outline = self._outline(word, reasons) if is_seen and number == 0 else None
        verdict, place = verdict or self._judged(name, degree), place_of(outline) if outline else ""
        if seconds is None or not is_seen:
            return WordExplanation(label, given, degree, verdict, reasons, figures, outline, place)
        verdict += f" It {'shows' if given else 'comes closest'} at {_clock(seconds)} in the film."
        return WordExplanation(label, given, degree, verdict, reasons, figures, outline, place, seconds)

    def _frame_for(self, column: int) -> int:
        """A film's cover if that has the word, since it can be outlined, and otherwise its best frame."""
        if self.frame_degrees is None or self.frame_degrees[0, column] >= self.threshold.given:
            return 0
        return int(self.frame_degrees[:, column].argmax())

    def _outline(self, word: str, reasons: tuple[Reason, ...]) -> Grid | None:
        if isinstance(self.model, LocatingModel):
            return self.locator.outline(self.model, self.entry, word) if self.locator else None
        regions = (reason.region for reason in sorted(reasons, key=lambda reason: reason.kind != "region"))
        if (region := next((each for each in regions if each is not None), None)) is None:
            return None
        inside = (self.regions.layout == region) | (region == 0)
        return as_grid(inside) if inside.any() else None

    def _decided(self, name: str, degree: float | None) -> str:
        """Why, where something other than the model's degree for this word settled it."""
        label, family = self.vocabulary.label, self.vocabulary.family(name)
        if name in self.owned:
            return "It is your own keyword."
        if name in self.unsure:
            return "It was yours, and left the file; `tagger add` restores it, and `tagger remove` drops it."
        if name in self.predicted:
            if self.entry.keywords.mode is Mode.FOREIGN:
                return "Another library predicted it."
            if degree is not None and degree >= self.threshold.given:
                return ""
            if name in self.suggested:
                return self.suggested[name]
            if kinds := [
                label(kind) for kind in sorted(self.predicted) if name in self.vocabulary.family(kind)[:-1]
            ]:
                return f"It comes with “{kinds[0]}”."
            return ""
        if removed := [member for member in family if member in self.rejected]:
            what = "it" if name in removed else f"“{label(removed[0])}”, which includes it,"
            return f"You removed {what} from this photo."
        if name in self.vocabulary.blocked:
            return "You have blocked it; `tagger unblock` lifts that."
        if self.entry.keywords.undone:
            return "You undid this photo's keywords; `tagger tag` brings them back."
        if name in self.columns and self.is_label(self.words[self.columns[name]]):
            return "It is a label of yours, which goes to no other photo until you use `tagger teach`."
        return ""

    def _judged(self, name: str, degree: float) -> str:
        is_given, lead = name in self.predicted, float(logit(degree) - logit(self.threshold.given))
        if self.is_outdated and is_given != (lead >= 0):
            return "It has been judged by an earlier release; `tagger tag` looks at the photo again."
        if is_given != (lead >= 0) and not (is_given and degree >= self.threshold.kept):
            return "The model has changed its mind; `tagger tag` brings the photo up to date."
        if is_given:
            usual = logit(self.model.needed) if isinstance(self.model, CalibratedModel) else 0
            return next(
                (text for least, text in SURENESS.items() if logit(degree) - usual >= least), "Not very sure."
            )
        return "Possible, but not sure enough." if lead > UNLIKELY else "Unlikely."

    def _figures(self, degree: float) -> str:
        measure, form = (
            ("confidence", ".0%") if isinstance(self.model, CalibratedModel) else ("degree", ".2f")
        )
        given, kept = (format(each, form) for each in self.threshold)
        shown = format(int(100 * degree) / 100, form)  # rounded down, so that it never seems to be enough
        return f"its {measure} is {shown}; a word is given from {given}, and then stays down to {kept}"

    def _with_paths(self, reason: Reason) -> Reason:
        entries = (entry for key in reason.photos for entry in self.index.find.present_with_key(key)[:1])
        return replace(reason, photos=tuple(entry.path for entry in entries))


def _clock(seconds: float) -> str:
    """As a player shows it: 0:07, 12:30 or 1:02:03."""
    minutes, second = divmod(max(int(seconds), 0), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
