import io
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps
from skimage import data

from fuzzytagger.vision.decode import decode
from fuzzytagger.vision.sketch import ASPECT, same_picture, sketch
from tests.support import SAMPLES


def sample(subject):
    return Image.fromarray(SAMPLES[subject]()).convert("RGB")


def encoded(image, quality=75):
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def matches(old, new, size=224):
    """Whether they match once each is saved, and sketched as a worker would for features of this size."""
    return same_picture(sketch(decode(encoded(old), size)), sketch(decode(encoded(new), size)))


def with_a_spot(image):
    spotted = image.copy()
    ImageDraw.Draw(spotted).circle((image.width / 3, image.height / 2), 8, fill="red")
    return spotted


def from_greys(greys):
    return Image.fromarray(np.clip(greys, 0, 255).astype(np.uint8)).convert("RGB")


def portrait(face):
    """The astronaut's head and shoulders, with one of scikit-image's sample faces for her own."""
    image, mask = sample("astronaut"), Image.new("L", (90, 110))
    ImageDraw.Draw(mask).ellipse((0, 0, *mask.size), fill=255)
    image.paste(from_greys(255 * face).resize(mask.size), (180, 65), mask)
    return image.crop((115, 0, 335, 260))


EDITS = {
    "compressed": lambda image: decode(encoded(image, quality=20), 1000),
    "shrunk": lambda image: ImageOps.scale(image, 0.4),
    "stretched": lambda image: image.resize((300, 400)),
    "lightened": lambda image: image.point(lambda level: 255 * (level / 255) ** 0.7),
    "saturated": lambda image: ImageEnhance.Color(image).enhance(1.5),
    "sepia": lambda image: ImageOps.colorize(image.convert("L"), "#201000", "#fff0d0"),
    "black and white": lambda image: image.convert("L"),
    "retouched": with_a_spot,
    "square": lambda image: ImageOps.fit(image, (300, 300)),
    "wide": lambda image: ImageOps.fit(image, (480, 300)),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("subject", SAMPLES)
def test_an_edit_is_recognised(subject, edit):
    assert matches(sample(subject), EDITS[edit](sample(subject)))


@pytest.mark.parametrize("turn", Image.Transpose)
def test_a_crop_is_recognised_when_it_is_also_mirrored_or_turned(turn):
    assert matches(sample("cat"), sample("cat").crop((30, 20, 420, 290)).transpose(turn))


@pytest.mark.parametrize("subject", SAMPLES)
def test_a_crop_at_the_left_and_top_is_recognised(subject):
    image = sample(subject)
    missed = [left for left in range(50) if not matches(image, image.crop((left, left % 6, *image.size)))]
    assert not missed


@pytest.mark.parametrize("subject", ["cat", "coffee", "astronaut", "rocket"])
def test_a_crop_is_recognised_when_photos_are_decoded_very_small(subject):
    image = sample(subject)
    assert matches(image, ImageOps.mirror(image.crop((49, 5, *image.size))), size=32)


def test_a_crop_that_is_taken_back_is_recognised():
    assert matches(sample("coffee").crop((100, 30, 560, 380)), sample("coffee"))


def test_different_photos_do_not_match():
    for first, second in combinations(SAMPLES, 2):
        assert not matches(sample(first), sample(second)), (first, second)


def test_two_shots_of_one_scene_do_not_match():
    left, right, _ = data.stereo_motorcycle()
    assert not matches(Image.fromarray(left), Image.fromarray(right))


def test_portraits_that_differ_only_in_the_face_do_not_match():
    portraits = [portrait(face) for face in data.lfw_subset()[90:98]]
    assert all(matches(image, image.convert("L")) for image in portraits)
    assert not any(matches(first, second) for first, second in combinations(portraits, 2))


def test_a_change_counts_against_the_subject_and_not_against_a_plain_backdrop():
    def changed_on(backdrop):
        before = backdrop.resize((420, 420))
        before.paste(sample("astronaut").resize((200, 200)), (110, 110))
        after = before.copy()
        after.paste(sample("cat").resize((60, 60)), (175, 130))
        return before, after

    assert matches(*changed_on(sample("grass")))
    assert not matches(*changed_on(Image.new("RGB", (1, 1), "grey")))


ROWS, COLUMNS = np.mgrid[:300, :400]
FEATURELESS = {
    "black": 0 * ROWS,
    "sensor noise": np.random.default_rng(0).normal(20, 5, ROWS.shape),
    "slope": 0.4 * ROWS + 0.3 * COLUMNS,
    "vignette": 240 - ((ROWS - 150) ** 2 + (COLUMNS - 200) ** 2) / 300,
    "horizon": np.where(ROWS < 170, 220, 40),
    "hillside": np.where(ROWS < 0.6 * COLUMNS, 255, 0),
    "moon": np.where(np.hypot(ROWS - 120, COLUMNS - 250) < 30, 240, 5),
}


@pytest.mark.parametrize("name", FEATURELESS)
def test_a_picture_with_little_detail_proves_nothing_even_against_itself(name):
    assert not matches(from_greys(FEATURELESS[name]), from_greys(FEATURELESS[name]))


def test_bytes_that_are_no_sketch_match_nothing():
    good = sketch(sample("cat"))
    damaged = [ASPECT.pack(aspect) + good[ASPECT.size :] for aspect in (0, -1, np.nan, np.inf)]
    assert same_picture(good, good)
    for bad in [b"", good[:-1], good + b"\0", *damaged]:
        assert not same_picture(good, bad)
        assert not same_picture(bad, good)
        assert not same_picture(bad, bad)


def test_a_sketch_is_about_a_kilobyte_and_a_tiny_image_has_none():
    assert 0 < len(sketch(sample("cat").resize((3000, 32)))) < 1100
    assert sketch(sample("cat").resize((3000, 31))) == b""
