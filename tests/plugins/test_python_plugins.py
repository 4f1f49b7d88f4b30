import shutil
import sys

import pytest

from fuzzytagger import TaggerError
from tests.support import TREE, edit_keywords, found, keywords_in, photo, tagger

HEAD = "from fuzzytagger import hookimpl\n@hookimpl\n"
GOOD = HEAD + "def suggest_keywords(): return {'Tuesday': 0.9, 'Monday': 0.2}"
FAULTY = {
    "it can't be imported": "import no_such_module",
    "it is no Python": "def (",
    "it exits": "raise SystemExit(3)",
    "a hook is misspelt": HEAD + "def suggest_keyword(path): pass",
    "an argument is misspelt": HEAD + "def suggest_keywords(file): pass",
    "suggesting fails": HEAD + "def suggest_keywords(path): raise OSError('two\\nlines')",
    "listening fails": HEAD + "def keywords_changed(photo): 1 / 0",
    "its models are nonsense": HEAD + "def keyword_models(): return 7",
    "it takes a model's name": HEAD + "def keyword_models(): return {'default': print}",
    "it returns a string": HEAD + "def suggest_keywords(): return 'Sunday'",
    "a word is a number": HEAD + "def suggest_keywords(): return {7: 1}",
    "a score is text": HEAD + "def suggest_keywords(): return {'Sunday': 'high'}",
    "a score is no number": HEAD + "def suggest_keywords(): return {'Sunday': float('nan')}",
    "a word can't be stored": HEAD
    + "def suggest_keywords(): return {'Auto tags|Sunday': 1, '|': 1, 'Sun\\0day': 1, '': 1}",
    "it floods": HEAD + "def suggest_keywords(): return {f'Sunday {n}': 1 for n in range(10_000)}",
}


@pytest.mark.parametrize("fault", FAULTY)
def test_a_faulty_plugin_is_named_once_and_the_rest_carries_on(
    fault, install, open_library, tmp_path, caplog
):
    install("faulty", FAULTY[fault])
    install("good", GOOD)
    paths = [photo(tmp_path / f"{n}.jpg") for n in range(2)]
    library = open_library()

    report = library.tag(paths)

    assert (report.written, report.errors) == (2, [])
    for path in paths:
        words = library.photo(path).words
        assert {"cat", "Tuesday"} <= set(words)
        assert [word for word in words if word.endswith("day")] == ["Tuesday"]
    (message,) = caplog.messages
    assert message.startswith("The plugin faulty failed")
    assert "\n" not in message


@pytest.mark.parametrize(
    "refresh", [lambda library, cat: library.tag(cat.parent), lambda library, _: library.rescore()]
)
def test_a_plugin_reaches_photos_tagged_before_it_and_its_words_go_with_it(
    refresh, cat, install, open_library
):
    metadata = install("good", GOOD)
    refresh(open_library(), cat)
    assert "Tuesday" in keywords_in(cat)

    shutil.rmtree(metadata)
    refresh(library := open_library(), cat)
    assert "tuesday" not in map(str.lower, keywords_in(cat))
    assert library.photo(cat).rejected == ()


def test_a_suggested_word_that_was_removed_stays_removed(cat, install, open_library):
    install("good", GOOD)
    library = open_library()
    library.tag(cat)
    library.remove("tuesday", cat)
    library.tag(cat)
    assert "tuesday" not in map(str.lower, keywords_in(cat))


COUNTING = "asked = []\n" + HEAD + "def suggest_keywords(path): asked.append(path); return {'Tuesday': 1}"


def test_a_plugin_is_asked_once_for_each_state_of_a_photo_and_each_of_its_versions(
    cat, install, open_library
):
    metadata = install("counting", COUNTING)
    library = open_library()
    library.tag(cat)
    library.add("Tom", cat)
    open_library('keywords = "more"').rescore()
    assert len(asked := sys.modules["counting"].asked) == 1

    edit_keywords(cat, "-XMP-dc:Title=Nap")
    library.tag(cat)
    assert len(asked) == 2

    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: counting\nVersion: 1.1\n")
    open_library().rescore()
    assert len(asked) == 3


