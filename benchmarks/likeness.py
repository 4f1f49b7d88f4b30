"""Searches by description and by example in large libraries, as whole commands.

The photos take the vectors of COCO's training photos over and over, so a description finds a likely share of
them. With `--keep FOLDER`, the library is generated only once. A million photos take 15 GB.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import generated
from benchmarks.support import described, seconds, table, tagger
from calibration import labels
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

SEARCHES = [
    ("--like", "child blowing out candles"),
    ("--like", "un chat qui dort"),
    ("--like", "woman"),
    ("--like", "woman", "--limit", "50"),
    ("--like", "woman", generated.RARE),
    ("--similar", "/photos/0000/IMG_0000007.jpg"),
]


def measure(home, count):
    if not (home / "index").exists():
        looks = described(labels.coco("labels", "train", Vocabulary.load())[1])
        generated.library(home, count, vectors=True, looks=looks).close()
    for command in [("--version",), *(("search", *search) for search in SEARCHES)]:
        lines = len(tagger(home, *command).splitlines())
        yield (
            f"`{' '.join(command)}`",
            f"{lines:,}",
            f"{seconds(lambda c=command: tagger(home, *c), 7):.2f} s",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=100_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        rows = list(measure(options.keep or Path(scratch), options.count))
    table([f"{options.count:,} photos", "lines", "time"], rows)


if __name__ == "__main__":
    main()
