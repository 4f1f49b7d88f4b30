import runpy

import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from tests.support import ROOT, photo

suggest = runpy.run_path(ROOT / "plugins" / "exif" / "fuzzytagger_exif.py")["suggest_keywords"]


def camera_photo(path, taken, latitude=None, seconds=0.01):
    exif = Image.Exif()
    exif[IFD.Exif] = {Base.DateTimeOriginal: taken, Base.ExposureTime: seconds}
    if latitude is not None:
        exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "NS"[latitude < 0], GPS.GPSLatitude: (abs(latitude), 0, 0)}
    return photo(path, exif=exif)


@pytest.mark.parametrize(
    ("taken", "latitude", "seconds", "words"),
    [
        pytest.param("2023:12:24 12:00:00", 48, 0.01, {"winter"}, id="Paris"),
        pytest.param("2023:12:24 12:00:00", -34, 0.01, {"summer"}, id="Sydney"),
        pytest.param("2023:04:01 12:00:00", -34, 0.01, {"autumn"}, id="Sydney in April"),
        pytest.param("2023:12:24 23:00:00", 1, 0.01, {"night"}, id="the tropics have no seasons"),
        pytest.param("2023:06:21 23:59:00", 70, 0.01, {"summer"}, id="the midnight sun"),
        pytest.param("2023:06:21 21:30:00", 48, 0.01, {"summer"}, id="a light evening"),
        pytest.param("2023:03:01 02:00:00", 48, 30, {"spring", "night", "long exposure"}, id="all three"),
        pytest.param("2023:12:24 23:00:00", None, 2, {"long exposure"}, id="no position"),
        pytest.param("2023:12:24 23:00:00", 0, 0.01, set(), id="no fix"),
        pytest.param("0000:00:00 00:00:00", 48, 0.01, set(), id="a clock that was never set"),
    ],
)
def test_keywords_follow_from_the_date_the_place_and_the_shutter(tmp_path, taken, latitude, seconds, words):
    assert set(suggest(camera_photo(tmp_path / "a.jpg", taken, latitude, seconds))) == words


def test_a_file_that_it_cannot_read_gets_no_keywords(tmp_path):
    (raw := tmp_path / "a.cr3").write_bytes(b"\0\0\0\x18ftypcrx ")
    assert suggest(raw) == suggest(photo(tmp_path / "bare.png")) == {}
