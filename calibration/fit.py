"""Fit each word's curve, and write curves.tsv: `python -m calibration.fit`.

A word's weights are a sum of shares: one for all words, and one each for its mark, its section of words.txt,
its ancestors and itself. Each share is drawn towards zero, so a word with few labels gets its kind's curve.
"""

import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from benchmarks.support import DATA, described
from calibration import labels, made_up
from fuzzytagger.model.day_one import TYPICAL_SCORE, DayOne
from fuzzytagger.model.odds import sigmoid
from fuzzytagger.model.vocabulary import curves, syntax
from fuzzytagger.model.vocabulary.definitions import WORDS
from fuzzytagger.model.vocabulary.scenes import OPPOSITES
from fuzzytagger.model.vocabulary.vectors import key
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.decode import decode
from fuzzytagger.vision.siglip.features import Siglip

# How far a share's offset may stray from zero, and the other weights' part of that.
SPREADS = {"all": 10, "mark": 0.5, "breadth": 0.5, "section": 0.5, "ancestor": 0.5, "word": 1.1}
PARTS = np.array([1, 0.3, 0.3, 0.3, 0.4, 0.25, 0.3, 0.3, 0.1, 0.3])
BROAD = 4  # blobs that count towards a word; their crumbs raise its score everywhere
FAINTEST = 0.001  # COCO's pairs below this score are far from any threshold, and are left out
COCO_WEIGHT = 0.6  # its labels count specks, and leave out some things that are plain to see
# 94% of COCO's photos here show people. The others count for more, as in an ordinary library.
WITHOUT_PEOPLE, WITHOUT_PEOPLE_FOR_PEOPLE = 4, 30
CAUTION = 0.7  # log odds that are taken off a breed, a landmark, or a word that would insult
DOUBT = 0.5  # standard errors that are taken off each word's offset, so that thin evidence asks for more
CONTRAST, WRITING = map(curves.EVIDENCE.index, ("contrast", "writing"))
MADE_UP = 320  # pictures
ABOUT_WRITING = {
    *("sign", "billboard", "banner", "plaque", "graffiti", "mural", "scoreboard", "number plate", "book"),
    *("magazine", "newspaper", "notebook", "envelope", "stamp", "sticker", "greeting card", "money"),
    *("credit card", "monitor", "e-reader"),
}


class Pairs(NamedTuple):
    """Labelled pairs of a photo and a word."""

    words: np.ndarray  # columns
    evidence: np.ndarray  # (pairs, evidence)
    coarse: np.ndarray  # the same, without the photo's detail
    right: np.ndarray
    weights: np.ndarray


def sections():
    """Each word's heading in words.txt."""
    found = {}
    for part in WORDS.read_text(encoding="utf-8").split("\n\n")[1:]:
        heading, *lines = part.strip().split("\n")
        found |= {syntax.parse(line).word.lower(): re.split(r"[.]", heading)[0][2:] for line in lines}
    return found


def is_about_writing(word, vocabulary, section):
    return section[word] == "Kinds of picture" or not ABOUT_WRITING.isdisjoint(vocabulary.lineage(word))


def evidence_of(model, regions, rows, columns):
    """(pairs, evidence)"""
    found = np.empty((len(rows), len(curves.EVIDENCE)), np.float32)
    for start in range(0, len(regions), 256):
        batch, here = regions[start : start + 256], (rows >= start) & (rows < start + 256)
        found[here] = model.evidence(model.blobs.support(batch), batch)[
            :, rows[here] - start, columns[here]
        ].T
    return found


def pairs_of(model, labelled, is_from_coco=()):
    """From each pair's truth and weight."""
    photos = {photo: row for row, photo in enumerate(sorted({photo for photo, _ in labelled}))}
    column, regions = {word: number for number, word in enumerate(model.words)}, described(photos)
    rows, words = np.array([(photos[photo], column[word]) for photo, word in labelled]).T
    fine, coarse = (
        evidence_of(model, each, rows, words) for each in (regions, replace(regions, detail=None))
    )
    right, weights = np.array(list(labelled.values()), np.float32).T
    is_faint = fine[:, 1] < np.log(FAINTEST / TYPICAL_SCORE)
    kept = ~(is_faint & [pair in is_from_coco for pair in labelled]) & regions.has_detail[rows]
    return Pairs(words[kept], fine[kept], coarse[kept], right[kept], weights[kept])


def photographed(model):
    """COCO's training split, and the contact sheets. Where both judge a pair, the sheet counts."""
    labelled, tables = {}, [labels.coco(table, "train", model.vocabulary) for table in ("labels", "scenery")]
    has_people = {photo for photo, words in tables[0][1].items() if "people" in words}
    for words, photos in tables:
        for photo, present in photos.items():
            for word in words:
                more = WITHOUT_PEOPLE_FOR_PEOPLE if word == "people" else WITHOUT_PEOPLE
                labelled[photo, word] = word in present, COCO_WEIGHT * (1 if photo in has_people else more)
    judged = {pair: (answer == "right", 1) for pair, answer in labels.read("fitting").items()}
    return pairs_of(model, labelled | judged, labelled.keys() - judged.keys())


