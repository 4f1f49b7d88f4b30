"""Judgements of words on photos: COCO's own, and those that a language model made on contact sheets."""

import csv
from collections import defaultdict
from pathlib import Path

from benchmarks.support import DATA

FOLDER = Path(__file__).parent
ANSWERS = ("right", "wrong", "doubtful")
CLASSES = {"mouse": "computer mouse", "sports ball": "ball"}  # every other class is a word or a synonym


def read(name):
    """The answer for each pair of a photo and a word in `fitting`, `validation`, `test` or `children`."""
    return {
        (row["photo"], word): answer
        for row in _rows(FOLDER / f"{name}.tsv")
        for answer in ANSWERS
        for word in filter(None, row[answer].split(";"))
    }


def write(name, answers):
    by_photo = defaultdict(lambda: defaultdict(list))
    for (photo, word), answer in sorted(answers.items()):
        by_photo[photo][answer].append(word)
    rows = [[photo, *(";".join(words[answer]) for answer in ANSWERS)] for photo, words in by_photo.items()]
    with (FOLDER / f"{name}.tsv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([["photo", *ANSWERS], *rows])


def coco(table, split, vocabulary):
    """The words that `labels` or `scenery` decides, and those of them that each photo of a split has."""
    rows = _rows(DATA / "coco" / f"{table}.tsv")
    words = [
        {vocabulary.name(CLASSES.get(label, label)) for label in filter(None, row["keywords"].split(";"))}
        for row in rows
    ]
    photos = {f"coco/images/{r['file']}": w for r, w in zip(rows, words, strict=True) if r["split"] == split}
    return sorted(set().union(*words)), photos


def _rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
