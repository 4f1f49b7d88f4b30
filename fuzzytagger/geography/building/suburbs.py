"""Which city a suburb belongs to. GeoNames has no outlines, so a town is taken for a disc.

The constants were chosen on benchmarks/places_tuning.tsv.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from scipy.spatial import KDTree

from fuzzytagger.geography.building.sources import Town

RADIUS_OF_A_MILLION_KM = 10.0
# Large cities are denser than small ones, so the radius grows more slowly than the square root.
RADIUS_EXPONENT = 0.4
# Cities that were built for the car are wider than others of their population.
SPRAWL = dict.fromkeys(("AU", "CA", "NZ", "US"), 1.4)

# How far a city reaches, in its own radii, depends on the borders between it and the suburb.
REACH_IN_OWN_DIVISION = 1.8
REACH_IN_COUNTY = 1.4
REACH_IN_REGION = 1.0
REACH_IN_COUNTRY = 0.5
# A region or county is a city's own if the city has this share of the people of all its towns. The share is
# low because the people of a suburb are counted twice.
MIN_SHARE_OF_OWN_DIVISION = 0.4
# The larger a town is, the deeper inside the city it must lie: by this part of its own radius.
SUBURB_DEPTH = 0.5
# A neighbour that is more prominent than this, beside the city, is a city in its own right.
MAX_SUBURB_PROMINENCE = 0.2

MIN_CITY_POPULATION = 15_000
MIN_BOROUGH_POPULATION = 1_000_000


def radius(town: Town) -> float:
    """The radius of a town's built-up area, in kilometres."""
    size = math.pow(town.population / 1e6, RADIUS_EXPONENT)
    return RADIUS_OF_A_MILLION_KM * size * SPRAWL.get(town.country, 1)


def prominence(town: Town) -> int:
    """How large and how well known a town is, going by the number of its names.

    By population alone, Manila would be a suburb of Quezon City.
    """
    return town.population * (1 + len(town.alternate_names))


def find_cities(towns: Sequence[Town]) -> dict[Town, Town]:
    """The city of each town that is a suburb. A city is never a suburb itself."""
    people: Counter[str | tuple[str, str]] = Counter()
    for town in towns:
        people[town.region] += town.population
        people[town.region, town.county] += town.population

    tree = KDTree([town.point for town in towns])
    cities: dict[Town, Town] = {}
    remoteness: dict[Town, float] = {}
    for city in sorted(towns, key=prominence, reverse=True):
        if city.population < MIN_CITY_POPULATION or city in cities:
            continue
        for index in tree.query_ball_point(city.point, REACH_IN_OWN_DIVISION * radius(city)):
            town = towns[index]
            if town.country != city.country or prominence(town) > MAX_SUBURB_PROMINENCE * prominence(city):
                continue
            distance = math.dist(city.point, town.point) + SUBURB_DEPTH * radius(town)
            share_of_reach = distance / (radius(city) * _reach(city, town, people))
            if share_of_reach < remoteness.get(town, 1):
                cities[town], remoteness[town] = city, share_of_reach
    return cities


def _reach(city: Town, town: Town, people: Counter[str | tuple[str, str]]) -> float:
    # A city-state has no regions, or only some of its towns have one.
    if city.region and town.region and town.region != city.region:
        return REACH_IN_COUNTRY
    same_county = town.county == city.county
    shared_division = (city.region, city.county) if same_county else city.region
    if city.population >= MIN_SHARE_OF_OWN_DIVISION * people[shared_division]:
        return REACH_IN_OWN_DIVISION
    return REACH_IN_COUNTY if same_county else REACH_IN_REGION


def find_boroughs(cities: Mapping[Town, Town]) -> dict[Town, Town]:
    """The borough of each suburb that lies in one, as Williamsburg does in Brooklyn.

    A borough is a very large suburb that fills a county: the county's other suburbs are all its parts.
    """
    by_county: dict[tuple[Town, str], list[Town]] = defaultdict(list)
    for suburb, city in cities.items():
        if suburb.county:
            by_county[city, suburb.county].append(suburb)
    boroughs: dict[Town, Town] = {}
    for suburbs in by_county.values():
        largest = max(suburbs, key=lambda town: town.population)
        parts = [town for town in suburbs if town is not largest]
        fills_county = largest.population >= MIN_SHARE_OF_OWN_DIVISION * sum(t.population for t in suburbs)
        if largest.population >= MIN_BOROUGH_POPULATION and fills_county:
            boroughs |= dict.fromkeys(parts, largest)
    return boroughs
