from contextlib import closing

import numpy as np
import pytest

from fuzzytagger.errors import TaggerError
from fuzzytagger.library import feature_cache as cache
from fuzzytagger.vision.moments import ColourMoments
from fuzzytagger.vision.pool import Pool
from tests.support import photo


class CountingPool(Pool):
    submitted = 0

    def submit(self, path):
        self.submitted += 1
        return super().submit(path)


@pytest.fixture
def pool(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    with closing(CountingPool(ColourMoments(), 1)) as pool:
        yield pool


def test_a_photo_is_described_again_only_if_it_or_the_features_change(tmp_path, pool):
    def describe(path):
        return dict(cache.FeatureCache(pool.features).describe([path], pool))[path].vectors

    first = describe(photo(tmp_path / "a.jpg"))
    moved = (tmp_path / "a.jpg").rename(tmp_path / "b.jpg")
    assert np.array_equal(describe(moved), first)
    assert pool.submitted == 1
    assert not np.array_equal(describe(photo(moved, "rocket")), first)
    pool.features.version = "moments-next"
    describe(moved)
    assert pool.submitted == 3


def test_a_damaged_cache_is_named(tmp_path, pool):
    store = cache.FeatureCache(pool.features)
    store.path.parent.mkdir(parents=True)
    store.path.write_text("not a database, but long enough to be taken for one")
    with pytest.raises(TaggerError, match="can be deleted"):
        list(store.describe([photo(tmp_path / "a.jpg")], pool))
