import numpy as np
import pytest
from PIL import Image, ImageFilter

from fuzzytagger.model.choice import choose
from fuzzytagger.model.day_one import BATCH, DayOne
from fuzzytagger.model.vocabulary import vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import Regions
from fuzzytagger.vision.siglip.features import Siglip
from tests.support import SAMPLES

FEATURES = Siglip()
MODEL = DayOne(Vocabulary.load(), FEATURES)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "cache_folder", lambda: tmp_path)


@pytest.fixture(scope="module")
def photos():
    return {subject: described(SAMPLES[subject]()) for subject in ("cat", "coffee", "astronaut", "rocket")}


def described(pixels):
    return FEATURES.describe(Image.fromarray(np.asarray(pixels, np.uint8)).convert("RGB"))


def keywords(photo, model=MODEL):
    return set(choose(model.degrees(Regions.stack([photo])), model.words, model.vocabulary, [()], [()])[0])


def keywords_of(**memberships):
    """The keywords of a photo whose regions all have these memberships."""
    row = np.zeros(len(MODEL.blobs), np.float32)
    row[[MODEL.blobs.index(name) for name in memberships]] = list(memberships.values())
    regions = Regions(np.ones((1, 7, 1)), np.ones((1, 14, 14), np.uint8))
    degrees = MODEL.degrees_from(np.tile(row, (1, 7, 1)), regions)
    return {word for word, degree in zip(MODEL.words, degrees[0], strict=True) if degree >= 0.5}


@pytest.mark.parametrize(
    ("subject", "wanted"),
    [
        ("cat", {"animal", "cat"}),
        ("coffee", {"drink", "coffee", "cup", "spoon"}),
        ("astronaut", {"people", "astronaut"}),
        ("rocket", {"rocket"}),
    ],
)
def test_a_photo_gets_its_words_and_few_others(photos, subject, wanted):
    found = keywords(photos[subject])
    assert wanted <= found
    assert len(found) <= len(wanted) + 5
    assert not found & ({"animal", "people", "food"} - wanted)


def test_blank_dark_noisy_and_blurred_frames_get_no_word():
    noise = np.random.default_rng(0).random((240, 320, 3))
    blurred = Image.fromarray(SAMPLES["coffee"]()).filter(ImageFilter.GaussianBlur(60))
    for pixels in (noise * 0, noise * 20, noise * 255, blurred):
        assert keywords(described(pixels)) == set()


def test_each_regions_memberships_add_up_to_one(photos):
    regions = Regions.stack([photos["cat"]])
    regions.vectors[0, 6] = 0
    assert MODEL.memberships(regions).sum(2)[0] == pytest.approx([1] * 6 + [0], abs=1e-4)


def test_a_blob_counts_towards_its_ancestors_and_companions():
    assert keywords_of(poodle=0.8) == {"animal", "dog", "poodle"}
    assert keywords_of(skiing=0.8) == {"skiing", "sport", "skis", "snow", "people"}


def test_a_doubtful_breed_falls_back_to_its_parent():
    assert keywords_of(poodle=0.15, beagle=0.15, pug=0.15) == {"animal", "dog"}


def test_crumbs_of_many_species_make_no_animal():
    species = [word for word in MODEL.words if "animal" in MODEL.vocabulary.ancestors(word)]
    assert keywords_of(**dict.fromkeys(species, 1 / len(species))) == set()


def test_a_photo_scores_the_same_alone_and_in_any_batch(photos):
    together = MODEL.degrees(Regions.stack([photos["cat"]] * BATCH + [photos["coffee"]]))
    assert together[-1] == pytest.approx(MODEL.degrees(Regions.stack([photos["coffee"]]))[0], abs=1e-4)
    assert MODEL.degrees(Regions.stack([photos["cat"]])[:0]).shape == (0, len(MODEL.words))


def test_a_word_with_only_a_description_is_given_where_it_fits(photos, tmp_path):
    (tmp_path / "own.txt").write_text("elevenses: a cup of espresso on a red saucer")
    model = DayOne(Vocabulary.load(tmp_path / "own.txt"), FEATURES)
    assert [subject for subject, photo in photos.items() if "elevenses" in keywords(photo, model)] == [
        "coffee"
    ]


def test_a_data_sets_words_are_ranked_in_their_own_order(photos):
    model = DayOne.over(["Rockets", "cat"], FEATURES)
    assert list(model.words) == ["Rockets", "cat"]
    assert model.scores(Regions.stack([photos["cat"], photos["rocket"]])).argmax(1).tolist() == [1, 0]


def test_an_explanation_says_what_counted_or_what_was_seen_instead(photos):
    given, missed = (MODEL.explain(photos["cat"], word) for word in ("animal", "dog"))
    assert len(given) > 1
    assert all(reason.weight > 0 for reason in given)
    assert "cat" in given[1].text
    assert missed[0].weight < 0
    assert any("instead" in reason.text for reason in missed)
    assert MODEL.explain(photos["cat"], "no such word") == []


def test_an_explanation_never_shows_a_guess_about_a_person(photos):
    reasons = MODEL.explain(photos["astronaut"], "people") + MODEL.explain(photos["astronaut"], "dog")
    assert any("“people”" in reason.text for reason in reasons)
    assert {MODEL.describe(MODEL.blobs.index(name)) for name in ("(woman)", "(old man)")} == {"“people”"}
