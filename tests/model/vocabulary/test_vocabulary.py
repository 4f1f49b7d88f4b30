import re
import subprocess
import sys
from collections import Counter

import pytest

from fuzzytagger.keywords.spelling import identity
from fuzzytagger.model.vocabulary.definitions import WORDS
from fuzzytagger.model.vocabulary.syntax import lines, parse
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

ENGLISH = Vocabulary.load()


def test_there_are_enough_words_and_every_photo_program_can_hold_them():
    assert len(ENGLISH.names) >= 1200
    assert [name for name in ENGLISH.names if re.search(r"[,;|/()]", name)] == []


def test_no_shipped_spelling_or_description_is_given_twice():
    entries = [parse(line) for _, line in lines(WORDS)]
    spellings = Counter(identity(word) for entry in entries for word in (entry.word, *entry.synonyms))
    texts = Counter(blob.text for blob in ENGLISH.blobs)
    assert [text for text, count in (spellings | texts).items() if count > 1] == []
    assert len(entries) == len(ENGLISH.blobs), "a parent has no line of its own"


def test_no_word_judges_a_person_or_guesses_who_they_are():
    guesses = (
        "man woman old young fat thin ugly pretty black white asian muslim jew christian pregnant disabled"
    )
    assert [word for word in guesses.split() if ENGLISH.name(word) in ENGLISH] == []


def test_a_word_has_its_parents():
    assert ENGLISH.lineage("poodle") == ("animal", "dog", "poodle")
    assert ENGLISH.lineage("rex") == ("rex",)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("  Polar   BEARS ", "polar bear"),
        ("Puppies", "puppy"),
        ("wolves", "wolf"),
        ("beaches", "beach"),
        ("geese", "goose"),
        ("person", "people"),
        ("lorries", "truck"),
        ("aeroplane", "airplane"),
        ("harbor", "harbour"),
        ("jewelry", "jewellery"),
        ("glass", "glass"),
        ("glasses", "glasses"),
        ("Rosé", "rosé"),
        ("James", "james"),
        ("Smith Wedding", "smith wedding"),
    ],
)
def test_a_spelling_leads_to_its_name(text, name):
    assert ENGLISH.name(text) == name


def test_a_search_covers_synonyms_plurals_and_descendants_but_not_parents():
    found = ENGLISH.spellings("Dogs")
    assert {"dog", "dogs", "poodle", "puppies", "alsatian"} <= found
    assert not {"animal", "cat", "hot dog"} & found
    assert ENGLISH.spellings("person") == ENGLISH.spellings("people") >= {"people", "person", "baby"}


def test_a_search_keeps_words_apart_that_look_like_plurals():
    assert "glasses" not in ENGLISH.spellings("glass")
    assert "glass" not in ENGLISH.spellings("glasses")


def test_a_search_for_an_unknown_word_finds_it_in_either_number():
    assert {"zurich tram", "zurich trams"} <= ENGLISH.spellings("Zürich trams")


def test_loading_needs_no_numpy():
    code = "from fuzzytagger.model.vocabulary.vocabulary import *; Vocabulary.load().spellings('dog')"
    code += "; import sys; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_cached_words_are_those_of_the_file_even_after_damage(tmp_path, monkeypatch):
    monkeypatch.setattr("fuzzytagger.model.vocabulary.definitions.cache_folder", lambda: tmp_path)
    read = vars(Vocabulary.load(language="de"))
    (cache,) = tmp_path.iterdir()
    saved = cache.stat().st_ino
    assert (vars(Vocabulary.load(language="de")), cache.stat().st_ino) == (read, saved)
    cache.write_bytes(cache.read_bytes()[:1000])
    assert vars(Vocabulary.load(language="de")) == read
