"""The areas that a position lies in, and their names.

The data is from GeoNames (CC BY 4.0), Debian's iso-codes (LGPL) and OpenStreetMap (ODbL).
"""

import json

from fuzzytagger.geography.area import Area
from fuzzytagger.geography.borders import countries_at
from fuzzytagger.geography.database import shared_database
from fuzzytagger.geography.globe import to_point
from fuzzytagger.geography.nearby import area_keys


def locate(latitude: float, longitude: float) -> tuple[Area, ...]:
    """The areas of a position, the widest first: country, region, county, city, borough, town or suburb.

    Any but the country may be missing. There are none on the open sea, which includes the 0°, 0° of a camera
    without a fix, or for numbers that are no position.
    """
    if not (-90 <= latitude <= 90 and -180 <= longitude <= 180):
        return ()
    countries = countries_at(latitude, longitude)
    if not countries:
        return ()
    keys = area_keys(to_point(latitude, longitude), countries)
    return tuple(Area(key, _field(key, "name")) for key in keys)


def names(key: str) -> set[str]:
    """Every name by which people may search for an area. An unknown key has none."""
    return set(json.loads(_field(key, "names") or "[]"))


def label(area: Area, language: str) -> str:
    """The name to write as a keyword, in a language given by its ISO 639-1 code, or else in English."""
    labels: dict[str, str] = json.loads(_field(area.key, "labels") or "{}")
    return labels.get(language, area.name)


def _field(key: str, column: str) -> str:
    rows = shared_database().query(f"SELECT {column} FROM areas WHERE key = :key", key=key)
    return rows[0][0] if rows else ""
