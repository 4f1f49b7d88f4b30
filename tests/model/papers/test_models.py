import io
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image

from fuzzytagger.model.interface import Examples
from fuzzytagger.model.papers.far import Far, FarSettings
from fuzzytagger.model.papers.relevance import Cmrm, Fcmrm, RelevanceSettings
from fuzzytagger.model.papers.thresholds import thresholds
from fuzzytagger.vision.descriptors import Descriptors
from fuzzytagger.vision.moments import ColourMoments
from fuzzytagger.vision.regions import Regions
from fuzzytagger.vision.siglip.features import Siglip
from tests.support import SAMPLES

SUBJECTS = ("cat", "coffee", "rocket", "grass")
MODELS = pytest.mark.parametrize("kind", [Cmrm, Fcmrm, Far])


@cache
def shots(features, subject):
    """Twelve different crops of a sample photo."""
    image, random = Image.fromarray(SAMPLES[subject]()).convert("RGB"), np.random.default_rng(0)
    boxes = np.hstack([random.uniform(0, 0.15, (12, 2)), random.uniform(0.85, 1, (12, 2))]) * (image.size * 2)
    return [features().describe(image.crop(tuple(box))) for box in boxes]


def examples(model, subjects=SUBJECTS, unlabelled=(), count=9):
    photos = [(s, shot) for s in (*subjects, *unlabelled) for shot in shots(type(model.features), s)[:count]]
    positive = [frozenset({subject} - set(unlabelled)) for subject, _ in photos]
    keys = [f"{subject} {number}" for number, (subject, _) in enumerate(photos)]
    return Examples(Regions.stack([shot for _, shot in photos]), positive, keys=keys)


def unseen(model, subject):
    return Regions.stack(shots(type(model.features), subject)[9:])


def given(model, subject):
    return [
        {model.words[w] for w in np.flatnonzero(row >= 0.5)} for row in model.degrees(unseen(model, subject))
    ]


@cache
def trained(kind):
    model = kind()
    model.fit(examples(model))
    return model


@MODELS
def test_a_few_dozen_photos_teach_each_subject_its_own_word(kind):
    for subject in SUBJECTS:
        assert given(trained(kind), subject) == [{subject}] * 3


@pytest.mark.parametrize("model", [Fcmrm(Descriptors()), Far(ColourMoments())])
def test_each_model_works_on_the_other_papers_features(model):
    model.fit(examples(model))
    assert given(model, "rocket") == [{"rocket"}] * 3


@pytest.mark.parametrize("kind", [Fcmrm, Far])
def test_each_model_works_on_siglip(kind):
    model = kind(Siglip())
    model.fit(examples(model, ("cat", "rocket")))
    assert given(model, "cat") == [{"cat"}] * 3
    assert model.explain(unseen(model, "cat")[0], "cat")[0].weight > 0


@MODELS
def test_an_owners_only_word_stays_off_the_unlabelled_subjects(kind):
    model = kind()
    model.fit(examples(model, ["cat"], unlabelled=SUBJECTS[1:]))
    assert given(model, "cat") == [{"cat"}] * 3
    assert given(model, "coffee") == given(model, "grass") == [set()] * 3


@MODELS
def test_a_word_that_the_pixels_cannot_predict_is_never_given(kind):
    model = kind()
    known = examples(model)
    model.fit(
        replace(known, positive=[p | {"print"} if n % 3 == 0 else p for n, p in enumerate(known.positive)])
    )
    assert not model.degrees(known.regions)[:, model.words.index("print")].any()
    assert "held-out" in model.explain(known.regions[0], "print")[0].text


def test_a_word_of_one_day_spreads_only_if_the_owner_taught_it():
    model = Fcmrm()
    known = replace(examples(model), days=["2023-06-14"] * 9 + [f"2023-07-{n:02}" for n in range(1, 28)])
    model.fit(known)
    assert (given(model, "cat"), given(model, "rocket")) == ([set()] * 3, [{"rocket"}] * 3)
    model.fit(replace(known, taught=known.positive))
    assert given(model, "cat") == [{"cat"}] * 3


def test_unlabelled_look_alikes_count_for_little_unless_rejected_or_many():
    scores = np.repeat([0.8, 0.2], [15, 85])[:, None]
    known = Examples(None, [frozenset({"cat"} if n < 5 else ()) for n in range(100)])
    rejected = [frozenset({"cat"} if 5 <= n < 15 else ()) for n in range(100)]
    assert thresholds(scores, known, ["cat"]) == pytest.approx([0.5])
    assert thresholds(scores, replace(known, negative=rejected), ["cat"]) == [np.inf]
    assert thresholds(scores, replace(known, library_size=10_000), ["cat"]) == [np.inf]


