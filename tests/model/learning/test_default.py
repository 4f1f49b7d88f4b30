import numpy as np
import pytest

from fuzzytagger import TaggerError
from fuzzytagger.model.learning import ridge, sample
from fuzzytagger.model.learning.likeness import Prototypes
from fuzzytagger.model.learning.sample import Sample
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import Regions, unit
from tests.model.learning.scenes import Album, share, untrained


@pytest.fixture(scope="module")
def album():
    album = Album(40)
    album.add(4, "dog:rex", taught="Rex")
    album.burst(3, "dog:rex", taught="Rex")
    album.add(3, "cat?lynx", rejected="cat")
    return album


def test_the_same_examples_give_the_same_state(album):
    first, second = album.model().state(), album.model().state()
    assert first.keys() == second.keys()
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_a_restored_model_agrees_whatever_the_batch_and_an_empty_state_is_day_one(album):
    model, copy, photos = album.model(), untrained(), album.regions()
    copy.restore(model.state())
    assert copy.verdicts == model.verdicts
    assert np.allclose(copy.degrees(photos[-9:-8]), model.degrees(photos)[-9:-8], atol=1e-4)
    copy.restore({})
    assert np.array_equal(copy.degrees(photos), untrained().degrees(photos))


def test_a_state_of_another_format_is_refused(album):
    with pytest.raises(TaggerError, match="tagger retrain"):
        untrained().restore(album.model().state() | {"format": np.array(99)})


def test_what_was_learned_outlasts_a_change_of_vocabulary(album, home):
    (home / "vocabulary.txt").write_text("allotment: garden\ndog = Hund\n")
    model = untrained(Vocabulary.load(home / "vocabulary.txt"))
    model.restore(album.model().state())
    assert share(model, "Rex", album.make(20, "dog:rex")) > 0.5
    assert share(model, "Rex", album.make(20, "car")) == 0


@pytest.mark.parametrize("shots", [1, 2, 70])
def test_a_library_of_one_shot_and_blank_frames_trains(shots):
    album = Album()
    photo = album.make(1, "dog")
    blank = Regions(photo.vectors * 0, photo.layout)
    for regions in [photo] * shots + [blank] * 3:
        album.keep(regions, taught="Rex", found="dog", rejected="cat")
    model = album.model()
    assert np.isfinite(model.scores(album.regions())).all()
    assert not model.degrees(blank).any()


def test_held_out_terms_are_those_of_a_training_without_the_burst(album):
    whole = Sample.of(album.examples(), ["Rex"], (), ())
    points, (burst,) = unit(whole.regions.vectors[:, 0]), whole.shared
    rest = np.setdiff1d(np.arange(len(whole)), burst)
    without = Album()
    for row in rest:
        without.keep(whole.regions[row : row + 1], **album.labels[row])
    part = Sample.of(without.examples(), ["Rex"], (), ())

    expected = Prototypes.of_photos(part, points[rest])[0].term(points[burst, None])
    assert np.allclose(Prototypes.of_photos(whole, points)[1][burst], expected, atol=1e-5)
    likeness = points[burst] @ points[rest].T
    expected = ridge.Ridge.fit(part, points[rest] @ points[rest].T)[0].term(likeness, likeness > 1)
    assert np.allclose(ridge.Ridge.fit(whole, points @ points.T)[1][burst], expected, atol=0.01)


def test_a_library_too_large_to_train_on_keeps_every_example_of_its_rare_words(monkeypatch):
    monkeypatch.setattr(sample, "MOST_LABELLED", 20)
    album = Album()
    album.add(50, "car", found="car")
    album.add(5, "dog:rex", taught="Rex")
    assert Sample.of(album.examples(), ["Rex", "car"], (), ()).positive.sum(axis=0).tolist() == [5, 15]


def test_reasons_name_the_examples_and_say_what_was_missing(album):
    model = album.model()
    given, missed = (model.explain(album.make(1, dog)[0], "Rex") for dog in ("dog:rex", "dog:fido"))
    assert given[0].kind == "examples"
    assert given[0].weight > 0
    assert {*given[0].photos} <= {f"photo {number}" for number in range(40, 47)}
    (text,) = (reason.text for reason in missed if reason.text.endswith("is needed"))
    has, needs = (float(number.strip(",")) for number in text.split() if number[0].isdigit())
    assert has < needs
