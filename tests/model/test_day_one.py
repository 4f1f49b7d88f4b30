import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter

from calibration import made_up
from fuzzytagger.model.blobs import Support
from fuzzytagger.model.choice import Threshold, choose
from fuzzytagger.model.day_one import BATCH, NEEDED, DayOne
from fuzzytagger.model.outline import outline
from fuzzytagger.model.seen import seen
from fuzzytagger.model.vocabulary import curves, vectors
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
    confidences = model.confidences(Regions.stack([photo]))
    return set(choose(confidences, model.words, model.vocabulary, Threshold.at(NEEDED), [()], [()])[0])


def scores_of(**memberships):
    """The words that score well in a photo whose spots all have these memberships."""
    row = np.zeros((1, len(MODEL.blob_names)), np.float32)
    row[0, [MODEL.blob_names.index(name) for name in memberships]] = list(memberships.values())
    blank = Regions(np.zeros((1, 7, 768)), np.ones((1, 14, 14), np.uint8))
    scores = MODEL.evidence(Support(row, row, row), blank)[curves.EVIDENCE.index("score"), 0]
    return {word for word, score in zip(MODEL.words, scores, strict=True) if score > 0}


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
    assert len(found) <= len(wanted) + 7
    assert not found & ({"animal", "people", "food"} - wanted)


def test_blank_dark_noisy_and_blurred_frames_get_no_word():
    noise = np.random.default_rng(0).random((240, 320, 3))
    blurred = Image.fromarray(SAMPLES["coffee"]()).filter(ImageFilter.GaussianBlur(60))
    for pixels in (noise * 0, noise * 20, noise * 255, blurred):
        assert keywords(described(pixels)) == set()


def test_each_regions_memberships_add_up_to_one(photos):
    vectors = photos["cat"].vectors.copy()
    vectors[6] = 0
    assert MODEL.blobs.memberships(vectors).sum(1) == pytest.approx([1] * 6 + [0], abs=1e-4)


def test_a_blob_counts_towards_its_ancestors_and_companions_and_theirs():
    assert scores_of(poodle=0.8) == {"animal", "dog", "poodle"}
    assert scores_of(skiing=0.8) == {"skiing", "sport", "skis", "snow", "people", "winter", "outdoors"}


@pytest.mark.parametrize(
    ("kind", "obvious"),
    [("lake", "water"), ("wave", "water"), ("oak", "plant"), ("village", "building"), ("fog", "weather")],
)
def test_the_obvious_follows_from_its_kinds(kind, obvious):
    assert obvious in scores_of(**{kind: 0.5})


def test_crumbs_of_many_species_make_no_animal():
    species = [word for word in MODEL.words if "animal" in MODEL.vocabulary.ancestors(word)]
    assert scores_of(**dict.fromkeys(species, 0.4 / len(species))) == set()


def test_a_photo_scores_the_same_alone_and_in_any_batch(photos):
    coarse = replace(photos["cat"], detail=None)
    together = MODEL.confidences(Regions.stack([photos["cat"]] * BATCH + [photos["coffee"], coarse]))
    for row, photo in (-2, photos["coffee"]), (-1, coarse):
        assert together[row] == pytest.approx(MODEL.confidences(Regions.stack([photo]))[0], abs=1e-3)
    assert MODEL.confidences(Regions.stack([photos["cat"]])[:0]).shape == (0, len(MODEL.words))


def test_a_photo_without_detail_still_gets_its_words(photos):
    assert {"animal", "cat"} <= keywords(replace(photos["cat"], detail=None))


def test_detail_takes_little_room_and_keeps_what_the_spots_say(photos):
    photo = photos["coffee"]
    assert photo.vectors.nbytes + photo.layout.nbytes + photo.detail.nbytes <= 10_000
    exact = MODEL.blobs.memberships(FEATURES.survey(Image.fromarray(SAMPLES["coffee"]()))[0].spots)
    stored = MODEL.blobs.of_spots(photo)
    assert np.sqrt(exact * stored).sum(axis=1).mean() > 0.95  # 1 if they are equal


