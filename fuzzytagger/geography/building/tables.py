"""Filling the database's tables."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing

from fuzzytagger.geography.building.divisions import find_counties, name_regions
from fuzzytagger.geography.building.iso import name_country, read_subdivisions
from fuzzytagger.geography.building.naming import Naming
from fuzzytagger.geography.building.sources import Town, read_countries, read_towns
from fuzzytagger.geography.building.suburbs import find_boroughs, find_cities, radius
from fuzzytagger.geography.building.town_names import name_town
from fuzzytagger.geography.building.usual_names import apply_usual_names
from fuzzytagger.geography.building.zones import zone_countries
from fuzzytagger.geography.database import SCHEMA

# A position goes to the town that is nearest for its weight, which is this power of its population. A town
# with 16 times the people wins from twice as far.
WEIGHT_EXPONENT = 0.25


def build_database() -> bytes:
    """The contents of the SQLite file."""
    countries = read_countries()
    subdivisions = read_subdivisions(countries)
    towns, region_names = read_towns()
    regions = name_regions(region_names, subdivisions)
    counties = find_counties(towns, regions, subdivisions)
    cities = find_cities(towns)
    boroughs = find_boroughs(cities)

    namings = {key: name_country(key, country) for key, country in countries.items()}
    namings |= regions
    namings |= {county.code: county.naming for county in counties.values()}
    namings |= {town.key: name_town(town, regions.get(town.region)) for town in towns}
    apply_usual_names(namings)

    wider = {}
    for town in towns:
        # The county stands above the city, so it must be the city's too.
        county = counties.get(town)
        county_keys = [county.code] if county and county is counties.get(cities.get(town, town)) else []
        town_keys = [larger[town].key for larger in (cities, boroughs) if town in larger]
        wider[town] = [town.country, town.region, *county_keys, *town_keys]

    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(SCHEMA)
        _insert_areas(connection, namings)
        _insert_towns(connection, wider)
        connection.executemany("INSERT INTO zones VALUES (?, ?)", zone_countries(towns))
        connection.commit()
        return connection.serialize()


def _insert_areas(connection: sqlite3.Connection, namings: Mapping[str, Naming]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    for key, naming in namings.items():
        row = key, naming.english, encode(sorted(naming.searchable_names())), encode(naming.labels)
        connection.execute("INSERT INTO areas VALUES (?, ?, ?, ?)", row)


def _insert_towns(connection: sqlite3.Connection, wider: Mapping[Town, Sequence[str]]) -> None:
    for town, keys in wider.items():
        size, weight = radius(town), town.population**WEIGHT_EXPONENT
        row = int(town.key), town.country, " ".join(keys), *town.point, size, weight
        connection.execute("INSERT INTO towns VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        bounds = [centre + side for centre in town.point for side in (-size, size)]
        connection.execute("INSERT INTO extents VALUES (?, ?, ?, ?, ?, ?, ?)", (int(town.key), *bounds))
