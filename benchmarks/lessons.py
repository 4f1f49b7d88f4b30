"""What an owner teaches and corrects, played against the model alone, which is quick enough to tune with.

python -m benchmarks.lessons [--tuning]

Settings are chosen with `--tuning`, whose subjects are not those that are reported. Figures are counted on
photos that the owner has not touched.
"""

import argparse
from dataclasses import dataclass, field
from functools import cache
from statistics import mean

import numpy as np

from benchmarks.owner import SUBJECTS
from benchmarks.support import DATA, described, table
from fuzzytagger.model.day_one import NEEDED, DayOne
from fuzzytagger.model.evaluation.dataset import read_dataset
from fuzzytagger.model.interface import Examples
from fuzzytagger.model.learning.default import PARTS, DefaultModel
from fuzzytagger.model.learning.space import NEAR_DUPLICATE
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import unit
from fuzzytagger.vision.siglip.features import Siglip

# Each pair is what is reported, and what settings are chosen on.
TAUGHT = (
    SUBJECTS,
    [
        *("caribou", "black", "elk", "nest", "tulip", "dunes", "grizzly", "pillar", "frost", "buddha", "sun"),
        *("lizard", "hut", "rodent", "stone", "garden", "pyramid", "leaf", "coast", "valley", "street"),
        *(
            "house",
            "harbor",
            "church",
            "sculpture",
            "desert",
            "canyon",
            "ocean",
            "field",
            "ice",
            "buildings",
            "mountain",
            "tracks",
            "plane",
            "bear",
        ),
    ],
)
# A word, and Corel5k's keywords for the photos on which this owner holds it to be wrong.
MISTAKES = (
    [
        *(
            "animal: tiger bengal cat",
            "bear: polar",
            "vehicle: train locomotive railroad",
            "water: pool swimmers",
        ),
        *("bird: nest", "building: ruins", "car: formula prototype tracks", "flower: tulip"),
        *("snow: polar bear", "outdoors: jet plane"),
    ],
    [
        *("animal: horses mare foals", "bear: black", "vehicle: jet plane", "water: coral reefs ocean"),
        *("building: temple buddhist", "plant: flowers petals tulip", "sky: jet plane", "outdoors: zebra"),
    ],
)
# A word, and the class of COCO's beside which it is wrong, whatever the scene.
CONTEXTS = (
    [
        "people: dog",
        "outdoors: umbrella",
        "vehicle: bicycle",
        "indoors: laptop",
        "plant: horse",
        "food: wine glass",
    ],
    [
        "people: tie",
        "outdoors: motorcycle",
        "vehicle: boat",
        "indoors: cat",
        "plant: bench",
        "building: clock",
    ],
)
OWNERS = 5


class Remembering(DayOne):
    """Day one, which looks at each photo only once however often it is trained on."""

    def __init__(self):
        super().__init__(Vocabulary.load(), Siglip())
        self._seen = {}

    def look(self, photos):
        keys = [vector.tobytes() for vector in photos.vectors[:, 0]]
        if new := [row for row, key in enumerate(keys) if key not in self._seen]:
            self._seen |= zip(
                [keys[row] for row in new],
                zip(*super().look(photos[np.array(new)]), strict=True),
                strict=True,
            )
        return tuple(map(np.stack, zip(*map(self._seen.get, keys), strict=True)))


@dataclass
class Word:
    text: str
    truth: np.ndarray  # the photos that the owner would give it, or take it from
    added: list = field(default_factory=list)
    removed: list = field(default_factory=list)

    @property
    def untouched(self):
        return ~np.isin(np.arange(len(self.truth)), [*self.added, *self.removed])

    def accuracy(self, given):
        """A word that no photo gets has precision 0."""
        given, truth = given & self.untouched, self.truth & self.untouched
        return (given & truth).sum() / max(given.sum(), 1), (given & truth).sum() / max(truth.sum(), 1)


@dataclass
class Photos:
    regions: object
    keywords: list

    def having(self, *keywords):
        return np.array([not own.isdisjoint(keywords) for own in self.keywords])

    def on_day_one(self, word):
        return day_one().look(self.regions)[1][:, day_one().words.index(word)] >= NEEDED

    def given(self, words, using):
        """For each word, the photos that get it after a training."""
        added, removed = (
            [
                frozenset(word.text for word in words if row in vars(word)[side])
                for row in range(len(self.regions))
            ]
            for side in ("added", "removed")
        )
        model = DefaultModel(day_one().vocabulary, day_one().features, using)
        model.day_one = day_one()
        model.fit(Examples(self.regions, added, removed, added))
        given = dict(zip(model.words, model.degrees(self.regions).T >= NEEDED, strict=True))
        return [given.get(word.text, np.zeros(len(added), bool)) for word in words]


day_one = cache(Remembering)


@cache
def photos_of(name):
    if name != "subjects":
        rows = read_dataset(DATA / name).rows
        return Photos(described([row.path for row in rows]), [row.keywords for row in rows])
    own = sorted((DATA / "subjects" / "images").iterdir())
    pets = [row.path for row in read_dataset(DATA / "coco").rows if row.keywords & {"dog", "cat"}]
    return Photos(described(own + pets), [{path.stem.split("-")[0]} for path in own] + [set()] * len(pets))


def some(flags, count, chance):
    return chance.permutation(np.flatnonzero(flags))[:count].tolist()


