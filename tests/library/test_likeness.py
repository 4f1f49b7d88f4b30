import shutil

import numpy as np
import pytest
from PIL import Image

from fuzzytagger import TaggerError
from fuzzytagger.index import summary_table
from fuzzytagger.library.search import scoring, similarity
from fuzzytagger.library.search.similarity import Likeness
from fuzzytagger.model.summaries import RegionSummaries
from fuzzytagger.vision.regions import Regions
from fuzzytagger.vision.siglip.detach import detach_weights
from fuzzytagger.vision.siglip.features import Siglip
from fuzzytagger.vision.siglip.runtime import session
from fuzzytagger.vision.siglip.weights import converted
from tests.support import outside_data, photo

SUBJECTS = ("cat", "coffee", "astronaut", "rocket")


@pytest.fixture(scope="module")
def siglip():
    """Loaded once for all these tests."""
    return Siglip()


@pytest.fixture
def likeness(library, siglip, monkeypatch):
    monkeypatch.setattr(library.models, "features", lambda: siglip)
    return Likeness(library.index, library.models, lambda: library.pool)


@pytest.fixture
def paths(library, tmp_path):
    paths = {subject: photo(tmp_path / "photos" / f"{subject}.jpg", subject) for subject in SUBJECTS}
    library.tag(tmp_path / "photos")
    return paths


@pytest.fixture
def ids(library, paths):
    return {subject: library.index.get(path).id for subject, path in paths.items()}


@pytest.fixture
def table(library, paths):
    (path,) = library.index.folder.glob("*.summaries")
    return path


@pytest.fixture
def summarised(monkeypatch):
    """How many photos each call has summarised."""
    counts, summarise = [], RegionSummaries.summarise

    def counting(self, vectors):
        counts.append(len(vectors))
        return summarise(self, vectors)

    monkeypatch.setattr(RegionSummaries, "summarise", counting)
    return counts


@pytest.mark.parametrize("shortlist", [0, scoring.SHORTLIST])
def test_a_description_finds_only_the_photos_that_it_fits(likeness, ids, monkeypatch, shortlist):
    monkeypatch.setattr(scoring, "SHORTLIST", shortlist)
    for phrase, subject in {"the cat": "cat", "eine Tasse Kaffee": "coffee", "woman": "astronaut"}.items():
        found = likeness.described(phrase, None)
        assert list(found) == [ids[subject]]
        assert 0 < found[ids[subject]] <= 1


def test_nonsense_and_absent_things_find_nothing(likeness, ids):
    for phrase in ("gjhgjh", "flurbo", "", "?!", "bad \udcff byte", "a snail"):
        assert likeness.described(phrase, None) == {}


def test_a_phrase_must_fit_better_than_a_word_in_it(likeness, ids):
    assert list(likeness.described("cat with brown fur", None)) == [ids["cat"]]
    assert likeness.described("black cat", None) == {}


def test_a_colour_picks_among_real_buses(library, likeness, tmp_path):
    images = outside_data("coco") / "images"
    for name, id in {"red": 211674, "green": 226154}.items():
        shutil.copy(images / f"{id:012}.jpg", tmp_path / f"{name}.jpg")
    library.tag(tmp_path)
    red, green = (library.index.get(tmp_path / f"{name}.jpg").id for name in ("red", "green"))
    assert set(likeness.described("bus", None)) == {red, green}
    assert set(likeness.described("red bus", None)) == {red}
    assert set(likeness.described("green bus", None)) == {green}


@pytest.mark.parametrize("few", [0, similarity.FEW_PHOTOS])
def test_a_search_keeps_to_the_photos_that_it_is_given(likeness, paths, ids, monkeypatch, few):
    monkeypatch.setattr(similarity, "FEW_PHOTOS", few)
    others = {ids["coffee"], ids["rocket"]}
    assert likeness.described("cat", others) == likeness.described("cat", []) == {}
    assert list(likeness.described("coffee", others)) == [ids["coffee"]]
    assert likeness.ranked("a launch pad", None, others, 1) == ([ids["rocket"]], 2)
    assert likeness.ranked(None, paths["rocket"], others, None) == ([ids["coffee"]], 1)
    assert likeness.ranked("cat", paths["cat"], [], 5) == ([], 0)