@pytest.mark.parametrize("subject", ["cat", "coffee", "astronaut", "rocket"])
def test_a_tiny_change_in_the_arithmetic_loses_no_word_that_we_are_sure_of(photos, subject):
    """Another version of a decoder rounds a few pixels the other way."""
    pixels = SAMPLES[subject]().copy()
    pixels[np.random.default_rng(0).random(pixels.shape) < 0.02] ^= 1
    both = MODEL.confidences(Regions.stack([photos[subject], described(pixels)]))
    assert not np.array_equal(*both)
    assert (both.min(axis=0)[both.max(axis=0) >= 0.85] >= NEEDED).all()


@pytest.mark.parametrize(
    ("make", "name", "word"),
    [
        (made_up.receipt, "Currys", "curry"),
        (made_up.receipt, "Pizza Hut", "pizza"),
        (made_up.page, "Wedding", "wedding"),
        (made_up.sign, "The Swan", "swan"),
    ],
)
def test_text_in_a_picture_is_not_its_subject(make, name, word):
    picture = make(name, Image.fromarray(SAMPLES["bricks"]()).convert("RGB"), np.random.default_rng(1))
    found = keywords(described(picture))
    assert not found & {word, "food", "animal"}
    assert ("receipt" in found) == (make is made_up.receipt)


@pytest.mark.parametrize("word", ["cat", "coffee"])
def test_the_outline_lies_on_the_thing_and_not_on_the_wall(word):
    wall = Image.fromarray(SAMPLES["bricks"]()).convert("RGB").resize((840, 840))
    wall.paste(Image.fromarray(SAMPLES["cat"]()).resize((360, 300)), (450, 510))
    wall.paste(Image.fromarray(SAMPLES["coffee"]()).resize((360, 300)), (30, 30))
    inside = outline(MODEL, FEATURES.survey(wall), word)
    thing = inside[16:, 14:] if word == "cat" else inside[:12, :14]
    assert thing.sum() >= max(0.9 * inside.sum(), 8)


def test_every_shipped_word_has_a_fitted_curve_that_rises_with_its_score():
    with curves.SHIPPED.open(encoding="utf-8") as file:
        fitted = {tuple(line.split("\t")[:3]) for line in file}
    blobs = map(MODEL.vocabulary.blob, MODEL.words)
    assert {(blob.name, blob.mark, vectors.key(blob.text)) for blob in blobs} <= fitted
    assert MODEL.curves[curves.EVIDENCE.index("score")].min() > 0.3


def test_the_owners_marks_move_a_words_confidence(photos, tmp_path):
    found = []
    for mark in "??", "?", "", "*":
        (tmp_path / "own.txt").write_text(f"spoon{mark}")
        model = DayOne(Vocabulary.load(tmp_path / "own.txt"), FEATURES)
        found.append(model.confidences(Regions.stack([photos["coffee"]]))[0, model.words.index("spoon")])
    assert max(found[:2]) < found[2] < found[3]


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
    cat = Regions.stack([photos["cat"]])
    (given,), (missed,) = (seen(MODEL, cat, word) for word in ("animal", "tiger"))
    assert (given.text, given.weight > 0) == ("it looks like “animal”, probably “cat”", True)
    assert missed.weight < 0
    assert missed.text in (
        "the likeliest part looks more like “cat”",
        "nothing in it looks much like “tiger”",
    )
    assert "%" in given.figures
    assert seen(MODEL, cat, "no such word") == []


def test_an_explanation_never_shows_a_guess_about_a_person(photos):
    astronaut = Regions.stack([photos["astronaut"]])
    texts = [reason.text for word in ("people", "dog", "child") for reason in seen(MODEL, astronaut, word)]
    named = {name for text in texts for name in re.findall("“(.*?)”", text)}
    assert "people" in named
    assert named <= set(MODEL.words)
