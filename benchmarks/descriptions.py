"""Searching COCO's photos by description, at the cut-off.

`descriptions.tsv` has things that no photo shows, nonsense, and real but vague or rare words. Its `test` rows
were written before any setting was chosen. `descriptions_judged.tsv` has photos of the training split, by
COCO's ids, that fit a phrase or don't. They are model-labelled, on contact sheets that show no score, and the
settings were chosen on them.
"""

import argparse
import csv
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.support import DATA, described, table
from fuzzytagger import Library
from fuzzytagger.index.entry import Entry
from fuzzytagger.library.search import scoring
from fuzzytagger.library.search.similarity import Likeness
from fuzzytagger.model.description import Description

KINDS = ("absent", "nonsense", "word")


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def index(library, photos):
    """Enter the photos with their cached regions, so that none is decoded or written."""
    regions = described(f"coco/images/{photo['file']}" for photo in photos)
    with library.index.writing():
        entries = [
            library.index.put(Entry(f"/{photo['file']}", fingerprint=photo["file"])) for photo in photos
        ]
    library.predictor().vectors.add((entry.key, regions[row]) for row, entry in enumerate(entries))


def accuracy(found, photos):
    """Each pair of a photo and a class counts once. Nearly every photo has `person`, so that is left out."""
    truth = {(photo["file"], name) for photo in photos for name in photo["keywords"].split(";")}
    classes = {
        name for photo in rows_of(DATA / "coco" / "labels.tsv") for name in photo["keywords"].split(";")
    }
    classes -= {"person", ""}
    given = {(file, name) for name in classes for file in found(name)}
    right = len(given & truth)
    return f"{right / len(given):.3f}", f"{right / sum(name in classes for _, name in truth):.3f}"


def empty(found, phrases):
    answered = {phrase: len(files) for phrase in phrases if (files := found(phrase))}
    others = ", ".join(f"{phrase} ({count})" for phrase, count in answered.items())
    return f"{len(phrases) - len(answered)} of {len(phrases)}", others


def judged(found):
    for row in rows_of(Path(__file__).with_name("descriptions_judged.tsv")):
        files = found(row["phrase"])
        answers = ({f"{int(id):012}.jpg" for id in row[answer].split(";")} for answer in ("right", "wrong"))
        yield row["phrase"], len(files), *(f"{len(files & each)} of {len(each)}" for each in answers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test", choices=["train", "test"], help="choose settings on train")
    split = parser.parse_args().split
    photos = [row for row in rows_of(DATA / "coco" / "labels.tsv") if row["split"] == split]
    phrases = [row for row in rows_of(Path(__file__).with_suffix(".tsv")) if row["split"] == split]
    with TemporaryDirectory() as home, Library(home) as library:
        index(library, photos)
        likeness = Likeness(library.index, library.models, executor=None)

        def found(phrase):
            return {Path(entry.path).name for entry in library.index.by_ids(likeness.described(phrase, None))}

        rows = [["as searched", *accuracy(found, photos)]]
        with patch.object(scoring, "SHORTLIST", 0):
            rows.append(["by summaries alone, as beyond the shortlist", *accuracy(found, photos)])
        table([f"COCO's classes on {len(photos):,} photos", "precision", "recall"], rows)
        kinds = {kind: [row["phrase"] for row in phrases if row["kind"] == kind] for kind in KINDS}
        rows = [[kind, *empty(found, kinds[kind])] for kind in ("absent", "nonsense")]
        table(["phrases", "return nothing", "the others, with their photos"], rows)
        if split == "train":
            reading = library.vocabulary, library.predictor().model.features, ()
            refused = [word for word in kinds["word"] if Description(word, *reading).is_nonsense]
            table(["real words", "taken for nonsense"], [[len(kinds["word"]), ", ".join(refused)]])
            table(["phrase", "photos found", "of those that fit", "of those that don't"], judged(found))


if __name__ == "__main__":
    main()