def without_subject(model, section, folder):
    """A word that is only written is wrong. On a receipt, a page or a blur, so is all that it suggests."""
    chance, vocabulary = np.random.default_rng(0), model.vocabulary
    subjects = [word for word in model.words if not is_about_writing(word, vocabulary, section)]
    streets = [p for p, words in labels.coco("labels", "train", vocabulary)[1].items() if "car" in words]
    makers, made = [made_up.receipt, made_up.page, made_up.sign, made_up.blur] * (MADE_UP // 4), {}
    for number, (make, word) in enumerate(
        zip(makers, chance.choice(subjects, MADE_UP).tolist(), strict=True)
    ):
        image = make(
            word.title() + "s" * (number % 3 == 0), decode(DATA / chance.choice(streets), 450), chance
        )
        image.save(path := folder / f"{number}.png", compress_level=1)
        made[path] = make, word
    labelled = {}
    for (path, (make, word)), scores in zip(made.items(), model.scores(described(made)), strict=True):
        suggested = {model.words[column] for column in np.flatnonzero(scores > TYPICAL_SCORE / 2)}
        others = set() if make is made_up.sign else suggested.intersection(subjects)
        labelled |= {(path, each): (False, 1) for each in sorted({word, *others})}
    return pairs_of(model, labelled)


def shares_of(model, section):
    """The name of each share, and (words, shares): which of them each word has."""
    vocabulary, breadth = model.vocabulary, dict.fromkeys(model.words, 1)
    for blob in vocabulary.blobs:
        for word in vocabulary.implied(blob.name):
            breadth[word] += 1
    of_words = [
        [
            *(("all", ""), ("mark", vocabulary.blob(word).mark), ("section", section[word]), ("word", word)),
            *([("breadth", "")] if breadth[word] >= BROAD else []),
            *(("ancestor", above) for above in vocabulary.ancestors(word)),
        ]
        for word in model.words
    ]
    names = {name: column for column, name in enumerate(sorted({name for own in of_words for name in own}))}
    cells = np.array([(row, names[name]) for row, own in enumerate(of_words) for name in own]).T
    return names, sparse.csr_array((np.ones(cells.shape[1]), cells))


def regress(table, pairs, spreads, start=0):
    """Weighted logistic regression with a normal prior, by Newton's method."""
    values, pull = np.zeros(table.shape[1]), spreads**-2.0
    for _ in range(30):
        chances = sigmoid(start + table @ values).astype(np.float64)
        slope = table.T @ (pairs.weights * (chances - pairs.right)) + pull * values
        bend = table.T @ table.multiply((pairs.weights * chances * (1 - chances))[:, None]) + sparse.diags(
            pull
        )
        step = spsolve(bend.tocsc(), slope, permc_spec="MMD_AT_PLUS_A")
        values -= step
        if np.abs(step).max() < 1e-3:
            return values
    raise RuntimeError("the fit did not settle")


def fit(model, pairs, section):
    """The rows of curves.tsv."""
    vocabulary, (names, shares) = model.vocabulary, shares_of(model, section)
    heeded = np.ones((len(model.words), len(curves.EVIDENCE)))
    heeded[[word not in OPPOSITES for word in model.words], CONTRAST] = 0
    heeded[[is_about_writing(word, vocabulary, section) for word in model.words], WRITING] = 0
    evidence = pairs.evidence * heeded[pairs.words]
    table = sparse.hstack([shares[pairs.words].multiply(each[:, None]) for each in evidence.T]).tocsr()
    spreads = np.outer(PARTS, [SPREADS[kind] for kind, _ in names]).ravel()
    values = regress(table, pairs, spreads).reshape(len(PARTS), -1).T
    chances = sigmoid(table @ values.T.ravel())
    information = np.bincount(pairs.words, pairs.weights * chances * (1 - chances), len(model.words))
    values[names["mark", syntax.CERTAIN], 0] -= CAUTION
    weights = shares @ values * heeded

    start = (pairs.coarse * weights[pairs.words]).sum(axis=1)
    general = ~np.isin(curves.EVIDENCE, ("contrast", "writing"))  # those depend on the meaning
    added = regress(sparse.csr_array(pairs.coarse * general), pairs, np.full(len(PARTS), 10), start)
    weights[:, 0] -= DOUBT / np.sqrt(SPREADS["word"] ** -2 + information)
    rows = [curves.Row(curves.WITHOUT_DETAIL, "", "", added)]
    for mark in ("", *syntax.MARKS):
        shared = values[names["all", ""]] + values[names["mark", mark]]
        rows.append(curves.Row(curves.ANY_WORD, mark, "", shared * general))
    blobs = map(vocabulary.blob, model.words)
    return rows + [curves.Row(b.name, b.mark, key(b.text), w) for b, w in zip(blobs, weights, strict=True)]


def all_pairs(model, section):
    with TemporaryDirectory() as folder:
        parts = photographed(model), without_subject(model, section, Path(folder))
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))


def main():
    model, section = DayOne(Vocabulary.load(), Siglip()), sections()
    pairs = all_pairs(model, section)
    curves.write(fit(model, pairs, section))
    print(f"{curves.SHIPPED}: fitted on {len(pairs.words):,} pairs, with {len(set(pairs.words))} words")


if __name__ == "__main__":
    main()
