"""Made-up photos, as region vectors that are about as alike as SigLIP's, and that day one can read."""

import zlib
from functools import cache

import numpy as np

from fuzzytagger.model.interface import Examples
from fuzzytagger.model.learning.default import PARTS, DefaultModel
from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import Regions, unit
from fuzzytagger.vision.siglip.features import Siglip

VOCABULARY = Vocabulary.load()
OTHERS = ["car", "cake", "bridge", "flower", "bicycle", "book", "train", "pizza", "guitar", "castle", "boat"]
LAYOUT = (np.arange(196, dtype=np.uint8) // 33 + 1).reshape(14, 14)


@cache
def direction(name):
    return unit(np.random.default_rng(zlib.crc32(name.encode())).normal(size=768))


@cache
def meaning(word):
    texts = text_vectors([VOCABULARY.blob(name).text for name in (word, *OTHERS)], Siglip())
    return unit(texts[0] - texts[1:].mean(axis=0))


def thing(name):
    """`dog` is any dog, `dog:rex` a certain one, and `dog?wolf` something else that passes for one."""
    word = name.replace("?", ":").split(":")[0]
    look = direction(name) if "?" in name else unit(direction(word) + direction(name))
    return 0.45 * look + (0.17 if "?" in name else 0.24) * meaning(word)


class Album:
    def __init__(self, others=0):
        self.random, self.vectors, self.labels = np.random.default_rng(0), [], []
        for number in range(others):
            self.add(1, OTHERS[number % len(OTHERS)])

    def make(self, count, *things, noise=0.5):
        parts = np.array([thing(things[region % len(things)]) for region in range(6)])
        clean = np.vstack([parts.sum(axis=0) / 6 * len(things) ** 0.5, parts]) + 0.7 * direction("any photo")
        scatter = unit(
            self.random.normal(size=(count, 1, 768)) + self.random.normal(size=(count, 7, 768)) / 2
        )
        return stored(clean + noise * scatter)

    def add(self, count, *things, noise=0.5, **labels):
        return self.keep(self.make(count, *things, noise=noise), **labels)

    def burst(self, count, *things, **labels):
        shot = unit(self.make(1, *things).vectors)
        return self.keep(stored(shot + 0.1 * unit(self.random.normal(size=(count, 7, 768)))), **labels)

    def keep(self, regions, **labels):
        """The labels are `found`, `taught` and `rejected`, each a word, and `day` and `folder`."""
        self.vectors += list(regions.vectors)
        self.labels += [dict(labels) for _ in regions.vectors]
        return regions

    def regions(self):
        return Regions(np.array(self.vectors), np.stack([LAYOUT] * len(self.vectors)))

    def examples(self):
        def words(*kinds):
            return [frozenset(labels[kind] for kind in kinds if kind in labels) for labels in self.labels]

        days, folders = ([labels.get(kind, "") for labels in self.labels] for kind in ("day", "folder"))
        keys = [f"photo {number}" for number in range(len(self.labels))]
        return Examples(
            self.regions(), words("found", "taught"), words("rejected"), words("taught"), days, folders, keys
        )

    def model(self, using=PARTS):
        model = DefaultModel(VOCABULARY, Siglip(), using)
        model.fit(self.examples())
        return model


def stored(vectors):
    return Regions((unit(vectors) * 700).round().astype(np.int8), np.stack([LAYOUT] * len(vectors)))


def untrained(vocabulary=VOCABULARY):
    return DefaultModel(vocabulary, Siglip())


def share(model, word, regions):
    """How many of these photos the model gives the word."""
    return (
        (model.degrees(regions)[:, model.words.index(word)] >= model.needed).mean()
        if word in model.words
        else 0
    )
