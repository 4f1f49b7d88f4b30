"""Real photos and real programs for the tests."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image
from skimage import data

from fuzzytagger.index.index import Index
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.word import Source, Status, Word
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

TREE = "XMP-lr:HierarchicalSubject"
ROOT = Path(__file__).parent.parent
TAGGER = str(Path(sys.executable).with_name("tagger"))

# Public-domain and CC0 photos that are installed with scikit-image.
SAMPLES = {
    "cat": data.chelsea,
    "coffee": data.coffee,
    "astronaut": data.astronaut,
    "rocket": data.rocket,
    "bricks": data.brick,
    "grass": data.grass,
    "galaxies": data.hubble_deep_field,
}


def photo(path, subject="cat", variant=0, **options):
    """Save a sample photo in the format of the path's suffix. Each variant has pixels of its own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray(SAMPLES[subject]()).convert("RGB")
    image.crop((variant % 50, variant // 50, *image.size)).save(path, **options)
    return path


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def outside_data(name):
    folder = ROOT.parent / "shared" / "data" / name
    return (
        folder if folder.exists() else pytest.skip(f"the outside data set {name} is not beside the project")
    )


def exiftool(*arguments):
    command = [program("exiftool"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def keywords_in(path, tag="XMP-dc:Subject"):
    """One field's keywords, as exiftool reads them."""
    found = json.loads(exiftool("-json", f"-{tag}", path))[0].get(tag.split(":")[-1], [])
    return [str(word) for word in (found if isinstance(found, list) else [found])]


def tagger(*arguments, input=None):
    command = [TAGGER, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, errors="surrogateescape", input=input or ""
    )


def eventually(condition, seconds=90):
    """Wait for something that another process does. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def edit_keywords(path, *changes):
    exiftool("-overwrite_original", *changes, path)


def words_by(source, photo):
    return {keyword.word for keyword in photo.keywords if keyword.source == source}


def words(owner=(), predicted=(), rejected=()):
    """A photo's words, for an entry that has no file. `predicted` maps names to degrees."""
    return PhotoWords(
        (
            *(Word(tuple(path), Status.OWNER, Source.FILE) for path in owner),
            *(Word((name,), Status.PREDICTED, Source.MODEL, name, d) for name, d in dict(predicted).items()),
            *(Word((name,), Status.REJECTED, Source.COMMAND, name) for name in rejected),
        )
    )


def open_index(folder):
    return Index(folder, Vocabulary.load)


def synced(library, path):
    """The photo after the daemon's step, which writes less than `tag` does."""
    (outcome,) = library.sync([Path(path)])
    assert not outcome.error
    return outcome.photo


def spells(path, word):
    """Whether a word is anywhere in a file's bytes, whether or not a reader would find it there."""
    return any(word.encode(encoding) in Path(path).read_bytes() for encoding in ("utf-8", "utf-16-le"))


def swap(one, other):
    aside = one.rename(one.with_name("aside"))
    other.rename(one)
    aside.rename(other)


def own_paths(path):
    """The owner's keywords in a file's hierarchical field."""
    return [text for text in keywords_in(path, TREE) if not text.startswith("Auto tags|")]


def found(library, query):
    return {each.path for each in library.search(query)}
