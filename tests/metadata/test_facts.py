import json
from datetime import datetime
from pathlib import Path

import pytest
from PIL import PngImagePlugin

from fuzzytagger.facts import Facts
from fuzzytagger.metadata.names import stamp, takeout_name
from fuzzytagger.metadata.photo import read
from tests.support import edit_keywords, exiftool, outside_data, photo

SYDNEY = ("-GPSLatitude*=-33.8908", "-GPSLongitude*=151.2743")
NOON = int(datetime(1998, 7, 19, 12).timestamp())
WRITTEN = [
    (("-XMP-dc:Title=Dawn", "-IPTC:Headline=Early"), Facts(title="Dawn", other_texts=("Early",))),
    (("-XPTitle=浅草", "-XPComment=Été"), Facts(title="浅草", caption="Été")),
    (("-EXIF:UserComment=Grüße aus Köln",), Facts(caption="Grüße aus Köln")),
    (("-EXIF:ImageDescription=OLYMPUS DIGITAL CAMERA   ",), Facts()),
    (("-IPTC:City=Bergen", "-XMP-iptcCore:Location=Bryggen"), Facts(place_fields=("Bryggen", "Bergen"))),
    (("-LocationShown={City=Rome,CountryName=Italy}",), Facts(place_fields=("Rome", "Italy"))),
    (SYDNEY, Facts(position=(-33.8908, 151.2743))),
    (("-XMP:GPSLatitude=40.5", "-XMP:GPSLongitude=-73.25"), Facts(position=(40.5, -73.25))),
    (("-GPSLatitude*=0", "-GPSLongitude*=0"), Facts()),
    (
        ("-Make=NIKON CORPORATION", "-Model=NIKON D750", "-LensModel=50mm"),
        Facts(camera="NIKON D750", lens="50mm"),
    ),
    (("-Make=Apple", "-Model=iPhone 11", "-EXIF:Rating=4"), Facts(camera="Apple iPhone 11", rating=4)),
    (("-XMP:Rating=-1",), Facts(rating=-1)),
]


@pytest.mark.parametrize(("arguments", "expected"), WRITTEN)
def test_what_exiftool_writes_is_read(tmp_path, arguments, expected):
    edit_keywords(path := photo(tmp_path / "a.jpg"), *arguments)
    assert read(path).facts == expected


def test_a_sidecar_is_trusted_more_than_the_photo(tmp_path):
    edit_keywords(path := photo(tmp_path / "a.jpg"), "-XMP:Rating=4", "-XMP-dc:Title=Old", *SYDNEY)
    newer = "-XMP:Rating=0", "-XMP-dc:Title=New", "-XMP:GPSLatitude=1", "-XMP:GPSLongitude=2"
    exiftool(*newer, "-o", tmp_path / "a.jpg.xmp")
    assert read(path).facts == Facts(title="New", other_texts=("Old",), position=(1, 2))


def test_the_positions_of_real_cameras_are_those_that_exiftool_reports():
    listed = json.loads(
        exiftool("-r", "-j", "-n", "-GPSPosition", "--ext", "xmp", outside_data("camera-files"))
    )
    located = [each for each in listed if any(map(float, each.get("GPSPosition", "").split()))]
    assert len(located) > 20
    for each in located:
        expected = tuple(map(float, each["GPSPosition"].split()))
        assert read(Path(each["SourceFile"])).facts.position == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("text", ["Sat, 05 Mar 2011 10:00:00 GMT", "2011:03:05 10:00:00", "2011-03-05T10:00"])
@pytest.mark.parametrize("compressed", [False, True])
def test_a_pngs_own_date(tmp_path, text, compressed):
    (info := PngImagePlugin.PngInfo()).add_text("Creation Time", text, zip=compressed)
    found = read(photo(tmp_path / "a.png", pnginfo=info))
    assert (found.taken, found.saved) == (None, "2011-03-05T10:00:00")


@pytest.mark.parametrize(
    ("name", "beside"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-bearbeitet(1).jpg", "a.jpg(1).json"),
        ("PXL_20230817_175514506.PORTRAIT.jpg", "PXL_20230817_175514506.PORTRAIT.jpg.supplement.json"),
        ("x" * 47 + ".jpg", "x" * 46 + ".json"),
    ],
)
def test_each_of_takeouts_naming_styles(name, beside):
    assert takeout_name(name, {beside, "b.jpg.json"}) == beside


def test_a_numbered_photo_does_not_take_the_file_of_its_namesake():
    assert takeout_name("a(1).jpg", {"a.jpg.json", "a.jpg(2).json"}) is None


def test_takeout_gives_what_the_photo_lacks(tmp_path):
    edit_keywords(path := photo(tmp_path / "a.jpg"), "-ModifyDate=2020:01:01 00:00:00")
    note = {"photoTakenTime": {"timestamp": str(NOON)}, "description": "Hay", "people": [{"name": "Ben"}]}
    (tmp_path / "a.jpg.json").write_text(json.dumps(note | {"geoData": {"latitude": 1.5, "longitude": 2}}))
    found = read(path)
    assert (found.taken, found.people, found.stamp) == ("1998-07-19T12:00:00", {"Ben"}, stamp(path))
    assert found.facts == Facts(caption="Hay", position=(1.5, 2))
    edit_keywords(path, "-DateTimeOriginal=2005:05:05 05:05:05")
    assert read(path).taken == "2005-05-05T05:05:05"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "[" * 9999,
        '{"boxes": []}',
        '{"photoTakenTime": {"timestamp": 1e99}}',
        '{"photoTakenTime": 3}',
    ],
    ids=len,
)
def test_a_json_file_that_is_not_takeouts_says_nothing(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    found = read(path := photo(tmp_path / "a.jpg"))
    assert (found.taken, found.facts, found.stamp) == (None, Facts(), stamp(path))
