from dataclasses import replace

import numpy as np
import pytest

from fuzzytagger import TaggerError
from fuzzytagger.model.learning import sample
from fuzzytagger.model.learning.sample import Sample
from fuzzytagger.model.learning.space import Space
from fuzzytagger.model.learning.terms import TERMS
from fuzzytagger.model.odds import logit
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import Regions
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


@pytest.mark.parametrize("name", TERMS)
def test_a_held_out_term_is_that_of_a_training_that_did_not_know_of_the_burst(album, name):
    examples, burst = album.examples(), np.arange(44, 47)
    examples = replace(examples, positive=[words | {"any"} for words in examples.positive])
    space = Space.fit(examples.regions.vectors[:, 0])
    look = space.look(space.photos, *untrained().day_one.look(examples.regions))
    whole = Sample.of(examples, ["Rex"])
    outside = ~np.isin(np.arange(len(whole.rows)), burst)
    without = replace(whole, positive=whole.positive & outside[:, None], labelled=outside)
    expected = TERMS[name].fit(without, look)[0].values(look)[burst]
    term, held_out = TERMS[name].fit(whole, look)
    assert np.allclose(held_out[burst], expected, atol=0.02)
    assert expected.min() > 0.05
    assert term.values(look).shape == held_out.shape


def test_a_library_too_large_to_train_on_keeps_every_example_of_its_rare_words(monkeypatch):
    monkeypatch.setattr(sample, "MAX_LABELLED", 20)
    album = Album()
    album.add(50, "car", found="car")
    album.add(5, "dog:rex", taught="Rex")
    assert Sample.of(album.examples(), ["Rex", "car"]).positive.sum(axis=0).tolist() == [5, 15]


def test_reasons_name_the_examples_and_only_the_terms_that_decided(album):
    model, rex = album.model(), album.make(20, "dog:rex")
    evidence, word = model.trained.evidence(rex), model.trained.learned.words.tolist().index("Rex")
    leads = evidence.terms[:, word].sum(axis=1) + model.trained.learned.offsets[word] - logit(model.needed)
    assert (leads > 0).sum() > 10
    for row in np.flatnonzero(leads > 0):
        first, *others = model.explain(rex[row], "Rex")
        assert first.weight > 0
        assert {f"photo {number}" for number in range(40, 47)} >= {*first.photos} != set()
        assert len(others) == (np.sort(evidence.terms[row, word])[:-1] > leads[row]).sum()
    (missed,) = model.explain(album.make(1, "dog:fido")[0], "Rex")
    assert (missed.weight < 0, "not enough like" in missed.text) == (True, True)


def test_examples_get_no_credit_for_a_word_that_day_one_gives_anyway():
    album = Album(30)
    album.add(5, "dog", taught="dog")
    assert [reason.kind for reason in album.model().explain(album.make(1, "dog")[0], "dog")] == ["blob"]