def accuracy(words, given):
    return np.mean([word.accuracy(own) for word, own in zip(words, given, strict=True)], axis=0).tolist()


def subjects(tuning, using):
    """Precision and recall from five photos, and after ten corrections."""
    photos, chance = photos_of("corel5k"), np.random.default_rng(0)
    words = [Word(f"zorb{n}", photos.having(subject)) for n, subject in enumerate(TAUGHT[tuning] * OWNERS)]
    for word in words:
        word.added = some(word.truth, 5, chance)
    first = accuracy(words, given := photos.given(words, using))
    for word, own in zip(words, given, strict=True):
        word.removed = some(own & ~word.truth, 5, chance)
        word.added += some(~own & word.truth & word.untouched, 10 - len(word.removed), chance)
    return first + accuracy(words, photos.given(words, using))


def small_library(tuning, using):
    """Precision and recall from three photos, in a library of ten of the subject and forty others."""
    corel, chance, found = photos_of("corel5k"), np.random.default_rng(0), []
    for truth in map(corel.having, TAUGHT[tuning] * 2):
        rows = np.array(some(truth, 10, chance) + some(~truth, 40, chance))
        photos, word = Photos(corel.regions[rows], []), Word("zorb", truth[rows], [0, 1, 2])
        found.append(word.accuracy(*photos.given([word], using)))
    return np.mean(found, axis=0).tolist()


def individuals(tuning, using):
    """Precision and recall from three photos of one pet or thing. Each is taught in a library of its own."""
    photos, chance, found = photos_of("subjects"), np.random.default_rng(0), []
    for subject in sorted(set().union(*photos.keywords))[not tuning :: 2] * OWNERS:
        word = Word("zorb", truth := photos.having(subject), some(truth, 3, chance))
        found.append(word.accuracy(*photos.given([word], using)))
    return np.mean(found, axis=0).tolist()


def rejections(name, cases, using):
    """After five rejections: the shares that go of the other wrong photos, and of the right ones."""
    photos, chance, found = photos_of(name), np.random.default_rng(0), []
    for _ in range(OWNERS):
        words, before = [], []
        for text, _, keywords in (case.partition(": ") for case in cases):
            before.append(photos.on_day_one(text))
            wrong = before[-1] & photos.having(*(keywords.split() if name == "corel5k" else [keywords]))
            words.append(Word(text, wrong, removed=some(wrong, 5, chance)))
        for word, had, has in zip(words, before, photos.given(words, using), strict=True):
            found.append([(~has)[kind & word.untouched].mean() for kind in (word.truth, had & ~word.truth)])
    return np.mean(found, axis=0).tolist()


def slips(count, using):
    """Of 100 words that are each rejected on some right photos: the mean and largest share of others lost."""
    photos, chance, model = photos_of("corel5k"), np.random.default_rng(0), day_one()
    sizes = dict(zip(model.words, (model.look(photos.regions)[1] >= NEEDED).sum(axis=0), strict=True))
    chosen = sorted(sizes, key=sizes.get, reverse=True)[:100]
    wholes, lost = unit(photos.regions.vectors[:, 0]), []
    for depth in range(3):  # a word's kinds go with it, so they are tried apart
        names = [name for name in chosen if min(len(model.vocabulary.ancestors(name)), 2) == depth]
        words = [
            Word(name, truth := photos.on_day_one(name), removed=some(truth, count, chance)) for name in names
        ]
        for word, has in zip(words, photos.given(words, using), strict=True):
            lost.append(
                (~has)[word.truth & (wholes @ wholes[word.removed].T <= NEAR_DUPLICATE).all(axis=1)].mean()
            )
    return [mean(lost), max(lost)]


def unrelated(using, count=None):
    """Of 60 words, each on 3 to 20 random photos: the share that spread, and the widest reach."""
    photos, chance = photos_of("corel5k"), np.random.default_rng(0)
    photos = Photos(photos.regions[:count], [])
    everything = np.ones(len(photos.regions), bool)
    words = [
        Word(f"quux{n}", everything, some(everything, size, chance)) for n, size in enumerate([3, 5, 20] * 20)
    ]
    reached = [
        (own & word.untouched).sum() for word, own in zip(words, photos.given(words, using), strict=True)
    ]
    return [mean(count > 0 for count in map(int, reached)), max(reached)]


def lessons(tuning, using=PARTS):
    """Two figures for each lesson."""
    taught = subjects(tuning, using)
    return {
        "five photos: precision, recall": taught[:2],
        "and ten corrections": taught[2:],
        "three photos, in a library of fifty": small_library(tuning, using),
        "three photos of an individual": individuals(tuning, using),
        "five rejections of a mistake: wrong and right photos lost": rejections(
            "corel5k", MISTAKES[tuning], using
        ),
        "five rejections in a context": rejections("coco", CONTEXTS[tuning], using),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    rows = lessons(parser.parse_args().tuning) | {
        "one slip: other photos lost, in the mean and at most": slips(1, PARTS),
        "five slips": slips(5, PARTS),
        "random words: share that spread, most photos reached": unrelated(PARTS),
        "the same among the first 200 photos, which are of a few subjects": unrelated(PARTS, 200),
    }
    table(["lesson", "", ""], [[name, *(f"{figure:.3f}" for figure in row)] for name, row in rows.items()])


if __name__ == "__main__":
    main()
