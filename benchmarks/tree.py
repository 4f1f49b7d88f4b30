"""Renaming a word in a large library, and importing and printing a large keyword tree.

python -m benchmarks.tree [PHOTOS]

Of the 100,000 photos, 1,000 are files with the word, and the others are generated records. A rename is timed
beside reading and writing the same files with our own writer, with no index, journal or start-up.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from skimage import data

from benchmarks import generated
from benchmarks.support import seconds, table, tagger
from fuzzytagger.keywords.contents import Record
from fuzzytagger.keywords.edit import Edit
from fuzzytagger.metadata.photo import read
from fuzzytagger.metadata.write import write

FILES, ROUNDS = 1000, 3
FULL_SIZE = (4000, 3000)
QUALITIES = (85, 99)  # of the JPEGs, which gives a small file and one of a camera's size


def make_photos(folder, quality):
    """Copies of one 12-megapixel JPEG, so that only the first is looked at."""
    folder.mkdir()
    paths = [folder / f"IMG_{number:04}.jpg" for number in range(FILES)]
    Image.fromarray(data.coffee()).resize(FULL_SIZE).effect_spread(4).save(paths[0], quality=quality)
    for path in paths[1:]:
        shutil.copyfile(paths[0], path)
    return paths


def write_only(paths, word):
    for photo in map(read, paths):
        keep = tuple(keyword for field in photo.fields for keyword in field.keywords)
        edit = Edit((), (word,), frozenset(), keep, Record("benchmark", (), (), (word,)))
        write(photo, edit, mode="file", sidecar="photo.ext.xmp")


def renaming(home, folder, quality):
    paths, copies, rounds = make_photos(folder / "photos", quality), folder / "copies", []
    tagger(home, "tag", folder / "photos")
    adding = seconds(lambda: tagger(home, "add", "Pets|Name0", folder / "photos"))
    shutil.copytree(folder / "photos", copies)
    for number in range(ROUNDS):
        writing = seconds(lambda n=number: write_only(sorted(copies.iterdir()), f"Name{n + 1}"))
        rename = seconds(lambda n=number: tagger(home, "rename", f"Name{n}", f"Name{n + 1}"))
        rounds.append((rename / writing, rename, writing))
    assert len(tagger(home, "search", f"Pets|Name{ROUNDS}").splitlines()) == FILES
    ratio, rename, writing = sorted(rounds)[ROUNDS // 2]
    size = f"{FILES:,} of {paths[0].stat().st_size / 1e6:.1f} MB"
    tagger(home, "forget", folder / "photos")
    return [size, f"{writing:.1f} s", f"{rename:.1f} s", f"{ratio:.2f}×", f"{adding:.1f} s"]


def keyword_list(size):
    """Three levels, with a synonym for every tenth word."""
    lines = []
    for number in range(size):
        indent = "\t" * (0 if number % 1000 == 0 else 1 if number % 25 == 1 else 2)
        lines.append(f"{indent}Word {number}\n" + f"{indent}\t{{Other {number}}}\n" * (number % 10 == 0))
    return "".join(lines)


def listing(home, folder):
    rows = []
    for size in 20_000, 200_000:
        (file := folder / "list.txt").write_text(keyword_list(size), encoding="utf-8")
        commands = [
            ("keywords", "--import", file),
            ("keywords", "--tree"),
            ("keywords", "--export", "-"),
            ("search", generated.RARE),
            ("revert",),
        ]
        rows.append([f"{size:,}", *(f"{seconds(lambda c=c: tagger(home, *c)):.2f} s" for c in commands)])
    table(["words in the list", "import", "print", "export", "a search", "revert"], rows)


def main(size=100_000):
    with TemporaryDirectory() as folder:
        home = Path(folder, "home")
        generated.library(home, size - FILES).close()
        rows = []
        for quality in QUALITIES:
            with TemporaryDirectory() as photos:
                rows.append(renaming(home, Path(photos), quality))
        table(["files", "reading and writing them", "`tagger rename`", "ratio", "`tagger add`"], rows)
        listing(home, Path(folder))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