def test_a_ranking_has_copies_but_not_the_example_or_deleted_photos(library, likeness, paths, ids):
    copy = shutil.copy(paths["cat"], paths["cat"].with_name("copy.jpg"))
    library.tag(copy)
    paths["rocket"].unlink()
    library.tag(copy.parent)
    assert likeness.ranked(None, paths["cat"], None, 1) == ([library.index.get(copy).id], 3)
    found, total = likeness.ranked("a cup of coffee", paths["coffee"], None, None)
    assert set(found) == {ids["cat"], ids["astronaut"], library.index.get(copy).id}
    assert total == 3


def test_an_empty_library_and_a_blank_frame_have_nothing_to_find(library, likeness, tmp_path):
    assert likeness.described("cat", None) == {}
    assert likeness.ranked("cat", None, None, 5) == ([], 0)
    Image.new("RGB", (300, 200)).save(tmp_path / "blank.jpg")
    library.tag(tmp_path)
    assert likeness.described("cat", None) == {}
    assert likeness.ranked("cat", None, None, 5)[1] == 1


def test_a_photo_without_detail_or_summary_is_found(library, likeness, paths, ids, table):
    vectors, key = library.predictor().vectors, library.index.get(paths["cat"]).key
    stored = vectors.read([key])
    vectors.add([(key, Regions(stored.vectors[0], stored.layouts[0]))])
    assert list(likeness.described("cat", None)) == [ids["cat"]]


def test_tagging_summarises_each_new_photo_and_leaves_a_search_none(library, likeness, paths, summarised):
    library.tag(photo(paths["cat"].with_name("more.jpg"), "bricks"))
    assert likeness.ranked(None, paths["cat"], None, None)[1] == 4
    assert summarised == [1]


@pytest.mark.parametrize("damage", ["missing", "cut", "noise", "bit", "shifted"])
def test_a_damaged_table_is_made_again_once(likeness, paths, table, summarised, monkeypatch, damage):
    monkeypatch.setattr(summary_table, "BLOCK", 2)
    before, data = likeness.ranked(None, paths["cat"], None, None), table.read_bytes()
    table.unlink()
    damaged = {
        "cut": data[:-2000],
        "noise": np.random.default_rng(0).bytes(len(data) + 5000),
        "bit": data[:-900] + bytes([data[-900] ^ 64]) + data[-899:],
        "shifted": data[len(data) // 5 :],
    }
    if damage in damaged:
        table.write_bytes(damaged[damage])
    assert likeness.ranked(None, paths["cat"], None, None) == before
    assert summarised
    summarised.clear()
    assert likeness.ranked(None, paths["cat"], None, None) == before
    assert not summarised


def test_a_table_that_cannot_be_written_changes_no_result(likeness, paths, table):
    before = likeness.ranked(None, paths["cat"], None, None)
    table.unlink()
    table.mkdir()
    assert likeness.ranked(None, paths["cat"], None, None) == before


def test_a_forgotten_photo_leaves_no_summary_for_the_next_to_inherit(library, likeness, paths, table):
    stale = table.read_bytes()
    library.forget(paths["cat"].parent)
    assert not any(table.read_bytes())
    bricks = photo(paths["cat"].parent.with_name("others") / "bricks.jpg", "bricks")
    library.tag(bricks)
    table.write_bytes(stale)  # as if it came back from a backup
    assert likeness.described("a brick wall", None).keys() == {library.index.get(bricks).id}
    assert not any(table.read_bytes()[len(stale) // 5 * 2 :])


def test_a_model_without_a_text_encoder_ranks_only_by_example(open_library, tmp_path):
    library = open_library('model = "fcmrm"')
    del library.pool
    with library:
        cats = [photo(tmp_path / f"{variant}.jpg", "cat", variant) for variant in range(2)]
        photo(tmp_path / "rocket.jpg", "rocket")
        library.tag(tmp_path)
        likeness = Likeness(library.index, library.models, lambda: library.pool)
        assert likeness.ranked(None, cats[0], None, 1) == ([library.index.get(cats[1]).id], 2)
        assert not likeness.can_describe()
        with pytest.raises(TaggerError, match='needs model = "default"'):
            likeness.described("cat", None)
        with pytest.raises(TaggerError, match='needs model = "default"'):
            likeness.ranked("cat", None, None, 1)


def test_a_graph_computes_the_same_once_its_weights_are_detached(tmp_path):
    graph = shutil.copy(converted(None) / "head.onnx", tmp_path / "head.onnx")
    inputs = {"tokens": np.eye(9, 768, dtype=np.float32), "weights": np.ones((1, 9), np.float32)}
    before = session(graph).run(None, inputs)
    detach_weights(graph)
    assert graph.stat().st_size < graph.with_suffix(".weights").stat().st_size / 100
    assert np.array_equal(session(graph).run(None, inputs), before)
