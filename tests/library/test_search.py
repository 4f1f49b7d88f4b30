import pytest

from fuzzytagger.index.entry import Entry
from fuzzytagger.library.search import album
from tests.support import photo, words

PHOTOS = {
    "Holidays/dog.jpg": ([], {"dog": 0.9, "animal": 0.9, "beach": 0.6}, "2023-06-14"),
    "Holidays/Rome/cat.jpg": ([], {"cat": 0.7, "animal": 0.7, "people": 0.8}, "2019-12-31"),
    "My home/poodle.jpg": ([["Poodles"], ["Café"], ["Smith, Anna"]], {}, "2021-01-01"),
    "My home/bear.jpg": ([["rock and roll"], ["glasses"]], {"polar bear": 0.8}, "2022-01-01"),
    "My home/blank.jpg": ([], {}, "2023-07-01"),
}


@pytest.fixture
def find(library):
    with library.index.writing():
        for path, (owner, predicted, day) in PHOTOS.items():
            taken = f"{day}T23:59:59"
            library.index.put(
                Entry(f"/{path}", fingerprint=path, keywords=words(owner, predicted), taken=taken)
            )
    return lambda query: [found.path.stem for found in library.search(query)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("dog beach", ["dog"]),
        ("DOGS, Beaches", ["dog"]),
        ("dog or cat", ["poodle", "dog", "cat"]),
        ("animal", ["poodle", "dog", "bear", "cat"]),
        ("animal not people", ["poodle", "dog", "bear"]),
        ("not (animal or beach)", ["blank"]),
        ("person", ["cat"]),
        ('"polar bear"', ["bear"]),
        ("polar bear", ["bear"]),
        ("cafe", ["poodle"]),
        ("glasses", ["bear"]),
        ("glass", []),
        ("rock and roll", ["bear"]),
        (["Smith, Anna"], ["poodle"]),
        (["(dog or cat)", "in:holidays"], ["dog", "cat"]),
        (["in:My home", "dog"], ["poodle"]),
        ("in:Holidays/Rome", ["cat"]),
        ("in:/Holidays", ["dog", "cat"]),
        ("in:Holi", []),
        ("date:2023-06", ["dog"]),
        ("date:2023/6/14", ["dog"]),
        ("date:2019..2021", ["poodle", "cat"]),
        ("date:2023..", ["blank", "dog"]),
        ("is:untagged", ["blank"]),
        ('"\'); DROP TABLE photos; --" or % or _', []),
    ],
)
def test_a_query_finds_its_photos_the_owners_first(find, query, expected):
    assert find(query) == expected


def test_an_unknown_word_gets_a_suggestion(library, find):
    assert library.search("baech or zebra").hints == ["Did you mean “beach” for “baech”?"]


def test_thousands_of_matches_all_come(library):
    with library.index.writing():
        for number in range(3000):
            library.index.put(
                Entry(
                    f"/{number}.jpg", fingerprint="f", keywords=words(predicted={"dog": 0.5 + number / 8000})
                )
            )
    assert list(library.search("dog").paths()) == [f"/{number}.jpg" for number in reversed(range(3000))]


def test_keywords_are_counted_in_the_owners_language(find, open_library):
    counts = open_library('language = "de"').keywords()
    assert counts[0] == ("Tier", 2)
    assert ("Smith, Anna", 1) in counts


def test_photos_are_found_by_description_and_by_example(library, cat, tmp_path):
    coffee, rocket = (photo(cat.with_name(f"{name}.jpg"), name) for name in ("coffee", "rocket"))
    library.tag(cat.parent)
    assert library.search(like="eine Tasse Kaffee")[0].path == coffee
    assert library.search(like="a launch pad at night", limit=1)[0].path == rocket
    assert not library.search("not coffee", like="a cup of coffee")
    best = library.search("not coffee", like="a cup of coffee", limit=5)
    assert {found.path for found in best} == {cat, rocket}
    assert library.search(similar=photo(tmp_path / "untagged.jpg", variant=120))[0].path == cat
    assert cat not in [found.path for found in library.search(similar=cat)]


def test_an_album_replaces_nothing_and_can_be_made_again(tmp_path):
    photos = [str(photo(tmp_path / folder / "a.jpg")) for folder in ("x", "y")]
    own = photo(tmp_path / "album" / "a.jpg", "coffee")
    for _ in range(2):
        album.link(photos, own.parent)
    assert sorted(str(path.resolve()) for path in own.parent.iterdir()) == [str(own), *photos]
