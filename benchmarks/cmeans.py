"""Our fuzzy c-means beside scikit-fuzzy's, on the 108,000 regions of Corel5k's training photos and 300 blobs.

Both start from the same centroids and run the same number of rounds.
"""

import argparse
import tracemalloc
from contextlib import closing

import numpy as np
import skfuzzy

from benchmarks.support import DATA, seconds, table
from fuzzytagger.fuzzy.cmeans import cmeans, memberships
from fuzzytagger.library.feature_cache import FeatureCache
from fuzzytagger.model.evaluation.dataset import read_dataset
from fuzzytagger.model.papers.relevance import RelevanceSettings
from fuzzytagger.vision.moments import ColourMoments
from fuzzytagger.vision.pool import Pool


def regions(photos):
    """The standardised colour moments of each cell of the grid."""
    paths = [row.path for row in read_dataset(DATA / "corel5k").rows if row.train][:photos]
    with closing(Pool(ColourMoments(), 0)) as pool:
        described = dict(FeatureCache(pool.features).describe(paths, pool))
    points = np.concatenate([described[path].vectors[1:] for path in paths])
    return (points - points.mean(axis=0)) / points.std(axis=0)


def measured(job):
    """A job's result, its seconds and the megabytes that it held at most."""
    results = []
    tracemalloc.start()
    taken = seconds(lambda: results.append(job()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return results[0], taken, peak / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=4500)
    parser.add_argument("--rounds", type=int, default=10)
    options, settings = parser.parse_args(), RelevanceSettings()
    blobs, m, rounds = settings.blobs, settings.m, options.rounds

    points = regions(options.photos)
    start = cmeans(points, blobs, m, iterations=0)
    first = memberships(points, start, m).T.astype(float)
    ours = measured(lambda: cmeans(points, blobs, m, start=start, iterations=rounds, tolerance=0))
    theirs = measured(lambda: skfuzzy.cmeans(points.T, blobs, m, error=0, maxiter=rounds, init=first)[0])
    table(
        [f"{len(points):,} regions, {blobs} blobs, {rounds} rounds", "ours", "scikit-fuzzy", "ratio"],
        [
            [name, f"{ours[n]:,.2f}", f"{theirs[n]:,.2f}", f"{theirs[n] / ours[n]:.0f}×"]
            for n, name in ((1, "seconds"), (2, "MB held"))
        ],
    )
    print(f"The centroids differ by at most {np.abs(ours[0] - theirs[0]).max():.1g} standard deviations.")


if __name__ == "__main__":
    main()
