import pickle
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.cluster import hierarchy

from fuzzytagger.vision.regions import unit
from fuzzytagger.vision.siglip.dense import quantised
from fuzzytagger.vision.siglip.features import Siglip
from fuzzytagger.vision.siglip.image import ImageTower, patches
from fuzzytagger.vision.siglip.install import download
from fuzzytagger.vision.siglip.weights import converted
from fuzzytagger.vision.ward import ward
from tests.support import SAMPLES
from tests.vision.reference import Reference


def sample(subject):
    return Image.fromarray(SAMPLES[subject]()).convert("RGB")


def cosine(a, b):
    return unit(a) @ unit(b)


@pytest.fixture(scope="module")
def siglip():
    return Siglip()


@pytest.fixture(scope="module")
def tower():
    return ImageTower(converted(None))


@pytest.fixture(scope="module")
def reference():
    return Reference(download(print))


def test_the_converted_model_agrees_with_the_original(siglip, tower, reference):
    merged = []
    for image in map(sample, ("cat", "coffee", "astronaut", "rocket")):
        original = reference.pool(reference.tokens(image))
        unmerged = tower.encode(patches(image.resize((224, 224), Image.Resampling.BILINEAR)), [196] * 3)
        assert cosine(tower.pool(*unmerged).vectors[0], original) > 0.99
        merged.append(cosine(siglip.describe(image).vectors[0], original))
    assert min(merged) > 0.98


def test_a_region_is_what_the_original_head_makes_of_its_patches_alone(tower, reference):
    tokens = reference.tokens(sample("astronaut"))
    regions = tower.pool(tokens, np.arange(196))
    for row in range(1, 7):
        assert cosine(regions.vectors[row], reference.pool(tokens[regions.layout.ravel() == row])) > 0.998


def test_a_text_agrees_with_the_original(siglip, reference):
    ids = [235250, 2686, 576, 476, 4401, 235265, 1]  # as the model's tokenizer.json has "a photo of a cat."
    assert cosine(siglip.embed(["A photo of a cat."])[0], reference.text(ids + [0] * 57)) > 0.999


def test_any_text_has_a_unit_vector_that_others_do_not_change(siglip):
    texts = ["", "東京 🗼", "cat " * 500, "bad \udcff byte", "<eos>", *"abcd", "dog"]
    vectors = siglip.embed(texts)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert np.allclose(vectors[1], siglip.embed([texts[1]])[0], atol=2e-3)
    assert siglip.embed([]).shape == (0, 768)


def test_regions_find_each_half_of_a_collage(siglip):
    collage = Image.new("RGB", (448, 224))
    for place, subject in enumerate(("cat", "coffee")):
        collage.paste(sample(subject).resize((224, 224)), (224 * place, 0))
    regions = siglip.describe(collage)
    assert regions.vectors.nbytes + regions.layout.nbytes <= 6000
    sizes = np.bincount(regions.layout.ravel())
    assert (sizes[0], len(sizes)) == (0, 7)
    assert sorted(sizes[1:], reverse=True) == list(sizes[1:])
    cat, coffee = 1 + (siglip.embed(["a cat", "a cup of coffee"]) @ unit(regions.vectors[1:]).T).argmax(1)
    assert (
        np.nonzero(regions.layout == cat)[1].mean() < 6 < 7 < np.nonzero(regions.layout == coffee)[1].mean()
    )


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (30, 90, 200)])
def test_a_blank_frame_has_no_regions(siglip, colour):
    noise = np.random.default_rng(0).normal(0, 4, (900, 1200, 3))
    regions = siglip.describe(Image.fromarray((colour + noise).clip(0, 255).astype(np.uint8)))
    assert not regions.vectors.any()
    assert not regions.layout.any()


def test_a_dark_photo_is_not_blank(siglip):
    assert siglip.describe(sample("cat").point(lambda level: level // 12)).vectors.any(1).all()


def test_a_loaded_model_is_not_sent_to_workers(siglip):
    siglip.describe(sample("cat"))
    assert len(pickle.dumps(siglip)) < 300


def test_weights_cannot_saturate_a_processor_without_vnni():
    levels, _ = quantised(np.random.default_rng(0).standard_t(3, (500, 768)).astype(np.float32))
    assert np.abs(levels[::2].astype(int) + levels[1::2]).max() * 255 <= 32767


def test_ward_merges_as_scipy_does_and_a_weight_counts_as_copies():
    points = np.random.default_rng(0).normal(size=(40, 5)).astype(np.float32)
    weights = np.arange(40) % 3 + 1
    ours = ward(points, weights.astype(np.float32), 6).repeat(weights)
    theirs = hierarchy.fcluster(hierarchy.ward(points.repeat(weights, 0)), 6, "maxclust")
    assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


def test_ward_merges_only_neighbours():
    points, line = np.array([[0], [9], [10], [0]], np.float32), abs(np.arange(4) - np.arange(4)[:, None]) == 1
    assert list(ward(points, np.ones(4, np.float32), 3)) == [0, 1, 2, 0]
    assert list(ward(points, np.ones(4, np.float32), 3, line)) == [0, 1, 1, 2]


def test_once_installed_the_model_loads_no_network_client_and_no_telemetry():
    converted(None)
    program = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
    assert not event.startswith(("socket.connect", "socket.getaddrinfo"))
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.addaudithook(watch)
from PIL import Image
from fuzzytagger.vision.siglip.features import Siglip
Siglip().describe(Image.radial_gradient("L").convert("RGB"))
print({"huggingface_hub", "onnx", "scipy", "skimage"} & set(sys.modules))
"""
    output = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert output.split() == ["1", "set()"]
