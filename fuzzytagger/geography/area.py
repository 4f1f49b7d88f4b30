"""A named part of the world."""

from typing import NamedTuple


class Area(NamedTuple):
    """A country, a region, a county or a town, with its usual English name.

    The key is stable and unique: "FR" for a country, "FR.11" for a region, "GB-CON" for a county, and
    "2988507" for a town, a city or a suburb.
    """

    key: str
    name: str
