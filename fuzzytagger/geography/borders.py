"""Which country a position lies in. The outlines of time zones follow borders and territorial waters."""

from fuzzytagger.geography.database import shared_database

ANTARCTICA = "AQ"
# Research stations keep the time of their home countries, so the zones south of here name no country.
ANTARCTIC_LATITUDE = -60


def zone_at(latitude: float, longitude: float) -> str | None:
    """The time zone of a position, or None on the open sea."""
    import tzfpy  # its outlines take 30 MB, which a caller that only wants names has no use for

    zones = (zone for zone in tzfpy.get_tzs(longitude, latitude) if not zone.startswith("Etc/GMT"))
    return next(zones, None)


def countries_at(latitude: float, longitude: float) -> list[str]:
    """The keys of the countries that a position may lie in: none at sea, and two in a few shared zones."""
    zone = zone_at(latitude, longitude)
    if zone is None:
        return []
    if latitude < ANTARCTIC_LATITUDE:
        return [ANTARCTICA]
    rows = shared_database().query("SELECT country FROM zones WHERE zone = :zone", zone=zone)
    return [country for (country,) in rows]
