"""Naming regions and counties, by finding GeoNames' English names among ISO's subdivisions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from fuzzytagger.geography.building.iso import Subdivision
from fuzzytagger.geography.building.naming import Naming, plain_words
from fuzzytagger.geography.building.region_codes import REGION_CODES
from fuzzytagger.geography.building.sources import Town

# Words that one source puts around a division's name and the other doesn't.
GENERIC_WORDS = frozenset(
    """
    autonoma autonomous canton city county de del della departement department des di district du governorate
    krai kray la municipality oblast of prefecture province provincia provincie region republic sheng state
    the voivodeship
    """.split()  # noqa: SIM905
)
# Enough for two ways to transcribe one name, and not for "North Holland" and "South Holland".
MIN_SIMILARITY = 0.88


class SubdivisionFinder:
    """Finds one country's subdivisions by any of their names. Of two namesakes, it finds the first."""

    def __init__(self, subdivisions: Iterable[Subdivision]) -> None:
        self._by_code: dict[str, Subdivision] = {}
        self._by_name: dict[str, Subdivision] = {}
        self._by_core: dict[str, Subdivision] = {}
        for subdivision in subdivisions:
            self._by_code[subdivision.code] = subdivision
            self._by_name.setdefault(subdivision.naming.english, subdivision)
            for name in subdivision.naming.all_names():
                self._by_core.setdefault(_core(name), subdivision)

    def find(self, name: str) -> Subdivision | None:
        return self._by_name.get(name) or self._by_core.get(_core(name))

    def find_region(self, name: str) -> Subdivision | None:
        """Nearly every region is in ISO's list, so for these a similar name will do."""
        if subdivision := self._by_code.get(REGION_CODES.get(name, "")) or self.find(name):
            return subdivision
        similar = get_close_matches(_core(name), self._by_core, 1, MIN_SIMILARITY)
        return self._by_core[similar[0]] if similar else None


def name_regions(
    regions: Mapping[str, str], subdivisions: Mapping[str, Sequence[Subdivision]]
) -> dict[str, Naming]:
    """The names of each region, by its key. One that ISO doesn't list has only its English name."""
    finders = {
        country: SubdivisionFinder(sorted(listed, key=lambda subdivision: subdivision.has_parent))
        for country, listed in subdivisions.items()
    }
    namings = {}
    for key, name in regions.items():
        naming = namings[key] = Naming(name, others={_short_name(name)})
        finder = finders.get(key.partition(".")[0])
        if finder and (subdivision := finder.find_region(name)):
            naming.labels |= subdivision.naming.labels
            naming.others |= subdivision.naming.all_names()
    return namings


def find_counties(
    towns: Iterable[Town], regions: Mapping[str, Naming], subdivisions: Mapping[str, Sequence[Subdivision]]
) -> dict[Town, Subdivision]:
    """The county of each town that lies in a well-known one, which is one that ISO lists below a region.

    A county that is named after one of its towns is left out: who searches for Siena means the town.
    So is one that is its whole region.
    """
    finders = {
        country: SubdivisionFinder(subdivision for subdivision in listed if subdivision.has_parent)
        for country, listed in subdivisions.items()
    }
    by_county: dict[tuple[str, str], list[Town]] = defaultdict(list)
    for town in towns:
        if town.county and town.country in finders:
            by_county[town.country, town.county].append(town)
    counties: dict[Town, Subdivision] = {}
    for (country, name), members in by_county.items():
        if county := finders[country].find(name):
            taken = {name for town in members for name in (town.name, *town.alternate_names)}
            if region := regions.get(members[0].region):
                taken |= region.all_names()
            if _core(county.naming.english) not in map(_core, taken):
                counties |= dict.fromkeys(members, county)
    return counties


def _core(name: str) -> str:
    """What is left of a name to compare: "Provincia di Siena" and "Siena" have the same core."""
    words = plain_words(name)
    return "".join(word for word in words if word not in GENERIC_WORDS) or "".join(words)


def _short_name(name: str) -> str:
    """A region as people say it, such as "Waikato" for "Waikato Region"."""
    rest, _, last = name.rpartition(" ")
    return rest if rest and last.lower() in GENERIC_WORDS else name
