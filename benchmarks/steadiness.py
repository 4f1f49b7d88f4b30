"""How many keywords change when a decoder rounds a few pixels the other way, beside the same for six regions.

A photo's words are chosen twice: afresh, as on another computer, and knowing the first words, as when a
library looks at its own photo again.
"""

from dataclasses import replace

import numpy as np
from PIL import Image

from benchmarks.support import DATA, table
from calibration import labels
from fuzzytagger.model.choice import Threshold, choose
from fuzzytagger.model.day_one import NEEDED, DayOne
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.decode import decode
from fuzzytagger.vision.regions import Regions
from fuzzytagger.vision.siglip.features import Siglip

PHOTOS = 150
CHANGED = 0.01  # of the pixels' values, each by one level


def main():
    model, chance = DayOne(Vocabulary.load(), Siglip()), np.random.default_rng(0)
    photos = list(labels.coco("labels", "test", model.vocabulary)[1])[:PHOTOS]
    pixels = [np.array(decode(DATA / photo, model.features.size)) for photo in photos]
    changed = [each ^ (chance.random(each.shape) < CHANGED) for each in pixels]
    looks = [
        Regions.stack([model.features.describe(Image.fromarray(p)) for p in ps]) for ps in (pixels, changed)
    ]
    nothing, rows = [()] * len(photos), []

    def words(regions, before=nothing):
        degrees, threshold = model.confidences(regions), Threshold.at(NEEDED)
        return [
            set(each) for each in choose(degrees, model.words, model.vocabulary, threshold, before, nothing)
        ]

    for name, (one, other) in ("84 spots", looks), ("6 regions", [replace(r, detail=None) for r in looks]):
        first = words(one)
        count = sum(map(len, first))
        afresh = sum(len(old - new) for old, new in zip(first, words(other), strict=True))
        again = sum(len(old - new) for old, new in zip(first, words(other, first), strict=True))
        same = np.mean([old == new for old, new in zip(first, words(other), strict=True)])
        rows.append([name, f"{same:.0%}", f"{afresh / count:.1%}", f"{again / count:.1%}"])
    table(["", "photos with the same words", "words lost, afresh", "words lost, on a second look"], rows)


if __name__ == "__main__":
    main()
