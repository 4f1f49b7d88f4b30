import pytest

from fuzzytagger import TaggerError
from tests.support import TREE, found, keywords_in, own_paths


def test_a_person_or_a_pet_is_not_found_under_what_we_mean_by_the_name(library, keyworded):
    photos = {
        "rose": keyworded("a.jpg", "People|Family|Rose", subject="astronaut"),
        "biscuit": keyworded("b.jpg", "Biscuit"),
        "tiger": keyworded("c.jpg", "Pets|Tiger"),
        "turkey": keyworded("d.jpg", "Places|Turkey|Istanbul", subject="rocket"),
    }
    assert not found(library, "flower or plant or food or cookie or bird")
    assert all(found(library, word) == {path} for word, path in photos.items())
    lesson = library.retrain()
    assert not any(word.examples for word in lesson.words if word.word.lower() in photos)
    assert lesson.changed == 0


def test_a_word_that_stands_with_its_family_is_ours_whatever_the_photo_shows(library, keyworded):
    dog = keyworded("a.jpg", "Animals|Dog", subject="rocket")
    rose = keyworded("b.jpg", "Plants|Rose", subject="rocket")
    keyworded("c.jpg", "People|Rose", subject="astronaut")
    assert (found(library, "doggy"), found(library, "flower")) == ({dog}, {rose})
    assert next(word.examples for word in library.retrain().words if word.word == "dog") == 1


def test_a_plain_word_that_we_missed_is_ours(library, cat):
    library.add("rose", cat)
    assert found(library, "flower") == {cat}


def test_our_own_spelling_of_a_name_is_not_taken_for_the_person(library, keyworded, cat):
    keyworded("a.jpg", "People|Rose", subject="astronaut")
    with pytest.raises(TaggerError, match=r"“People\|Rose”, “\|rose”"):
        library.add("rose", cat)
    library.add("Rose", cat)
    assert own_paths(cat) == ["People|Rose"]


@pytest.mark.parametrize("name", ["Biscuit", "Cookie"])
def test_a_pet_with_the_name_of_a_food_is_learned_and_makes_no_photo_food(library, cats, name):
    def cats_by_name_and_as_food():
        return found(library, name), found(library, "food") & set(cats)

    lesson = library.teach(f"Pets|{name}", cats[:3])
    assert "now has your meaning" in lesson.rescored.writes.notes[0]
    assert f"Auto tags|Pets|{name}" in keywords_in(cats[4], TREE)
    assert cats_by_name_and_as_food() == (found(library, "Pets"), set()) == (set(cats), set())
    library.stop_teaching(name)
    library.retrain()
    assert (cats_by_name_and_as_food(), library.vocabulary.name(name)) == ((set(cats[:3]), set()), "biscuit")
    library.teach(name)
    assert cats_by_name_and_as_food() == (set(cats), set())


def test_a_learned_word_that_is_renamed_to_a_food_makes_no_photo_food(library, cats):
    library.teach("Chelsea", cats[:3])
    library.rename("Chelsea", "Biscuit")
    assert set(keywords_in(cats[4])) == {"Biscuit", "cat", "animal"}
    library.retrain()
    assert set(keywords_in(cats[4])) == {"Biscuit", "cat", "animal"}


def test_our_word_stays_if_the_owners_cannot_be_learned(library, keyworded):
    keyworded("a.jpg", "People|Rose", subject="astronaut")
    assert not any(word.learned for word in library.teach("Rose").words)
    assert "rose" in library.vocabulary


def test_removing_a_namesakes_path_rejects_no_prediction(library, keyworded, cat):
    person = keyworded("a.jpg", "People|Cat", subject="astronaut")
    library.remove("People|Cat", [person, cat])
    assert (own_paths(person), "cat" in keywords_in(cat), library.photo(cat).rejected) == ([], True, ())
