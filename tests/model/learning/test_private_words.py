import numpy as np
import pytest

from fuzzytagger.model.verdict import Verdict
from tests.model.learning.scenes import OTHERS, Album, share


@pytest.mark.parametrize(("others", "examples"), [(12, 3), (12, 5), (200, 3), (200, 5)])
def test_a_pets_name_is_learned_from_a_few_photos_and_spares_other_dogs(others, examples):
    album = Album(others)
    album.add(examples, "dog:rex", taught="Rex")
    untagged, strangers = album.add(4, "dog:rex"), album.add(3, "dog:fido")
    model = album.model()
    assert share(model, "Rex", untagged) >= 0.5
    assert share(model, "Rex", album.make(20, "dog:rex")) >= 0.7
    assert share(model, "Rex", strangers) == 0
    assert share(model, "Rex", album.make(20, "dog:lassie")) <= 0.2  # a dog that the library has never seen


def test_a_name_is_learned_in_a_library_of_nothing_but_its_examples():
    album = Album()
    album.add(5, "dog:rex", taught="Rex")
    model = album.model()
    assert share(model, "Rex", album.make(20, "dog:rex")) >= 0.5
    assert share(model, "Rex", album.make(20, "car")) == 0


def test_one_photo_is_too_few():
    album = Album(30)
    album.add(1, "dog:rex", taught="Rex")
    model = album.model()
    assert model.verdicts == {"Rex": Verdict.TOO_FEW}
    assert "Rex" not in model.words


@pytest.mark.parametrize("count", [5, 20, 100])
def test_a_word_on_random_photos_does_not_spread(count):
    album = Album(200)
    for labels in album.labels[:count]:
        labels["taught"] = "to print"
    model = album.model()
    assert model.verdicts["to print"] is Verdict.UNPREDICTABLE
    assert share(model, "to print", album.regions()) == 0


@pytest.mark.parametrize("word", ["imported", "travel"])
def test_a_word_on_most_labelled_photos_does_not_spread(word):
    album = Album(250)
    for number, labels in enumerate(album.labels):
        labels.update(found=word if number % 4 else "other", day=f"2023-01-{number % 28 + 1:02}")
    assert share(album.model(), word, album.make(20, "horse")) == 0


def test_bursts_do_not_make_a_random_word_look_predictable():
    album = Album(100)
    for subject in OTHERS[:5]:
        album.burst(8, subject, taught="to print")
    assert album.model().verdicts["to print"] is Verdict.UNPREDICTABLE


def test_a_word_taught_on_one_burst_reaches_only_its_other_shots():
    album = Album(50)
    shots = album.burst(8, "dog:rex")
    for labels in album.labels[-4:]:
        labels["taught"] = "Rex"
    model = album.model()
    assert share(model, "Rex", shots) == 1
    assert share(model, "Rex", album.make(20, "dog:rex")) == 0


def test_a_name_on_portraits_is_not_learned():
    album = Album(60)
    album.add(5, "portrait:sam", taught="Sam")
    model = album.model()
    assert model.verdicts["Sam"] is Verdict.PERSON
    assert share(model, "Sam", album.regions()) == 0


def test_rejections_part_two_pets_that_look_alike():
    album = Album(100)
    for dog in "dog:rex", "dog:fido":
        album.add(3, dog, taught="Rex")  # the owner's slips
    twins = album.make(20, "dog:fido")
    assert share(album.model(), "Rex", twins) > 0.3
    album.labels[-3:] = [{"rejected": "Rex"}] * 3
    model = album.model()
    assert share(model, "Rex", twins) == 0
    assert share(model, "Rex", album.make(20, "dog:rex")) > 0.5


def test_a_well_labelled_name_reaches_the_unlabelled_photos_that_were_trained_on():
    album = Album(120)
    for number, labels in enumerate(album.labels):
        labels["found"] = OTHERS[number % len(OTHERS)]
    for day in range(20):
        album.add(2, "dog:rex", found="Rex", day=f"2023-06-{day + 1:02}")
    unlabelled = album.add(6, "dog:rex")
    model = album.model()
    seen, unseen = (model.scores(photos)[:, -1] for photos in (unlabelled, album.make(20, "dog:rex")))
    assert share(model, "Rex", unlabelled) == 1
    assert np.median(seen) > np.median(unseen) - 1
    assert share(model, "Rex", album.make(20, "dog:lassie")) <= 0.2
