"""An example plugin: keywords from what the camera recorded. It reads JPEG, PNG, WebP, AVIF and TIFF."""

import math
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from fuzzytagger import hookimpl

SEASONS = ("winter", "spring", "summer", "autumn")  # in the north, three months each from December
TROPICS = 23.4  # degrees of latitude, which is the tilt of the earth's axis
DUSK = -6  # degrees: with the sun this far below the horizon, twilight is over
LONG_EXPOSURE = 1  # seconds


@hookimpl
def suggest_keywords(path: Path) -> dict[str, float]:
    try:
        with Image.open(path) as image:
            exif = image.getexif()
            camera, gps = exif.get_ifd(IFD.Exif), exif.get_ifd(IFD.GPSInfo)
    except (OSError, Image.DecompressionBombError):  # such as RAW and HEIC files
        return {}
    words = ["long exposure"] if camera.get(Base.ExposureTime, 0) >= LONG_EXPOSURE else []
    taken, latitude = _taken(camera), _latitude(gps)
    # A date says nothing of the season or the light until we know where the photo was taken.
    if taken and latitude is not None:
        if abs(latitude) > TROPICS:
            words.append(SEASONS[(taken.month // 3 + (2 if latitude < 0 else 0)) % 4])
        # A clock can be two hours off the sun, through its time zone and summer time.
        hour = taken.hour + taken.minute / 60
        if all(_sun(taken, hour + error, latitude) < DUSK for error in (-2, 0, 1)):
            words.append("night")
    return dict.fromkeys(words, 1.0)


def _taken(camera: Mapping[int, Any]) -> datetime | None:
    try:
        return datetime.strptime(str(camera.get(Base.DateTimeOriginal))[:19], "%Y:%m:%d %H:%M:%S")
    except ValueError:  # a camera whose clock was never set writes zeros
        return None


def _latitude(gps: Mapping[int, Any]) -> float | None:
    sign = {"N": 1, "S": -1}.get(gps.get(GPS.GPSLatitudeRef, ""))
    degrees = sum(float(part) / 60**place for place, part in enumerate(gps.get(GPS.GPSLatitude, ())))
    return sign * degrees if sign and 0 < degrees <= 90 else None  # phones with no fix write 0, or 0/0


def _sun(day: datetime, hour: float, latitude: float) -> float:
    """The sun's height in degrees, at an hour of solar time."""
    declination = math.radians(-TROPICS * math.cos(math.tau * (day.timetuple().tm_yday + 10) / 365))
    north, turn = math.radians(latitude), math.tau * (hour - 12) / 24
    sine = math.sin(north) * math.sin(declination) + math.cos(north) * math.cos(declination) * math.cos(turn)
    return math.degrees(math.asin(sine))
