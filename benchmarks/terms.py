"""What each term of the default model contributes, on validation parts of the train splits.

python -m benchmarks.terms

It takes about two minutes once the data sets' regions are cached, as `tagger evaluate` leaves them.
"""

from contextlib import closing

from benchmarks.support import DATA, table
from fuzzytagger.library.feature_cache import FeatureCache
from fuzzytagger.model.evaluation.dataset import read_dataset
from fuzzytagger.model.evaluation.trial import trial
from fuzzytagger.model.learning.blend import TERMS
from fuzzytagger.model.learning.default import DefaultModel
from fuzzytagger.vision.pool import Pool
from fuzzytagger.vision.siglip.features import Siglip

DAY_ONE, *LEARNED = TERMS
BLENDS = {
    "day one, with only its thresholds fitted": [DAY_ONE],
    **{f"day one + {term}": [DAY_ONE, term] for term in LEARNED},
    "day one + fcmrm + far": [DAY_ONE, "fcmrm", "far"],
    "**all**": TERMS,
    **{f"all but {term}": [other for other in TERMS if other != term] for term in TERMS},
}


def measure(name):
    dataset = read_dataset(DATA / name).validation()
    with closing(Pool(Siglip(), 0)) as pool:
        regions = dict(FeatureCache(Siglip()).describe([row.path for row in dataset.rows], pool))
    return [
        trial(dataset, regions, DefaultModel.over(dataset.words, Siglip(), terms))
        for terms in BLENDS.values()
    ]


def main():
    rows = [
        [
            name,
            f"{corel.figures.per_word.f:.3f}",
            corel.figures.per_word.recalled,
            f"{corel.map:.3f}",
            f"{coco.map:.3f}",
        ]
        for name, corel, coco in zip(BLENDS, measure("corel5k"), measure("coco"), strict=True)
    ]
    table(["terms", "Corel5k per-word F", "words recalled", "Corel5k mAP", "COCO mAP"], rows)


if __name__ == "__main__":
    main()
