"""Positions as points in space, where the date line and the poles need no care."""

import math

EARTH_RADIUS_KM = 6371

Point = tuple[float, float, float]


def to_point(latitude: float, longitude: float) -> Point:
    """A position in kilometres from the Earth's centre.

    Up to 100 km, the straight line between two points is within two metres of the way over the ground.
    """
    north, east = math.radians(latitude), math.radians(longitude)
    from_axis = EARTH_RADIUS_KM * math.cos(north)
    return from_axis * math.cos(east), from_axis * math.sin(east), EARTH_RADIUS_KM * math.sin(north)
