"""A data set: a folder with `labels.tsv` and `images/`. It is only ever read."""

import csv
import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fuzzytagger.errors import TaggerError
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.textfile import read_text

COLUMNS = ("file", "split", "keywords")
MOST_BYTES = 50 << 20
MOST_WORDS = 5_000  # the tables of an evaluation have a cell for each photo and word
VALIDATION = 9  # one training photo in this many validates: 500 of Corel5k's, as in the FAR paper


@dataclass(frozen=True)
class Row:
    line: int
    path: Path
    train: bool
    keywords: frozenset[str]


@dataclass(frozen=True)
class Dataset:
    labels: Path
    rows: Sequence[Row]

    def __post_init__(self) -> None:
        if not any(row.keywords and not row.train for row in self.rows):
            raise TaggerError(f"{self.labels}: no test photo has a keyword, so there is nothing to score")
        if len(self.words) > MOST_WORDS:
            raise TaggerError(
                f"{self.labels}: {len(self.words):,} keywords are more than the limit of {MOST_WORDS:,}"
            )

    @cached_property
    def words(self) -> list[str]:
        return sorted({word for row in self.rows for word in row.keywords})

    def validation(self) -> "Dataset":
        """The training photos alone, with some standing in for the test photos: for choosing settings."""
        training = [row for row in self.rows if row.train]
        return replace(self, rows=[replace(row, train=n % VALIDATION > 0) for n, row in enumerate(training)])


def read_dataset(folder: Path) -> Dataset:
    """`folder` may also be the labels' own file."""
    labels = folder if folder.is_file() else folder / "labels.tsv"
    images = _Images(labels.parent / "images")
    rows: dict[Path, Row] = {}
    missing = []
    records = list(_records(labels))
    joined = any(";" in keywords for _, (_, _, keywords) in records)
    for line, (name, split, keywords) in records:
        if not name:
            raise TaggerError(f"{labels}, line {line}: no file is named")
        if identity(split) not in ("train", "test"):
            raise TaggerError(f"{labels}, line {line}: the split is {split!r}, not train or test")
        if "," in keywords and not joined:
            raise TaggerError(f"{labels}, line {line}: keywords are joined by semicolons, not commas")
        if not (path := images.find(name)):
            missing.append(f"{labels}, line {line}: there is no image {name} in {images.folder}")
        elif path in rows:
            raise TaggerError(f"{labels}, line {line}: {name} is on line {rows[path].line} already")
        else:
            words = frozenset(map(identity, keywords.split(";"))) - {""}
            rows[path] = Row(line, path, identity(split) == "train", words)
    if missing:
        more = [f"and {len(missing) - 10:,} more are missing"] if len(missing) > 10 else []
        raise TaggerError("\n".join(missing[:10] + more))
    return Dataset(labels, list(rows.values()))


def _records(labels: Path) -> Iterator[tuple[int, list[str]]]:
    """The line and the file, split and keywords of each row below the header."""
    header: list[str] = []
    for line, cells in _lines(labels):
        names = [identity(cell) for cell in cells]
        if set(COLUMNS) <= set(names):
            if twice := [column for column in COLUMNS if names.count(column) > 1]:
                raise TaggerError(f"{labels}, line {line}: two columns are called {twice[0]}")
            header = names
        elif header:
            if any(cells[len(header) :]):
                raise TaggerError(
                    f"{labels}, line {line}: more cells than the header; join keywords with semicolons"
                )
            cells += [""] * len(header)
            yield line, [cells[header.index(column)] for column in COLUMNS]
    if not header:
        raise TaggerError(
            f"{labels}: no header line has the columns file, split and keywords, separated by tabs"
        )


def _lines(labels: Path) -> Iterator[tuple[int, list[str]]]:
    """The cells of each line that has any, without the empty ones at its end."""
    text = read_text(labels, MOST_BYTES)
    reader = csv.reader(io.StringIO(text), csv.excel_tab, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any("\t" in cell and "\n" in cell for cell in cells):
                raise TaggerError(f"{labels}, line {line}: a quotation mark is never closed")
            cells = [cell.strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise TaggerError(f"{labels}, line {line}: {error}") from None


@dataclass
class _Images:
    folder: Path

    def find(self, name: str) -> Path | None:
        """The image of that name, or else the only one whose name differs just in letter case."""
        name = Path(name.replace("\\", "/")).as_posix()
        alike = self._by_identity.get(identity(name), [])
        exact = self.folder / name
        if len(alike) == 1:
            return alike[0]
        return exact if os.path.isfile(exact) else None

    @cached_property
    def _by_identity(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in self.folder.rglob("*"):
            found.setdefault(identity(path.relative_to(self.folder).as_posix()), []).append(path)
        return found
