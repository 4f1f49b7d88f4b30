"""The tables of the search cache, and the values that their columns hold."""

import os
from enum import StrEnum

from fuzzytagger.keywords.paths import Keyword, key_of
from fuzzytagger.keywords.spelling import fold

FORMAT = 5
FINDABLE = "state != 'deleted' AND key != ''"  # the photos that a search can give
IN_LIST = "IN (SELECT value FROM json_each(?))"  # for a list of any length, given as JSON
OWNER_DEGREE = 2.0  # above any prediction, so that the owner's keywords rank first
UNSURE_DEGREE = 1.5
TEXT_COLUMNS = ("place", "person", "text", "name", "camera")


class Work(StrEnum):
    """Why a photo may need work though its file has not changed."""

    NONE = ""
    FAILED = "failed"  # it could not be read
    UNWRITABLE = "unwritable"  # it is pending, and the last write failed
    CORRECTED = "corrected"  # its files lack a correction
    PENDING = "pending"  # its files lack only predictions


UNWRITTEN = "work != '' AND work != 'failed'"  # the first term selects SQLite's index

# Paths are bytes (os.fsencode), since a file's name need not be valid text. A folder ends with its separator.
# `keywords` has the words that find each photo. `branches` has the levels of the owner's keywords, each with
# the key of its place in the tree; the degree is 0 if the word is rejected or the photo deleted.
# `texts`, `folders` and `area_names` hold texts as `terms.py` spells them. `located` has each photo's areas.
SCHEMA = f"""
CREATE TABLE photos (
    id INTEGER PRIMARY KEY, folder BLOB, name BLOB, state TEXT, stamp TEXT, key TEXT, taken TEXT, model TEXT,
    work TEXT, mode TEXT, labelled INTEGER, names_people INTEGER, unsure INTEGER, left_sidecars INTEGER,
    ours_inside INTEGER, our_sidecar TEXT, has_facts INTEGER, rating INTEGER, is_southern INTEGER
);
CREATE INDEX photos_by_path ON photos (folder, name, state, stamp);
CREATE INDEX photos_by_key ON photos (key);
CREATE INDEX photos_by_date ON photos (taken) WHERE {FINDABLE};
CREATE INDEX photos_by_work ON photos (work) WHERE work != '';
CREATE INDEX photos_by_left_sidecars ON photos (id) WHERE left_sidecars;
CREATE INDEX photos_by_rating ON photos (rating) WHERE rating != 0;
CREATE TABLE documents (id INTEGER PRIMARY KEY, document TEXT, places TEXT);
CREATE TABLE keywords (
    folded TEXT, id INTEGER, degree REAL, word TEXT, private INTEGER, PRIMARY KEY (folded, id)
) WITHOUT ROWID;
CREATE TABLE branches (
    folded TEXT, key TEXT, word TEXT, id INTEGER, degree REAL, is_parent INTEGER, unseen INTEGER,
    PRIMARY KEY (folded, key, word, id)
) WITHOUT ROWID;
CREATE TABLE rejections (id INTEGER, folded TEXT, PRIMARY KEY (id, folded)) WITHOUT ROWID;
CREATE INDEX rejections_by_word ON rejections (folded);
CREATE VIRTUAL TABLE texts USING fts5({", ".join(TEXT_COLUMNS)}, tokenize = ascii, columnsize = 0);
CREATE TABLE folders (folder BLOB PRIMARY KEY, terms TEXT) WITHOUT ROWID;
CREATE TABLE located (area TEXT, id INTEGER, PRIMARY KEY (area, id)) WITHOUT ROWID;
CREATE TABLE area_names (terms TEXT, area TEXT, PRIMARY KEY (terms, area)) WITHOUT ROWID;
CREATE INDEX area_names_by_area ON area_names (area);
CREATE TABLE pages (number INTEGER PRIMARY KEY, stamp TEXT);
CREATE TABLE generation (token TEXT);
INSERT INTO generation VALUES ('');
"""


def path_row(path: Keyword) -> str:
    """A suggested path's `folded` in `keywords`. It is not its last word alone, since Turkey is no bird."""
    return f"{fold(path[-1])}|{key_of(path)}"


def path_rows_ending_in(word: str) -> tuple[str, str]:
    """The bounds for `folded > ? AND folded < ?`."""
    return f"{fold(word)}|", f"{fold(word)}}}"


def folder_bytes(folder: str | os.PathLike[str]) -> bytes:
    return os.fsencode(os.path.join(folder, ""))


def below(folder: str | os.PathLike[str]) -> tuple[bytes, bytes]:
    """The bounds for `folder >= ? AND folder < ?`: a folder and everything in it."""
    start = folder_bytes(folder)
    return start, start[:-1] + bytes([start[-1] + 1])


def split(path: str | os.PathLike[str]) -> tuple[bytes, bytes]:
    folder, name = os.path.split(path)
    return folder_bytes(folder), os.fsencode(name)
