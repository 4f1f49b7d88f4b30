"""Which countries each time zone covers, going by the towns that lie in it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from fuzzytagger.geography.borders import zone_at
from fuzzytagger.geography.building.sources import Town

# With fewer towns than this, a second country in a zone is an error of position or a disputed strip.
MIN_TOWNS_OF_SECOND_COUNTRY = 50

ZONES_WITHOUT_TOWNS = {
    "America/Adak": "US",
    "America/Danmarkshavn": "GL",
    "America/Resolute": "CA",
    "America/Scoresbysund": "GL",
    "Antarctica/Macquarie": "AU",
    "Asia/Urumqi": "CN",
    "Australia/Eucla": "AU",
    "Australia/Lord_Howe": "AU",
    "Pacific/Kanton": "KI",
    "Pacific/Midway": "UM",
    "Pacific/Wake": "UM",
}


def zone_countries(towns: Iterable[Town]) -> set[tuple[str, str]]:
    """Pairs of a zone and a country. Kosovo shares Belgrade's zone, and northern Vietnam Bangkok's."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for town in towns:
        if zone := zone_at(town.latitude, town.longitude):
            counts[zone][town.country] += 1
    pairs = set(ZONES_WITHOUT_TOWNS.items())
    for zone, by_country in counts.items():
        enough = min(MIN_TOWNS_OF_SECOND_COUNTRY, max(by_country.values()))
        pairs |= {(zone, country) for country, count in by_country.items() if count >= enough}
    return pairs
