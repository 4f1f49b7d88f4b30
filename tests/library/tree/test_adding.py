import pytest

from fuzzytagger import TaggerError
from tests.support import found, keywords_in, own_paths, photo, spells, tagger


def test_a_path_goes_into_the_tree_and_its_last_word_into_the_flat_fields(library, cat):
    assert library.add(" Pets | Tigger ", cat).word == "Pets|Tigger"
    assert own_paths(cat) == ["Pets|Tigger"]
    assert ("Tigger" in keywords_in(cat), "Pets" in keywords_in(cat)) == (True, False)
    assert found(library, "Pets|Tigger") == found(library, "pets") == {cat}
    library.revert()
    assert not spells(cat, "Tigger")


@pytest.mark.parametrize(
    ("typed", "placed"),
    [
        ("Cornwall", "Places|UK|Cornwall"),
        ("cornwall", "Places|UK|Cornwall"),
        ("UK", "Places|UK"),
        ("uk|Devon", "Places|UK|Devon"),
        ("|Cornwall", "Cornwall"),
    ],
)
def test_a_word_takes_its_place_and_spelling_in_the_tree(library, keyworded, cat, typed, placed):
    keyworded("other.jpg", "Places|UK|Cornwall")
    library.add(typed, cat)
    assert own_paths(cat) == [placed]


def test_a_word_with_several_places_is_refused_unless_the_photo_has_one(library, keyworded, cat):
    town = keyworded("a.jpg", "Places|Norway|Bergen")
    keyworded("b.jpg", "Events|Regatta|Bergen")
    with pytest.raises(TaggerError, match=r"“Events\|Regatta\|Bergen”, “Places\|Norway\|Bergen”"):
        library.add("Bergen", [town, cat])
    assert not spells(cat, "Bergen")
    library.add("Bergen", town)
    assert own_paths(town) == ["Places|Norway|Bergen"]
    library.add("Regatta|Bergen", town)
    assert own_paths(town) == ["Places|Norway|Bergen", "Events|Regatta|Bergen"]
    assert found(library, "Norway|Bergen") == {town}
    library.remove("Places|Norway|Bergen", town)
    assert (own_paths(town), "Bergen" in keywords_in(town)) == (["Events|Regatta|Bergen"], True)


def test_a_path_moves_the_bare_word_that_the_photo_has(library, cat):
    library.add("Tigger", cat)
    library.add("Pets|Tigger", cat)
    assert own_paths(cat) == ["Pets|Tigger"]
    library.revert()
    assert own_paths(cat) == ["Tigger"]


def test_adding_another_letter_case_respells_the_word_on_the_photos_that_have_it(library, keyworded, cat):
    one, other = keyworded("a.jpg", "Places|alaska"), keyworded("b.jpg", "Places|alaska")
    assert "tagger rename" in library.add("Alaska", one).notes[0]
    assert (own_paths(one), own_paths(other)) == (["Places|Alaska"], ["Places|alaska"])
    assert not spells(one, "alaska")
    library.revert()
    assert not spells(one, "Alaska")
    library.add("ALASKA", cat)
    assert own_paths(cat) == ["Places|alaska"]


def test_a_word_typed_in_haste_respells_nothing(library, keyworded, cat):
    having = keyworded("a.jpg", "Alaska")
    library.add("alaska", [having, cat])
    assert own_paths(having) == own_paths(cat) == ["Alaska"]


def test_a_folder_takes_a_word_as_a_label_and_gives_it_up(library, cats, tmp_path):
    (folder := tmp_path / "photos" / "home").mkdir()
    moved = [path.rename(folder / path.name) for path in cats[:3]]
    hidden = photo(folder / ".thumbnails" / "a.jpg")
    assert library.add("Chelsea", folder).photos == 3
    assert not spells(hidden, "Chelsea")
    assert library.retrain().changed == 0
    assert found(library, "Chelsea") == set(moved)
    untouched = cats[4].read_bytes()
    assert library.remove("Chelsea", tmp_path / "photos").photos == 3
    assert (any(spells(path, "Chelsea") for path in moved), cats[4].read_bytes()) == (False, untouched)


def test_a_folder_that_is_offline_takes_a_word_when_it_is_back(library, cat, tmp_path):
    cat.parent.rename(tmp_path / "away")
    assert not library.add("Pets|Tigger", cat.parent).errors
    (tmp_path / "away").rename(cat.parent)
    library.tag(cat.parent)
    assert own_paths(cat) == ["Pets|Tigger"]


def test_adding_to_hundreds_of_photos_shows_its_progress(cat):
    for number in range(500):
        cat.with_name(f"{number}.jpg").write_bytes(cat.read_bytes())
    lines = tagger("add", "Trips|2019", cat.parent).stderr.splitlines()
    assert lines == ["Adding: 500 photos so far", "Added “Trips|2019” to 501 photos."]


@pytest.mark.parametrize("text", ["|", "Auto tags|cat", "darktable|style", "a|\x01", "|".join("a" * 51)])
def test_a_path_that_no_file_could_hold_is_refused(library, cat, text):
    with pytest.raises(TaggerError, match="can't be a"):
        library.add(text, cat)
