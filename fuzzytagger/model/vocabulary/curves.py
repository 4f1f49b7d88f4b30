"""Each word's curve, which turns the evidence in a photo into the chance that the word is right.

`curves.tsv` is written by `python -m calibration.fit`, and docs/method.md says what it was fitted on. It has
a row for each shipped word, and one for each mark, which serves the words that the owner adds or describes.
"""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.model.vocabulary.definitions import Blob
from fuzzytagger.model.vocabulary.scenes import SCALES
from fuzzytagger.model.vocabulary.vectors import key

SHIPPED = Path(__file__).with_name("curves.tsv")
# What a curve weighs: see `DayOne.evidence`.
EVIDENCE = ("offset", "score", "locality", "lead", "contrast", *SCALES, "emptiness", "writing")
ANY_WORD = "(any)"
WITHOUT_DETAIL = "(without detail)"  # what is added to every curve for a photo that has only its regions


class Row(NamedTuple):
    word: str
    mark: str
    text: str  # the key of the text that it was fitted for
    weights: NDArray[np.float32]  # (evidence,)


def curves(words: Sequence[Blob]) -> NDArray[np.float32]:
    """(evidence, words): the weights of a logistic curve."""
    rows = _rows()
    of_mark = {row.mark: row.weights for row in rows if row.word == ANY_WORD}
    fitted = {(row.word, row.text): row.weights - of_mark[row.mark] for row in rows}
    own = [of_mark[word.mark] + fitted.get((word.name, key(word.text)), 0) for word in words]
    return np.array(own, np.float32).reshape(-1, len(EVIDENCE)).T.copy()


def without_detail() -> NDArray[np.float32]:
    return next(row.weights for row in _rows() if row.word == WITHOUT_DETAIL)


def write(rows: Sequence[Row]) -> None:
    with SHIPPED.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(["word", "mark", "text", *EVIDENCE])
        table.writerows([*row[:3], *(f"{weight:z.2f}" for weight in row.weights)] for row in rows)


@cache
def _rows() -> list[Row]:
    with SHIPPED.open(encoding="utf-8", newline="") as file:
        _, *lines = csv.reader(file, delimiter="\t")
    weights = np.array([line[3:] for line in lines], np.float32)
    return [Row(line[0], line[1], line[2], each) for line, each in zip(lines, weights, strict=True)]