def test_no_photo_gets_more_than_five_words():
    model = Fcmrm()
    known = examples(model)
    model.fit(replace(known, positive=[frozenset(f"{min(p)} {n}" for n in range(7)) for p in known.positive]))
    assert [len(words) for words in given(model, "cat")] == [5] * 3


@MODELS
def test_the_state_needs_no_pickle_and_the_same_examples_give_the_same_one(kind):
    model, again, archive = trained(kind), kind(), io.BytesIO()
    again.fit(examples(again))
    np.testing.assert_equal(again.state(), model.state())
    np.savez(archive, allow_pickle=False, **model.state())
    restored = kind()
    restored.restore(dict(np.load(io.BytesIO(archive.getvalue()))))
    np.testing.assert_array_equal(restored.degrees(unseen(model, "cat")), model.degrees(unseen(model, "cat")))


@MODELS
@pytest.mark.parametrize("labelled", [0, 1, 2])
def test_too_few_examples_give_no_word(kind, labelled):
    model = kind()
    model.fit(examples(model, SUBJECTS[:labelled], unlabelled=[] if labelled else ["cat"], count=1))
    assert given(model, "cat") == [set()] * 3
    assert model.explain(unseen(model, "cat")[0], "zebra") == []


@pytest.mark.parametrize(("m", "agree"), [(1.3, False), (1.000001, True)])
def test_cmrm_and_fcmrm_share_their_centroids_and_agree_when_memberships_are_crisp(m, agree):
    crisp, fuzzy = (kind(settings=RelevanceSettings(m=m, temper=0.1)) for kind in (Cmrm, Fcmrm))
    crisp.fit(examples(crisp))
    fuzzy.fit(examples(fuzzy))
    photos = unseen(crisp, "astronaut")
    np.testing.assert_array_equal(crisp.state()["centroids"], fuzzy.state()["centroids"])
    assert np.allclose(fuzzy.scores(photos), crisp.scores(photos), rtol=1e-3) == agree


def test_the_querys_memberships_can_be_switched_off():
    model, photos = Fcmrm(settings=RelevanceSettings(fuzzy_query=False)), unseen(Fcmrm(), "astronaut")
    model.restore(trained(Fcmrm).state())
    assert not np.allclose(model.scores(photos), trained(Fcmrm).scores(photos), rtol=0.01)


def test_a_collapse_is_named_and_a_smaller_m_is_used(caplog):
    model = Fcmrm(settings=RelevanceSettings(m=2))
    noise = Regions(np.random.default_rng(0).normal(size=(36, 25, 15)), np.zeros((36, 12, 12), np.uint8))
    model.fit(replace(examples(model), regions=noise))
    assert "collapsed" in caplog.text
    assert model.state()["m"] < 2


def test_fcmrm_names_the_owners_photos_and_the_regions_blobs():
    model = trained(Fcmrm)
    first, *others = model.explain(unseen(model, "cat")[0], "cat")
    assert {key.split()[0] for key in first.photos} == {"cat"}
    assert {(reason.kind, reason.region > 0) for reason in others} == {("blob", True)}
    assert model.explain(unseen(model, "cat")[0], "rocket")[0].weight < 0.01


def test_fars_reasons_are_its_rules_and_add_up_to_the_score():
    model = Far(settings=FarSettings(longest=2, limit=1))
    model.fit(examples(model))
    photos = unseen(model, "rocket")
    reasons = model.explain(photos[0], "rocket")
    rules = {rule.split(" (")[0] for rule in model.rules_in_words() if "then rocket" in rule}
    assert {reason.text.split(" (")[0] for reason in reasons} <= rules
    assert sum(r.weight for r in reasons) == pytest.approx(
        model.scores(photos)[0, model.words.index("rocket")], 1e-4
    )


def test_far_gives_three_to_five_of_the_words_whose_rules_fire():
    model = Far(settings=FarSettings(longest=1))
    known = examples(model)
    more = {"cat": {f"pet {n}" for n in range(6)}, "rocket": {"sky", "tower"}}
    model.fit(replace(known, positive=[p | more.get(min(p), set()) for p in known.positive]))
    assert [model.annotate(unseen(model, s)).sum(axis=1).tolist() for s in ("cat", "rocket")] == [
        [5] * 3,
        [3] * 3,
    ]
    model.settings = FarSettings(support=1, per_keyword=False)
    model.fit(known)
    assert not model.annotate(unseen(model, "cat")).any()
