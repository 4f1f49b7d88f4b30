from dataclasses import replace

import numpy as np
import pytest

from fuzzytagger.model.learning.blend import FAR, FCMRM
from fuzzytagger.model.verdict import Verdict
from tests.model.learning.scenes import OTHERS, Album, share, untrained


def kinds(model, photo, word):
    return [reason.kind for reason in model.explain(photo, word)]


def test_a_word_stays_although_the_owner_never_types_it():
    album = Album(120)
    for labels in album.labels:
        labels["found"] = "imported"
    album.add(3, "dog", found="dog")
    dogs = album.add(40, "dog", found="imported")
    model, photos = album.model(), album.regions()
    assert share(model, "dog", dogs) == 1
    first = untrained().degrees(photos)
    assert (model.degrees(photos)[:, : first.shape[1]] >= first - 1e-4).all()


@pytest.mark.parametrize("others", [30, 200])
def test_a_rejected_word_falls_on_similar_photos_with_the_parent_that_it_brought(others):
    album = Album(others)
    album.add(3, "dog?wolf", rejected="dog")
    wolves, dogs = album.add(6, "dog?wolf"), album.add(6, "dog")
    assert min(share(untrained(), word, wolves) for word in ("dog", "animal")) > 0.5
    model = album.model()
    assert max(share(model, word, wolves) for word in ("dog", "animal")) <= 1 / 3
    assert share(model, "dog", dogs) == 1
    veto = model.explain(wolves[0], "dog")[0]
    assert (veto.kind, veto.weight < 0) == ("rejections", True)
    assert set(veto.photos) == {f"photo {others + number}" for number in range(3)}


def test_a_rejected_parent_is_not_brought_back_by_its_kinds():
    album = Album(30)
    album.add(3, "dog?toy", rejected="animal")
    assert share(album.model(), "dog", album.make(10, "dog?toy")) == 0


def test_rejections_leave_unrelated_photos_exactly_as_they_were():
    album = Album(60)
    album.add(40, "dog?wolf", rejected="dog")
    photos = album.make(10, "horse")
    assert np.allclose(album.model().degrees(photos), untrained().degrees(photos), atol=1e-6)


def test_a_word_is_taught_where_day_one_misses_it():
    album = Album(60)
    album.add(5, "sheep?komondor", taught="dog")
    photos = album.make(20, "sheep?komondor")
    assert share(untrained(), "dog", photos) == 0
    assert share(album.model(), "dog", photos) > 0.6


def test_what_does_worse_on_held_out_examples_is_not_used():
    album = Album(60)
    album.add(6, "sheep?komondor", taught="dog")
    album.add(40, "sheep?komondor", rejected="dog")
    assert share(album.model(), "dog", album.make(20, "sheep?komondor")) == 0


def test_a_veto_that_would_cost_more_confirmed_photos_than_it_mends_is_not_used():
    album = Album(30)
    for number in range(6):  # each rejected photo is close to confirmed ones only
        album.add(1, f"dog:{number}", noise=0.3, taught="dog")
        album.add(1, f"dog:{number}", noise=0.3, rejected="dog")
    model = album.model()
    assert model.verdicts["dog"] is not Verdict.WITHHELD
    assert share(model, "dog", album.make(10, "dog:1", noise=0.3)) == 1


@pytest.fixture(scope="module")
def picnics():
    """An owner who labels everything, and says `picnic` of any cake beside a bicycle."""
    album = Album()
    for number in range(150):
        first, second = OTHERS[number % 11], OTHERS[number % 7]
        album.add(1, f"{first}?{number}", f"{second}?{-number}", found=first)
    for number in range(15):
        album.add(1, f"cake?p{number}", f"bicycle?p{number}", found="picnic")
    photos = [album.make(1, f"cake?q{number}", f"bicycle?q{number}") for number in range(40)]
    return (
        album.model(),
        [photo[0] for photo in photos],
        type(photos[0]).stack([photo[0] for photo in photos]),
    )


def given_without(term, model, photos, word):
    opinion = model.tutored.opinion(photos)
    column = model.tutored.learned.words.tolist().index(word)
    opinion.terms[term] = 0
    return model.tutored.learned.blend.degrees(opinion.terms)[:, column] >= 0.5


def test_a_rule_adds_a_word(picnics):
    model, each, photos = picnics
    given = model.degrees(photos)[:, model.words.index("picnic")] >= model.needed
    by_rule = np.flatnonzero(given & ~given_without(FAR, model, photos, "picnic"))
    assert len(by_rule)
    (rule,) = (reason for reason in model.explain(each[by_rule[0]], "picnic") if reason.kind == "rule")
    assert "then “picnic”" in rule.text
    assert "“cake”" in rule.text or "“bicycle”" in rule.text


def test_fcmrm_adds_a_word(picnics):
    model, each, photos = picnics
    given = model.degrees(photos)[:, model.words.index("picnic")] >= model.needed
    by_blobs = np.flatnonzero(given & ~given_without(FCMRM, model, photos, "picnic"))
    assert any("blob" in kinds(model, each[photo], "picnic") for photo in by_blobs)


def test_a_rule_vetoes_a_word():
    """The new photo is far more clearly a dog than the rejected ones: only its context tells."""
    album = Album(60)
    for number in range(10):
        album.add(1, f"dog?a{number}", f"statue:a{number}", rejected="dog")
        album.add(1, f"dog?b{number}", f"grass?b{number}", taught="dog")
    statue, lawn = (album.make(1, "dog", "dog", f"{scene}:new") for scene in ("statue", "grass"))
    model = album.model()
    assert (share(model, "dog", statue), share(model, "dog", lawn)) == (0, 1)
    assert "“statue”, then not “dog”" in model.explain(statue[0], "dog")[0].text

    learned = model.tutored.learned
    silent = replace(learned.vetoing, strengths=learned.vetoing.strengths * 0)
    model.tutored.learned = replace(learned, vetoing=silent)
    assert share(model, "dog", statue) == 1
