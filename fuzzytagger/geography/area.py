"""A named part of the world."""

from typing import NamedTuple


class Area(NamedTuple):
    """A country, a region or a town, with its usual English name."""

    key: str  # stable and unique: "FR" for a country, "FR.11" for a region, "2988507" for a town
    name: str