def test_a_plugin_runs_while_the_index_is_free(cat, install, open_library):
    source = f"""
        from filelock import FileLock
        from fuzzytagger import hookimpl
        @hookimpl
        def suggest_keywords():
            with FileLock({str(open_library().index.folder / "lock")!r}, timeout=0):
                return {{"Tuesday": 1}}
    """
    install("locking", source)
    open_library().tag(cat)
    assert "Tuesday" in keywords_in(cat)


def test_a_suggested_path_stands_where_it_says_and_its_plugin_is_named(cat, install, open_library):
    install(
        "atlas", HEAD + "def suggest_keywords(): return {'Trips | Turkey | Izmir': 0.9, 'animal|dog': 0.6}"
    )
    library = open_library()
    library.tag(cat)
    assert {"Auto tags|Trips|Turkey|Izmir", "Auto tags|animal|dog"} <= set(keywords_in(cat, TREE))
    for query in "izmir", "Turkey", "Trips", "Trips|Turkey", "dogs":
        assert found(library, query) == {cat}
    assert found(library, "bird") == set()
    assert ("Izmir", 1) in library.keywords()
    assert (("Trips", "Turkey", "Izmir"), 1) in [(word.path, word.photos) for word in library.tree()]
    verdicts = {each.word: each.verdict for each in library.explain(cat, locate=False).words}
    assert verdicts["Turkey"] == verdicts["dog"] == "The plugin atlas suggested it."

    library.block("Izmir")
    assert {"Turkey", "Izmir"} & set(keywords_in(cat)) == {"Turkey"}
    edit_keywords(cat, "-XMP-dc:Subject-=Turkey")
    library.tag(cat)
    assert "Turkey" not in library.photo(cat).words


def test_a_listener_hears_of_each_change_and_of_nothing_else(install, open_library, tmp_path):
    install("listener", "heard = []\n" + HEAD + "def keywords_changed(photo): heard.append(photo.words)")
    library, path = open_library(), photo(tmp_path / "cat.jpg")
    library.tag(path, dry_run=True)
    library.tag(path)
    library.tag(path)
    library.add("Tom", path)
    first, second = sys.modules["listener"].heard
    assert set(second) - set(first) == {"Tom"}


@pytest.mark.parametrize(
    ("degrees", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("numpy.ones(3)", "of the shape"),
        ("numpy.ones((1, 1))", "can't be a keyword"),
    ],
)
def test_a_model_that_fails_stops_the_run_by_name_and_writes_nothing(
    degrees, cause, install, open_library, tmp_path
):
    source = f"""
        import numpy
        from fuzzytagger import hookimpl
        from fuzzytagger.vision.siglip.features import Siglip
        class Broken:
            name, words, features = "broken", ["a|b"], Siglip()
            def restore(self, state): pass
            def degrees(self, regions): return {degrees}
        @hookimpl
        def keyword_models(): return {{"broken": lambda features: Broken()}}
    """
    install("models", source)
    path = photo(tmp_path / "cat.jpg")
    before = path.read_bytes()
    with pytest.raises(TaggerError, match=f"The plugin models failed in its model's degrees.*{cause}"):
        open_library('model = "broken"').tag(path)
    assert path.read_bytes() == before


def test_an_unknown_model_is_refused_with_the_known_ones(open_library):
    with pytest.raises(TaggerError, match=r"no model called 'fcmr'\. There are: default, cmrm, fcmrm, far"):
        open_library('model = "fcmr"').predictor()


def test_the_list_shows_a_plugin_that_failed_and_why(install):
    install("faulty", "import no_such_module")
    result = tagger("plugin", "list")
    assert result.stdout.splitlines()[-1].split() == ["faulty", "1.0", "failed"]
    assert "No module named 'no_such_module'" in result.stderr
