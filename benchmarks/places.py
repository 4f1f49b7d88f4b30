"""How well the places of well-known spots are named, and what it costs.

python -m benchmarks.places [SPOTS]

SPOTS is benchmarks/places.tsv, unless another table is given. That one is for measuring only: choose rules
and constants on benchmarks/places_tuning.tsv. The database is built anew, in a temporary folder.
"""

import csv
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import psutil

from benchmarks.support import seconds, table
from fuzzytagger.geography.database import shared_database
from fuzzytagger.geography.gazetteer import locate, names
from fuzzytagger.keywords.spelling import fold

SPOTS = Path(__file__).with_suffix(".tsv")


def read_spots(path):
    lines = (line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#"))
    return list(csv.DictReader(lines, delimiter="\t"))


def areas_of(spot):
    return locate(float(spot["latitude"]), float(spot["longitude"]))


def has_country(spot):
    return [area.key for area in areas_of(spot)[:1]] == [spot["country"]]


def has_city(spot):
    """Only a town or a city counts, and not a region of the same name, such as the state of New York."""
    found = {fold(name) for area in areas_of(spot) if area.key.isdigit() for name in names(area.key)}
    if spot["city"].startswith("not "):
        return fold(spot["city"].removeprefix("not ")) not in found
    return fold(spot["city"]) in found


def share(check, spots):
    count = sum(map(check, spots))
    return f"{count} ({count / len(spots):.1%})"


def print_costs(spots):
    memory_before = psutil.Process().memory_info().rss
    building = seconds(partial(names, "FR"))
    first = seconds(partial(areas_of, spots[0]))
    warm = [seconds(partial(areas_of, spot), repeat=9) for spot in spots]
    memory = psutil.Process().memory_info().rss - memory_before
    rows = [
        ["Building the database", f"{building:.1f} s"],
        ["Its size", f"{shared_database().path.stat().st_size / 1e6:.0f} MB"],
        ["The first position", f"{first * 1000:.0f} ms"],
        ["A later one: median, slowest", f"{statistics.median(warm) * 1000:.2f}, {max(warm) * 1000:.2f} ms"],
        ["Memory added", f"{memory / 1e6:.0f} MB"],
    ]
    table(["", "Cost"], rows)


def print_accuracy(spots):
    kinds = dict.fromkeys(spot["kind"] for spot in spots)
    groups = {kind: [spot for spot in spots if spot["kind"] == kind] for kind in kinds} | {"all": spots}
    rows = [
        [kind, len(each), share(has_country, each), share(has_city, each)] for kind, each in groups.items()
    ]
    table(["Kind", "Spots", "Right country", "Expected city"], rows)
    misses = [
        [spot["spot"], f"{spot['country']}, {spot['city']}", ", ".join(area.name for area in areas_of(spot))]
        for spot in spots
        if not (has_country(spot) and has_city(spot))
    ]
    table(["Missed", "Expected", "Found"], misses)


def main(path=SPOTS):
    spots = read_spots(Path(path))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        shared_database().path = Path(folder, "places.sqlite")
        print_costs(spots)
        print_accuracy(spots)


if __name__ == "__main__":
    main(*sys.argv[1:])
