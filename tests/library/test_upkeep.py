import shutil
import sqlite3
from contextlib import closing

import pytest

from fuzzytagger import TaggerError
from tests.support import photo, words_by


def test_a_lost_index_is_rebuilt_from_the_files_with_its_corrections(library, open_library, cat, home):
    coffee = photo(cat.with_name("coffee.jpg"), "coffee")
    library.add("Tigger", cat)
    library.add("cat", cat)
    library.remove("coffee", coffee)
    before = [(library.photo(path).keywords, path.read_bytes()) for path in (cat, coffee)]
    shutil.rmtree(home / "index")
    rebuilt = open_library()
    assert rebuilt.reindex().photos == 2
    assert [(rebuilt.photo(path).keywords, path.read_bytes()) for path in (cat, coffee)] == before
    assert rebuilt.photo(coffee).rejected == ("coffee",)
    assert set(rebuilt.photo(cat).taught) == {"Tigger", "cat"}


def test_a_library_that_lost_everything_still_knows_its_own_photos(open_library, cat, home):
    shutil.rmtree(home)
    rebuilt = open_library()
    with pytest.raises(TaggerError, match="Name yours"):
        rebuilt.reindex()
    rebuilt.reindex(cat.parent)
    assert "cat" in words_by("predicted", rebuilt.photo(cat))
    assert rebuilt.tag(cat.parent).written == 0


def test_reindexing_keeps_what_only_the_index_holds_and_mends_damaged_vectors(open_library, tmp_path, home):
    library, path = open_library('write = "none"'), photo(tmp_path / "a.jpg")
    library.add("Tigger", path)
    library.predictor().vectors.close()
    (vectors,) = (home / "index").glob("vectors-*.sqlite")
    vectors.write_bytes(b"damaged" * 1000)
    assert open_library().reindex(tmp_path).photos == 1
    assert open_library().search("tigger cat", similar=photo(tmp_path / "b.jpg", variant=1))
    assert [kept.read_bytes()[:7] for kept in (home / "index" / "damaged").iterdir()] == [b"damaged"]


def test_forgetting_drops_entries_and_vectors_and_touches_no_file(library, cat, tmp_path):
    kept = photo(tmp_path / "photos 2" / "coffee.jpg", "coffee")
    library.tag(kept.parent)
    key, before = library.entry(cat).key, cat.read_bytes()
    assert library.forget(cat.parent) == 1
    assert [found.path for found in library.search("")] == [kept]
    assert key not in library.predictor().vectors
    assert list(library.folders()) == [kept.parent]
    assert cat.read_bytes() == before


def damage_vectors(home, statement):
    (path,) = (home / "index").glob("vectors-*.sqlite")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE regions SET vectors_and_layout = randomblob(length(vectors_and_layout))",
        "UPDATE wholes SET vector = zeroblob(length(vector))",
        "UPDATE wholes SET vector = substr(vector, 2)",
        "DELETE FROM regions",
    ],
)
@pytest.mark.parametrize("use", ["rescore", "tag", "retrain"])
def test_damaged_vectors_are_noticed_and_computed_again(library, cat, home, caplog, damage, use):
    library.add("Tigger", cat)
    before = library.photo(cat).keywords
    damage_vectors(home, damage)
    (home / "vocabulary.txt").write_text("!zebra\n")
    library.tag(cat) if use == "tag" else getattr(library, use)()
    assert library.photo(cat).keywords == before
    assert "is damaged" in caplog.text
    assert library.explain(cat, "cat").words[0].degree > 0.5
