import io
import struct
import tempfile
import warnings
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

from fuzzytagger.errors import TaggerError
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.metadata.fields import check_keyword
from fuzzytagger.metadata.photo import read
from tests.metadata.files import SAMPLES, saved, tag, words
from tests.metadata.fuzz import TARGETS

FORMATS = ["edited.jpg", "bare.png", "magick.png", "edited.webp", "edited.tif", "photo.avif"]
TEXT = st.text(st.characters() | st.sampled_from("&<>\"';/|, \u00a0\u2028\ufeffÃ¼"), max_size=12)


@given(TEXT)
@example("Ã¼")  # in Latin-1, these are the bytes of ü in UTF-8
@example("🐕" * 256)
def test_any_keyword_comes_back_from_every_format_or_is_refused(word):
    try:
        check_keyword(word)
    except TaggerError:
        return
    if identity(word) == "holiday":
        return
    with tempfile.TemporaryDirectory() as folder:
        for name in FORMATS:
            after = read(tag(saved(Path(folder), name), word, add=[f"my {word}"]).path)
            assert len(after.places) == (2 if name == "photo.avif" else 1)
            assert words(after)[-2:] == [f"my {word}", word]
            assert [record.predicted for record in after.records.values()] == [(word,)]
            found = {keyword[-1] for field in after.fields for keyword in field.keywords}
            assert found <= {"Holiday", word, f"my {word}"}


@st.composite
def mutated(draw, seeds):
    data = bytearray(draw(st.sampled_from(seeds)))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        new = draw(st.binary(max_size=4))
        data[start : start + draw(st.sampled_from([len(new)] * 6 + [0, 5, len(data)]))] = new
    return bytes(data)


def pixels(data):
    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
        return image.tobytes() if max(image.size) < 1000 else image.size


@pytest.mark.parametrize("parser", TARGETS)
@settings(max_examples=120)
@given(st.data())
def test_a_mutated_file_is_refused_or_keeps_its_picture(parser, data):
    seeds, exercise = TARGETS[parser]
    original = data.draw(mutated(seeds))
    if (written := exercise(original)) is None:
        return
    try:
        before = pixels(original)
    except Exception:  # the mutation broke the picture, or this is a block without one
        return
    assert pixels(written) == before


def tiff_with(tag, old, new):
    return SAMPLES["bare.tif"].replace(*(struct.pack("<HHII", tag, 4, 1, value) for value in (old, new)))


TIFF = SAMPLES["bare.tif"]
LINK = 10 + 12 * TIFF[8]  # where the first directory points to the next
RDF = b"<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>%b</rdf:RDF>"
# What mutation and atheris found: the parser, the bytes, and whether they can take keywords.
FUZZED = {
    "a strip over the header": ("tiff", tiff_with(273, len(TIFF) - 24 * 16 * 3, 0), False),
    "a next page in the pixels": (
        "tiff",
        TIFF[:LINK] + struct.pack("<I", len(TIFF) - 1) + TIFF[LINK + 4 :],
        False,
    ),
    "a last page without its link": (
        "tiff",
        TIFF[:LINK] + struct.pack("<I", len(TIFF)) + TIFF[LINK + 4 :] + TIFF[8:LINK],
        False,
    ),
    "UTF-16 after a space": ("xmp", b" " + (RDF % b"").decode().encode("utf-16"), False),
    "the RDF prefix bound again": ("xmp", RDF % b"<rdf:Description xmlns:rdf='other'/>", True),
}


@pytest.mark.parametrize("finding", FUZZED)
def test_what_fuzzing_found_is_refused_or_written_soundly(finding):
    parser, data, writable = FUZZED[finding]
    assert (TARGETS[parser][1](data) is not None) == writable
