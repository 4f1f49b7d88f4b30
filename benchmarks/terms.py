"""What each part of the learner contributes, on the subjects and splits that settings are chosen on.

python -m benchmarks.terms

It takes about five minutes once the data sets' regions are cached.
"""

from benchmarks.lessons import lessons
from benchmarks.support import DATA, described, table
from fuzzytagger.model.evaluation.dataset import read_dataset
from fuzzytagger.model.evaluation.trial import trial
from fuzzytagger.model.learning.default import PARTS, DefaultModel
from fuzzytagger.vision.siglip.features import Siglip


def fully_labelled(name, using):
    """Trained on eight ninths of a training split, and scored on the rest."""
    dataset = read_dataset(DATA / name).validation()
    paths = [row.path for row in dataset.rows]
    regions = described(paths)
    by_path = {path: regions[row] for row, path in enumerate(paths)}
    result = trial(dataset, by_path, DefaultModel.over(dataset.words, Siglip(), using))
    return [result.figures.per_word.f, result.map]


def main():
    columns = {"all": PARTS} | {f"no {part}": [other for other in PARTS if other != part] for part in PARTS}
    found = [
        lessons(True, using)
        | {f"{name}: F, mAP": fully_labelled(name, using) for name in ("corel5k", "coco")}
        for using in columns.values()
    ]
    rows = [[name, *("{:.3f} / {:.3f}".format(*each[name]) for each in found)] for name in found[0]]
    table(["", *columns], rows)


if __name__ == "__main__":
    main()
