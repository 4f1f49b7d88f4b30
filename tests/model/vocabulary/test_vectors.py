from types import SimpleNamespace

import numpy as np
import pytest

from fuzzytagger.model.vocabulary import scenes, vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.siglip.features import Siglip

TEXTS = [blob.text for blob in Vocabulary.load().blobs]


class Counted(Siglip):
    embedded = 0

    def embed(self, texts):
        self.embedded += len(texts)
        return super().embed(texts)


@pytest.fixture(scope="module")
def features():
    return Counted()


def test_the_shipped_vectors_are_current(features):
    shipped = vectors.read(vectors.SHIPPED)
    assert set(shipped) == set(map(vectors.key, [*TEXTS, *scenes.TEXTS])), (
        "run python -m fuzzytagger.model.vocabulary.ship"
    )
    for key, fresh in vectors.embed(TEXTS[::300], features).items():
        assert fresh.astype(float) @ shipped[key].astype(float) > 0.99


def test_only_a_new_text_is_embedded_and_only_once(features, tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "cache_folder", lambda: tmp_path)
    features.embedded = 0
    texts = [TEXTS[0], "a vegetable garden with sheds"]
    first = vectors.text_vectors(texts, features)
    assert np.array_equal(vectors.text_vectors(texts, features), first)
    assert features.embedded == len(vectors.PROMPTS)

    (cache,) = tmp_path.rglob("*.npz")
    cache.write_bytes(cache.read_bytes()[:500])
    assert np.array_equal(vectors.text_vectors(texts, features), first)


def test_other_features_never_get_the_shipped_vectors(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "cache_folder", lambda: tmp_path)
    other = SimpleNamespace(version="other-1", embed=lambda texts: np.tile([0.0, 1.0], (len(texts), 1)))
    assert vectors.text_vectors(TEXTS[:1], other).tolist() == [[0, 1]]
