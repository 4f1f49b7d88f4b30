import numpy as np
import pytest
from PIL import Image
from skimage.color import rgb2lab

from fuzzytagger.vision.descriptors import Descriptors
from fuzzytagger.vision.growing import grow_regions
from fuzzytagger.vision.moments import ColourMoments
from tests.support import SAMPLES


def described(pixels):
    """The whole picture's descriptors by name."""
    regions = Descriptors().describe(Image.fromarray(np.uint8(pixels)).convert("RGB"))
    return dict(zip(Descriptors.attributes, regions.vectors[0], strict=True))


@pytest.mark.parametrize(("features", "shape"), [(ColourMoments(), (25, 15)), (Descriptors(), (7, 22))])
@pytest.mark.parametrize("size", [(1, 1), (400, 3), (130, 500)])
def test_a_photo_of_any_shape_gives_the_same_arrays(features, shape, size):
    regions = features.describe(Image.fromarray(SAMPLES["cat"]()).resize(size))
    assert regions.vectors.shape == shape == (len(regions.vectors), len(features.attributes))
    assert np.isfinite(regions.vectors).all()
    assert regions.layout.shape == features.describe(Image.new("RGB", (9, 9))).layout.shape


def test_the_moments_of_a_cell_follow_equations_11_to_13():
    pixels = np.zeros((128, 192, 3), np.uint8)
    pixels[32:40, 64:96] = 255, 0, 0  # a quarter of the cell in row 2, column 3
    regions = ColourMoments().describe(Image.fromarray(pixels))
    spread, skew, red = (3 / 16) ** 0.5, (3 / 32) ** (1 / 3), rgb2lab(np.array([1.0, 0, 0]))
    expected = [spread, 0, 0, skew, 0, 0, *red / 4, *red * spread, *red * skew]
    assert regions.layout[3, 4] == 9
    np.testing.assert_allclose(regions.vectors[9], expected, atol=1e-3)
    assert regions.vectors.any(axis=1).all(), "a black cell is still a region"


def test_the_grid_turns_with_the_photo():
    wide, tall = (ColourMoments().describe(Image.new("RGB", size)).layout for size in [(60, 40), (40, 60)])
    assert (len(set(wide[0])), len(set(tall[0]))) == (6, 4)


def test_a_region_grows_across_a_corner_but_not_across_a_gap():
    image = np.zeros((40, 40, 1))
    image[:12, :12] = image[12:24, 12:24] = image[30:, 30:] = 100
    numbers = grow_regions(image, 5)
    assert numbers[0, 0] == numbers[20, 20] == 2
    assert numbers[35, 35] == 3


def test_the_six_largest_regions_are_kept_in_order():
    widths = [8, 14, 9, 12, 10, 15, 11, 13]
    numbers = grow_regions(np.tile(np.repeat(np.arange(8) * 20.0, widths), (20, 1))[..., None], 5)
    assert numbers[0, np.cumsum(widths) - 1].tolist() == [0, 2, 0, 4, 6, 1, 5, 3]


def test_each_region_has_its_own_colour():
    image = Image.new("RGB", (300, 200), "blue")
    image.paste("green", (0, 140, 300, 200))
    regions = Descriptors().describe(image)
    assert (regions.layout[0, 0], regions.layout[-1, 0]) == (1, 2)
    assert [Descriptors.attributes[vector.argmax()] for vector in regions.vectors[1:3]] == ["blue", "green"]
    np.testing.assert_allclose(regions.vectors[:3, :9].sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize(
    ("direction", "down", "across"), [("upright", 0, 1), ("rising", 0.8, 0.6), ("falling", 0.8, -0.6)]
)
def test_stripes_are_named_by_their_direction_and_scale(direction, down, across):
    rows, columns = np.indices((96, 96))
    found = described(128 + 100 * np.sin(2 * np.pi * 0.09 * (down * rows + across * columns)))
    assert max((name for name in found if "texture" in name), key=found.get) == f"coarse {direction} texture"
    assert max((name for name in found if "edging" in name), key=found.get) == f"{direction} edging"


def test_an_even_surface_has_no_texture_or_edges():
    assert {name for name, value in described(np.full((50, 50), 250)).items() if value > 1e-4} == {"white"}
