import numpy as np
import pytest

from fuzzytagger.model.learning.default import PARTS
from fuzzytagger.model.verdict import Verdict
from tests.model.learning.scenes import OTHERS, Album, share, untrained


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


@pytest.mark.parametrize("others", [15, 200])
def test_a_recurring_mistake_goes_from_similar_photos_which_keep_its_parent(others):
    album = Album(others)
    album.add(5, "dog?wolf", rejected="dog")
    wolves, dogs = album.add(6, "dog?wolf"), album.add(20, "dog")
    assert min(share(untrained(), word, wolves) for word in ("dog", "animal")) > 0.5
    model = album.model()
    assert share(model, "dog", wolves) <= 1 / 3
    assert share(model, "animal", wolves) == share(untrained(), "animal", wolves)
    assert share(model, "dog", dogs) == 1
    before, after = (each.degrees(wolves)[:, model.words.index("dog")] for each in (untrained(), model))
    veto = model.explain(wolves[int(((before >= model.needed) & (after < model.needed)).argmax())], "dog")[0]
    assert (veto.kind, veto.weight < 0) == ("rejections", True)
    assert set() < set(veto.photos) < {f"photo {others + number}" for number in range(5)}


@pytest.mark.parametrize("shots", [1, 4])
def test_one_rejection_reaches_only_its_burst(shots):
    album = Album(30)
    others, burst = album.add(30, "dog:rex"), album.burst(8, "dog:rex")
    for labels in album.labels[-shots:]:
        labels["rejected"] = "dog"
    model = album.model()
    assert share(model, "dog", burst) == 0
    assert np.allclose(model.degrees(others), untrained().degrees(others), atol=1e-4)
    assert model.verdicts["dog"] is Verdict.WITHHELD_FROM_LOOK_ALIKES


def test_a_few_scattered_rejections_do_not_take_a_word_from_the_rest():
    album = Album(30)
    dogs = [album.add(1, f"dog:{number}") for number in range(60)]
    for labels in album.labels[-5:]:
        labels["rejected"] = "dog"
    model = album.model()
    assert all(share(model, "dog", dog) == share(untrained(), "dog", dog) for dog in dogs[:-5])


def test_a_word_that_is_rejected_on_all_its_photos_goes_to_no_new_one():
    album = Album(30)
    for number in range(20):
        album.add(1, f"dog:{number}", rejected="dog")
    model = album.model()
    assert (model.verdicts["dog"], share(model, "dog", album.make(20, "dog:new"))) == (
        Verdict.MOSTLY_WRONG,
        0,
    )


def test_a_rejected_parent_is_not_brought_back_by_its_kinds():
    album = Album(30)
    album.add(3, "dog?toy", rejected="animal")
    assert share(album.model(), "dog", album.make(10, "dog?toy")) == 0


def test_rejections_leave_other_words_exactly_as_they_were():
    album = Album(60)
    album.add(40, "dog?wolf", rejected="dog")
    album.add(20, "dog")
    photos = album.make(10, "horse")
    model = album.model()
    others = [word for word, name in enumerate(model.words) if "dog" not in model.vocabulary.lineage(name)]
    assert np.allclose(model.degrees(photos)[:, others], untrained().degrees(photos)[:, others], atol=1e-6)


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


def test_a_rule_takes_a_word_and_gets_the_credit_only_where_likeness_would_not():
    """The dogs, the statues and what stands beside them are all different."""
    album = Album(60)
    for number in range(48):
        scene = [f"dog:{number}", f"{OTHERS[number % 11]}:{number}"]
        is_wrong = number < 6
        album.add(
            1,
            *scene,
            f"{'statue' if is_wrong else 'dog'}:{number}",
            **{"rejected": "dog"} if is_wrong else {},
        )
    statues, dogs = album.make(10, "dog:new", "statue:new"), album.make(10, "dog:new")
    by_rule, both = album.model([part for part in PARTS if part != "mistakes"]), album.model()
    row = int(untrained().degrees(statues)[:, both.words.index("dog")].argmax())
    for model in by_rule, both:
        assert (share(model, "dog", statues), share(model, "dog", dogs)) == (0, 1)
    assert by_rule.explain(statues[row], "dog")[0].text.endswith("not “dog” where there is “statue”")
    assert both.explain(statues[row], "dog")[0].kind == "rejections"
