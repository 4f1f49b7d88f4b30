import tracemalloc

import numpy as np
import pytest

from fuzzytagger.fuzzy.cmeans import Collapse, cmeans, memberships

CENTRES = np.array([[0, 0], [10, 0], [0, 10]])
POINTS = np.repeat(CENTRES, 100, axis=0) + np.random.default_rng(0).normal(size=(300, 2))


def test_equation_7_on_paper():
    # Distances 1 and 2. With m = 2: 1 / (1 + 1/4). With m = 1.5: 1 / (1 + 1/16).
    point, centroids = np.array([[1.0]]), np.array([[0.0], [3.0]])
    assert memberships(point, centroids, 2)[0] == pytest.approx([4 / 5, 1 / 5])
    assert memberships(point, centroids, 1.5)[0] == pytest.approx([16 / 17, 1 / 17])
    assert memberships(point, centroids, 1)[0].tolist() == [1, 0]


@pytest.mark.parametrize("m", [1.0001, 1.02, 1.2, 2])
def test_memberships_stay_finite_on_a_centroid_and_far_from_the_origin(m):
    centroids = CENTRES * 100.0 + 1e6
    with np.errstate(all="raise", under="ignore"):
        found = memberships(centroids, centroids, m)
    np.testing.assert_allclose(found, np.eye(3), atol=1e-4)


def test_it_agrees_with_scikit_fuzzy():
    skfuzzy = pytest.importorskip("skfuzzy")
    start = POINTS[[0, 1, 2]]
    theirs = skfuzzy.cmeans(POINTS.T, 3, 1.5, 0, 5, init=memberships(POINTS, start, 1.5).T.astype(float))[0]
    np.testing.assert_allclose(
        cmeans(POINTS, 3, 1.5, start=start, iterations=5, tolerance=0), theirs, atol=1e-3
    )


@pytest.mark.parametrize("m", [1.001, 1.2, 2])
def test_it_finds_the_centres(m):
    found = cmeans(POINTS, 3, m, start=POINTS[[0, 100, 200]] + 2)
    np.testing.assert_allclose(found, CENTRES, atol=0.3)


def test_the_seed_decides_the_result():
    assert np.array_equal(cmeans(POINTS, 8, 1.2, seed=1), cmeans(POINTS, 8, 1.2, seed=1))
    assert not np.array_equal(cmeans(POINTS, 8, 1.2, seed=1), cmeans(POINTS, 8, 1.2, seed=2))


def test_there_are_no_more_blobs_than_distinct_points():
    found = cmeans(np.repeat(CENTRES, 5, axis=0), 300, 1.2)
    assert sorted(found.round(3).tolist()) == sorted(CENTRES.tolist())


def test_a_collapse_is_reported():
    points = np.random.default_rng(0).normal(size=(2000, 15))
    assert len(cmeans(points, 30, 1.1)) == 30
    with pytest.raises(Collapse, match="m = 2"):
        cmeans(points, 30, 2)


def test_it_never_holds_every_membership():
    points = np.random.default_rng(0).random((40_000, 3), np.float32)
    tracemalloc.start()
    cmeans(points, 300, 1.2, iterations=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 300 * 4 / 10
