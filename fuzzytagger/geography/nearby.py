"""Choosing among the towns near a position."""

import json
from itertools import takewhile
from typing import NamedTuple

from fuzzytagger.geography.database import shared_database
from fuzzytagger.geography.globe import Point

# A town gives its name to the fields and the water this far beyond its built-up area.
OUTSKIRTS_KM = 5
# Away from towns, a position is in a region or a county only if its nearest towns all are.
COUNTRYSIDE_KM = 60
COUNTRYSIDE_TOWNS = 3
# Enough to include the suburb that a position is in, where the city's centre is close too.
CANDIDATES = 8

_TOWNS_WITHIN = """
SELECT wider, id, squared_distance < radius * radius / 4 FROM (
    SELECT towns.*, (x - :x) * (x - :x) + (y - :y) * (y - :y) + (z - :z) * (z - :z) AS squared_distance
    FROM extents CROSS JOIN towns USING (id)
    WHERE min_x <= :x + :margin AND max_x >= :x - :margin
      AND min_y <= :y + :margin AND max_y >= :y - :margin
      AND min_z <= :z + :margin AND max_z >= :z - :margin
)
WHERE squared_distance < (radius + :margin) * (radius + :margin)
  AND country IN (SELECT value FROM json_each(:countries))
ORDER BY squared_distance / (weight * weight), id
LIMIT :limit
"""


class NearbyTown(NamedTuple):
    keys: list[str]  # of the areas around the town, the widest first, and last its own
    is_close: bool  # whether the position is within half of its radius


def area_keys(point: Point, countries: list[str]) -> list[str]:
    """The keys of the areas of a point that lies in one of these countries, the widest first."""
    if towns := _towns_within(OUTSKIRTS_KM, point, countries, CANDIDATES):
        # Near its centre a city outweighs its own quarters, but a photo in Soho is in Soho too.
        best = towns[0]
        quarters = (town for town in towns if town.is_close and best.keys[-1] in town.keys[:-1])
        return next(quarters, best).keys
    towns = _towns_within(COUNTRYSIDE_KM, point, countries, COUNTRYSIDE_TOWNS)
    if len(towns) == COUNTRYSIDE_TOWNS and (shared := _shared_divisions(towns)):
        return shared
    if len(countries) > 1 and towns:
        return towns[0].keys[:1]
    return countries[:1]


def _towns_within(margin: float, point: Point, countries: list[str], limit: int) -> list[NearbyTown]:
    """The towns whose built-up area is within `margin` km, the nearest for its size first."""
    x, y, z = point
    rows = shared_database().query(
        _TOWNS_WITHIN, x=x, y=y, z=z, margin=margin, countries=json.dumps(countries), limit=limit
    )
    return [NearbyTown([*wider.split(), str(key)], bool(close)) for wider, key, close in rows]


def _shared_divisions(towns: list[NearbyTown]) -> list[str]:
    """The country, region and county that all these towns lie in. Only the keys of towns are numbers."""
    divisions = (key for key in towns[0].keys if not key.isdigit())
    return list(takewhile(lambda key: all(key in town.keys for town in towns), divisions))
