"""The keywords that an untrained library gets, against COCO's labels and against judged contact sheets.

The baseline is the usual zero-shot tagger on the same vectors: the whole photo's cosine to each word, with no
regions, hierarchy or curves, and the one threshold that gives as many of COCO's words as we do.
"""

import argparse
from collections import Counter
from itertools import pairwise

import numpy as np

from benchmarks.support import described, table
from calibration import labels
from fuzzytagger.model.choice import SHIFTS, Threshold, choose
from fuzzytagger.model.day_one import NEEDED, DayOne
from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import unit
from fuzzytagger.vision.siglip.features import Siglip

CONFIDENCES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)


def keywords(model, regions, setting="balanced"):
    nothing, threshold = [()] * len(regions), Threshold.at(NEEDED, setting)
    return choose(model.confidences(regions), model.words, model.vocabulary, threshold, nothing, nothing)


def accuracy(given, truth):
    """Each pair of a photo and a word counts once."""
    return f"{(given & truth).sum() / given.sum():.3f} / {(given & truth).sum() / truth.sum():.3f}"


def against_coco(model, name, split):
    """A column of the table: each setting, and then the baseline."""
    words, photos = labels.coco(name, split, model.vocabulary)
    words, regions = [word for word in words if word != "people"], described(photos)
    truth = np.array([[word in present for word in words] for present in photos.values()])
    given = {
        setting: np.array([[word in own for word in words] for own in keywords(model, regions, setting)])
        for setting in SHIFTS
    }
    texts = [model.vocabulary.blob(word).text for word in words]
    cosines = unit(regions.vectors[:, 0]) @ text_vectors(texts, model.features).T
    baseline = cosines >= np.sort(cosines, axis=None)[-given["balanced"].sum()]
    return [accuracy(each, truth) for each in (*given.values(), baseline)]


def against_sheets(model, name):
    """A word that is doubtful, or was never judged, counts as wrong."""
    answers = labels.read(name)
    photos = sorted({photo for photo, _ in answers})
    regions = described(photos)

    def given(setting):
        chosen = zip(photos, keywords(model, regions, setting), strict=True)
        return {(photo, word): degree for photo, own in chosen for word, degree in own.items()}

    def row(title, pairs, count):
        found = Counter(answers.get(pair, "not judged") for pair in pairs)
        shares = (f"{found[answer] / len(pairs):.1%}" for answer in (*labels.ANSWERS, "not judged"))
        return [title, f"{len(pairs) / count:.1f}", *shares]

    balanced, more = given("balanced"), given("more")
    rows = [row(setting, given(setting), len(photos)) for setting in SHIFTS]
    for data in sorted(sets := Counter(photo.split("/")[0] for photo in photos)):
        rows.append(
            row(f"balanced, {data}", [pair for pair in balanced if pair[0].startswith(data)], sets[data])
        )
    placeless = [pair for pair in balanced if pair[1] not in ("indoors", "outdoors")]
    rows.append(row("balanced, without `indoors` and `outdoors`", placeless, len(photos)))
    table([f"{len(photos)} photos", "keywords a photo", *labels.ANSWERS, "not judged"], rows)
    bands = {
        f"{low:.0%} to {high:.0%}": [
            answers.get(p) == "right" for p, sure in more.items() if low < sure <= high
        ]
        for low, high in pairwise(CONFIDENCES)
    }
    table(["confidence", *bands], [["right", *(f"{np.mean(right):.0%}" for right in bands.values())]])


def children(model):
    """`baby` brings `child`, so this counts both."""
    answers = {photo: answer for (photo, _), answer in labels.read("children").items()}
    given = np.array(["child" in own for own in keywords(model, described(answers))])
    kinds = {"adults alone": "wrong", "a child": "right", "can't tell": "doubtful"}
    having = (given[np.array(list(answers.values())) == answer] for answer in kinds.values())
    table(["photos of", *kinds], [["given `child`", *(f"{each.sum()} of {len(each)}" for each in having)]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test", choices=["train", "test"], help="choose settings on train")
    split, model = parser.parse_args().split, DayOne(Vocabulary.load(), Siglip())
    columns = [against_coco(model, name, split) for name in ("labels", "scenery")]
    header = ["precision / recall", "objects without `person`", "scenery"]
    table(header, zip([*SHIFTS, "baseline"], *columns, strict=True))
    against_sheets(model, "test" if split == "test" else "validation")
    if split == "test":
        children(model)


if __name__ == "__main__":
    main()
