"""The areas that a position lies in, and their names."""

from fuzzytagger.geography.area import Area


def locate(latitude: float, longitude: float) -> tuple[Area, ...]:
    """The areas of a position, the widest first. No place is known yet."""
    return ()


def names(key: str) -> set[str]:
    """Every name by which people may search for an area."""
    return set()


def label(area: Area, language: str) -> str:
    """The name to write as a keyword."""
    return area.name
