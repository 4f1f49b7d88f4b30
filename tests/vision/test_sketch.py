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


def straightened(image, degrees):
    """Rotated, and cropped just enough to hide the corners."""
    angle = np.radians(abs(degrees))
    share = 1 / (np.cos(angle) + np.sin(angle) * max(image.size) / min(image.size))
    return cropped(image.rotate(degrees, Image.Resampling.BICUBIC), share)


def cropped(image, share, across=0.5, down=0.5):
    """This share of each side. `across` and `down` say how much of the rest goes at the left and top."""
    left, top = across * (1 - share), down * (1 - share)
    return image.crop(tuple(np.array([left, top, left + share, top + share]) * (image.size * 2)))


def portrait(face, frame=(115, 0, 335, 260)):
    """The astronaut's head and shoulders, with one of scikit-image's sample faces for her own."""
    image, mask = sample("astronaut"), Image.new("L", (90, 110))
    ImageDraw.Draw(mask).ellipse((0, 0, *mask.size), fill=255)
    image.paste(from_greys(255 * face).resize(mask.size), (180, 65), mask)
    return image.crop(frame)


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
    missed = [
        left for left in range(1, 50, 4) if not matches(image, image.crop((left, left % 6, *image.size)))
    ]
    assert not missed


@pytest.mark.parametrize("subject", ["cat", "coffee", "astronaut", "rocket"])
def test_a_crop_is_recognised_when_photos_are_decoded_very_small(subject):
    image = sample(subject)
    assert matches(image, ImageOps.mirror(image.crop((49, 5, *image.size))), size=32)


def test_a_crop_that_is_taken_back_is_recognised():
    assert matches(sample("coffee").crop((100, 30, 560, 380)), sample("coffee"))


@pytest.mark.parametrize("degrees", [-8, -5, -2, 0.5, 3, 8])
@pytest.mark.parametrize("subject", sorted({*SAMPLES} - {"rocket"}))  # too little of it is left but sky
def test_a_straightened_photo_is_recognised(subject, degrees):
    assert matches(sample(subject), straightened(sample(subject), degrees))


@pytest.mark.parametrize("turn", Image.Transpose)
def test_a_straightened_photo_is_recognised_when_it_is_also_cropped_and_mirrored_or_turned(turn):
    edited = cropped(straightened(sample("coffee"), 6), 0.8, across=0.1, down=0.8).transpose(turn)
    assert matches(sample("coffee"), edited)
    assert matches(edited, sample("coffee"))


@pytest.mark.parametrize(("across", "down"), [(0, 0), (0.5, 0.5), (0.3, 1)])
@pytest.mark.parametrize("subject", ["cat", "coffee", "astronaut"])
def test_a_crop_to_little_more_than_half_of_each_side_is_recognised(subject, across, down):
    assert matches(sample(subject), cropped(sample(subject), 0.55, across, down))


@pytest.mark.parametrize("subject", SAMPLES)
def test_a_crop_to_a_third_of_each_side_proves_nothing(subject):
    assert not matches(sample(subject), cropped(sample(subject), 1 / 3))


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


@pytest.mark.parametrize(
    "edit",
    [lambda image: straightened(image, 5), lambda image: cropped(image, 0.6, down=0.3)],
    ids=["straightened", "cropped"],
)
def test_another_face_does_not_match_once_it_is_straightened_or_cropped(edit):
    portraits = [portrait(face) for face in data.lfw_subset()[90:98]]
    assert all(matches(image, edit(image)) for image in portraits)
    assert not any(matches(first, edit(second)) for first, second in combinations(portraits, 2))


def test_a_small_face_must_agree_closely_once_a_crop_makes_it_the_subject():
    portraits = [portrait(face, frame=(0, 0, 512, 512)) for face in data.lfw_subset()[30:46:2]]
    crops = [cropped(image, 0.6, across=0.4, down=0) for image in portraits]
    assert all(map(matches, portraits, crops))
    assert not any(matches(portraits[a], crops[b]) for a, b in combinations(range(len(crops)), 2))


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


@pytest.mark.parametrize("name", FEATURELESS)
def test_a_picture_with_little_detail_proves_nothing_when_it_is_straightened_or_cropped(name):
    image = from_greys(FEATURELESS[name])
    assert not matches(image, straightened(image, 5))
    assert not matches(image, cropped(image, 0.55))


@pytest.mark.parametrize("aspect", [1e-38, 1e38])
def test_a_sketch_of_an_absurd_shape_does_not_match_another_photo(aspect):
    absurd = ASPECT.pack(aspect) + sketch(sample("cat"))[ASPECT.size :]
    assert not same_picture(absurd, sketch(sample("coffee")))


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
