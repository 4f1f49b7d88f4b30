"""What speed costs in accuracy: our regions beside those of fp32 with no token merged.

python -m benchmarks.precision [PHOTOS]

In full this takes about 35 minutes of processor time, once: the regions are cached. PHOTOS thins each
data set out to about so many, though Corel5k keeps all its test photos.
"""

import sys
from contextlib import closing
from dataclasses import replace

import numpy as np

from benchmarks.exact import Exact
from benchmarks.support import DATA, table
from fuzzytagger.library.feature_cache import FeatureCache
from fuzzytagger.model.evaluation.dataset import read_dataset
from fuzzytagger.model.evaluation.trial import trial
from fuzzytagger.model.learning.default import DefaultModel
from fuzzytagger.vision.pool import Pool
from fuzzytagger.vision.regions import unit
from fuzzytagger.vision.siglip.features import Siglip


def thinned(rows, count):
    """A larger sample holds every smaller one, so that it can use their cached regions."""
    return [rows[i] for i in sorted(np.random.default_rng(0).permutation(len(rows))[:count])]


def compare(name, dataset, train):
    figures, wholes = [], []
    for features in (Exact(), Siglip()):
        with closing(Pool(features, 0)) as pool:
            regions = dict(FeatureCache(features).describe([row.path for row in dataset.rows], pool))
        result = trial(dataset, regions, DefaultModel.over(dataset.words, Siglip()), train)
        figures.append(result.figures.per_word.f if train else result.map)
        wholes.append(unit(np.stack([regions[row.path].vectors[0] for row in dataset.rows])))
    exact, ours = figures
    cosine = (wholes[0] * wholes[1]).sum(1).mean()
    return [name, len(dataset.rows), f"{exact:.4f}", f"{ours:.4f}", f"{ours - exact:+.4f}", f"{cosine:.3f}"]


def main(count=10_000):
    coco, corel = read_dataset(DATA / "coco"), read_dataset(DATA / "corel5k")
    coco = replace(coco, rows=[replace(row, train=False) for row in thinned(coco.rows, count)])
    training, test = ([row for row in corel.rows if row.train == train] for train in (True, False))
    corel = replace(corel, rows=thinned(training, max(count - len(test), 100)) + test)
    rows = [compare("COCO, day-one mAP", coco, False), compare("Corel5k, trained F", corel, True)]
    table(["", "photos", "fp32", "ours", "difference", "mean cosine"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
