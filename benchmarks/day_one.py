"""The keywords that an untrained library gets, against COCO's labels, and the time that choosing them takes.

The baseline is the usual zero-shot tagger on the same vectors: the whole photo's cosine to each word, with no
regions, hierarchy or priors, and the one threshold that gives as many of COCO's classes as we do.
"""

import argparse
import csv
import time

import numpy as np

from benchmarks.support import DATA, table
from fuzzytagger.model.choice import choose
from fuzzytagger.model.day_one import DayOne
from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.pool import Pool
from fuzzytagger.vision.regions import Regions, unit
from fuzzytagger.vision.siglip.features import Siglip

# Every other class is a word or a synonym as it stands.
CLASSES = {"mouse": "computer mouse", "sports ball": "ball"}


def describe(paths, features):
    pool = Pool(features, workers=0)
    try:
        return Regions.stack([future.result() for future in [pool.submit(path) for path in paths]])
    finally:
        pool.close()


def keywords(model, regions):
    nothing = [()] * len(regions)
    return choose(model.degrees(regions), model.words, model.vocabulary, nothing, nothing)


def accuracy(given, truth, others):
    """Over all pairs of photo and class; the same without `person`; and as means over the classes.

    A class that is never given has no precision, and is left out of that mean.
    """
    right = given & truth
    precisions = right.sum(0)[given.any(0)] / given.sum(0)[given.any(0)]
    pairs = [
        (right.sum() / given.sum(), right.sum() / truth.sum()),
        (right[:, others].sum() / given[:, others].sum(), right[:, others].sum() / truth[:, others].sum()),
        (precisions.mean(), (right.sum(0)[truth.any(0)] / truth.sum(0)[truth.any(0)]).mean()),
    ]
    return [f"{precision:.3f} / {recall:.3f}" for precision, recall in pairs]


def processor_seconds(model, regions, batch, photos):
    batches = [regions[np.arange(start, start + batch) % len(regions)] for start in range(10)]
    start = time.process_time()
    for number in range(photos // batch):
        keywords(model, batches[number % 10])
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test", choices=["train", "test"])
    split = parser.parse_args().split
    with (DATA / "coco" / "labels.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    classes = sorted({label for row in rows for label in row["keywords"].split(";")})
    rows = [row for row in rows if row["split"] == split]
    truth = np.array([[label in row["keywords"].split(";") for label in classes] for row in rows])

    vocabulary, features = Vocabulary.load(), Siglip()
    names = [vocabulary.name(CLASSES.get(label, label)) for label in classes]
    model = DayOne(vocabulary, features)
    regions = describe([DATA / "coco" / "images" / row["file"] for row in rows], features)
    chosen = keywords(model, regions)
    ours = np.array([[name in words for name in names] for words in chosen])
    cosines = unit(regions.vectors[:, 0]) @ text_vectors([vocabulary.blob(n).text for n in names], features).T
    baseline = cosines >= np.sort(cosines, axis=None)[-ours.sum()]

    others = np.array(classes) != "person"
    table(
        [f"{len(rows)} photos: precision / recall", "all pairs", "without person", "mean over classes"],
        [["day one", *accuracy(ours, truth, others)], ["baseline", *accuracy(baseline, truth, others)]],
    )
    counts = np.array([len(words) for words in chosen])
    table(
        ["keywords a photo", "photos with 3 to 10", "with none", "CPU time, one photo", "100,000 photos"],
        [
            [
                f"{counts.mean():.1f}",
                f"{((counts >= 3) & (counts <= 10)).mean():.0%}",
                f"{(counts == 0).mean():.1%}",
                f"{processor_seconds(model, regions, 1, 1000):.2f} ms",
                f"{processor_seconds(model, regions, 1000, 100_000):.0f} s",
            ]
        ],
    )


if __name__ == "__main__":
    main()
