"""Libraries of generated records, for measuring at sizes that no set of test photos reaches."""

from functools import cache

import numpy as np

from fuzzytagger import Library
from fuzzytagger.facts import Facts
from fuzzytagger.geography.gazetteer import locate
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.contents import FILE, SUBJECT, TREE, XP, Record, Signature
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.replica import Replica, SeenPlace
from fuzzytagger.keywords.word import Source, Status, Word
from fuzzytagger.library.summaries import summarise
from fuzzytagger.vision.regions import Regions
from fuzzytagger.vision.siglip.detail import pack

RARE = "zebra"  # on 1,000 photos, whatever the library's size
WORDS_A_PHOTO = 4  # and their parents
SKETCH = bytes(1028)
# Paris, Sydney, New York, Tokyo, Bergen and nowhere take turns, folder by folder.
POSITIONS = [(48.858, 2.294), (-33.857, 151.215), (40.758, -73.985), (35.694, 139.703), (60.391, 5.322), None]
CAMERAS = ["Canon EOS 80D", "NIKON D750", "Apple iPhone 11"]

areas_of = cache(locate)


def facts(number, names):
    """Every tenth photo has a caption, and one in a hundred of those names Grandad."""
    position = POSITIONS[number // 500 % len(POSITIONS)]
    who = "Grandad" if number % 1000 == 0 else "Someone"
    return Facts(
        caption=f"{who} beside the {names[number // 10 % len(names)]}" if number % 10 == 0 else "",
        position=position,
        areas=areas_of(*position) if position else (),
        camera=CAMERAS[number % len(CAMERAS)],
        rating=number % 50 if number % 50 <= 5 else 0,
    )


def tagged(degrees, vocabulary, fingerprint):
    """The words of a JPEG that we have written these predictions into."""
    words = tuple(
        Word(vocabulary.lineage(name), Status.PREDICTED, Source.MODEL, name, degree)
        for name, degree in degrees.items()
    )
    leaves = tuple(degrees)
    replicas = {SUBJECT: Replica(ours=leaves), TREE: Replica(marked=leaves), XP: Replica(ours=leaves)}
    record = Record("0" * 16, leaves, (), (), revision=1, photo=fingerprint, fields=tuple(replicas))
    return PhotoWords(words, {FILE: SeenPlace(replicas, record, Signature("", "0" * 8))}, revision=1)


def library(home, count, vectors=False, root="/photos", looks=None):
    """Index `count` photos that don't exist, 500 a folder. Words follow Zipf's law.

    Vectors are noise, or are those of the real photos in the stack `looks`, over and over.
    """
    opened = Library(home)
    predictor, vocabulary, random = opened.predictor(), opened.vocabulary, np.random.default_rng(0)
    names = [name for name in vocabulary.names if name != RARE]
    odds = 1 / np.arange(5, len(names) + 5)
    for start in range(0, count, 5000):
        numbers = range(start, min(start + 5000, count))
        picks = random.choice(len(names), (len(numbers), WORDS_A_PHOTO), p=odds / odds.sum()).tolist()
        entries = []
        for number, pick in zip(numbers, picks, strict=True):
            chosen = [names[word] for word in pick] + [RARE] * (number % max(count // 1000, 1) == 0)
            words = sorted({member for name in chosen for member in vocabulary.lineage(name)})
            fingerprint = random.bytes(16).hex()
            entries.append(
                Entry(
                    f"{root}/{number // 500:04}/IMG_{number:07}.jpg",
                    stamp=f"3d0900.{number:016x}.{number:016x}",
                    fingerprint=fingerprint,
                    taken=f"{2000 + number * 25 // count}-{number % 12 + 1:02}-{number % 28 + 1:02}T12:00:00",
                    facts=facts(number, names),
                    keywords=tagged(
                        {word: round(0.5 + random.random() / 2, 3) for word in words}, vocabulary, fingerprint
                    ),
                    model=predictor.version,
                )
            )
        with opened.index.writing():
            for entry in entries:
                opened.index.put(entry)
        if vectors:
            if looks is None:
                drawn = random.integers(-127, 128, (len(entries), 7, 768), np.int8)
            else:
                drawn = looks.vectors.take(numbers, axis=0, mode="wrap")
            layout = (np.arange(196, dtype=np.uint8) // 33 + 1).reshape(14, 14)
            detail = pack(random.normal(size=(84, 768)), drawn[0])
            ids = predictor.vectors.add(
                (entry.key, Regions(row, layout, SKETCH, detail))
                for entry, row in zip(entries, drawn, strict=True)
            )
            summarise(predictor.model.features, predictor.vectors, ids)
    return opened
