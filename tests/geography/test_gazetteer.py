import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from fuzzytagger.geography.area import Area
from fuzzytagger.geography.building.usual_names import read_usual_names
from fuzzytagger.geography.gazetteer import label, locate, names

EIFFEL_TOWER = 48.8584, 2.2945
MARIENPLATZ = 48.1374, 11.5755
ST_IVES_HARBOUR = 50.2140, -5.4790
SHIBUYA = 35.6595, 139.7005
TIMES_SQUARE = 40.7580, -73.9855


def path(*position):
    return [area.name for area in locate(*position)]


def all_names(*position):
    return {name for area in locate(*position) for name in names(area.key)}


def test_areas_come_widest_first_with_their_keys():
    assert locate(*EIFFEL_TOWER)[:3] == (
        Area("FR", "France"),
        Area("FR.11", "Île-de-France"),
        Area("2988507", "Paris"),
    )


def test_a_harbour_has_its_town_and_county():
    assert path(*ST_IVES_HARBOUR) == ["United Kingdom", "England", "Cornwall", "St Ives"]


def test_a_suburb_has_its_city():
    assert path(-33.8910, 151.2770) == ["Australia", "New South Wales", "Sydney", "Bondi Beach"]


def test_a_quarter_has_its_borough_and_its_city():
    assert path(40.7140, -73.9570)[2:] == ["New York City", "Brooklyn", "Williamsburg"]
    assert "New York" in names(locate(40.7140, -73.9570)[2].key)


def test_a_quarter_beside_the_centre_is_named_too():
    assert path(51.5130, -0.1340)[-2:] == ["London", "Soho"]


def test_a_town_beside_a_city_is_not_its_suburb():
    assert "Berlin" not in all_names(52.3990, 13.0580)


def test_a_famous_city_is_no_suburb_of_a_larger_neighbour():
    assert path(14.5896, 120.9747)[2] == "Manila"


def test_a_county_does_not_answer_for_the_town_it_is_named_after():
    assert path(43.4680, 11.0430) == ["Italy", "Tuscany", "San Gimignano"]


@pytest.mark.parametrize(
    ("position", "country"),
    [
        ((47.6560, 9.1720), "DE"),  # Konstanz
        ((47.6500, 9.1750), "CH"),  # Kreuzlingen, 700 m away
        ((41.9022, 12.4539), "VA"),
        ((21.0285, 105.8540), "VN"),  # Hanoi is in Bangkok's time zone
        ((42.6630, 21.1620), "XK"),  # Pristina is in Belgrade's
    ],
)
def test_every_area_is_on_the_right_side_of_a_border(position, country):
    areas = locate(*position)
    assert areas[0].key == country
    assert all(area.key.startswith(country) or area.key.isdigit() for area in areas)


def test_a_boat_just_off_the_coast_is_at_the_town():
    assert path(43.5380, 7.0150)[-1] == "Cannes"


def test_a_mountain_far_from_towns_has_its_county_and_no_town():
    assert path(54.4540, -3.2110) == ["United Kingdom", "England", "Cumbria"]


@pytest.mark.parametrize(
    ("position", "country"),
    [
        ((24.0, 10.0), "Algeria"),
        ((44.4600, -110.8300), "United States"),  # Yellowstone is in Wyoming, and its nearest town in Montana
        ((72.0, -40.0), "Greenland"),
        ((-31.5500, 159.0800), "Australia"),  # Lord Howe Island has a time zone, and no town
        ((-90, 0), "Antarctica"),
        ((-64.8200, -63.4900), "Antarctica"),
    ],
)
def test_a_wilderness_has_only_its_country(position, country):
    assert path(*position) == [country]


@pytest.mark.parametrize("longitude", [179.99, 180, -180, -179.99])
def test_an_island_on_the_date_line_is_found_from_both_sides(longitude):
    assert path(-16.8, longitude)[0] == "Fiji"


@pytest.mark.parametrize("position", [(0, 0), (56.0, 3.0), (30.0, -40.0), (90, 0), (0, 180)])
def test_the_open_sea_is_no_place(position):
    assert locate(*position) == ()


@pytest.mark.parametrize("position", [(math.nan, 2), (48, math.nan), (91, 2), (48, 362.3), (-math.inf, 0)])
def test_numbers_that_are_no_position_are_no_place(position):
    assert locate(*position) == ()


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        (ST_IVES_HARBOUR, {"St Ives", "Saint Ives", "Cornwall", "England", "UK", "Great Britain"}),
        (MARIENPLATZ, {"München", "Munich", "Bavaria", "Bayern", "Germany", "Deutschland", "Allemagne"}),
        (SHIBUYA, {"東京", "Tokyo", "Japan", "日本"}),
        (TIMES_SQUARE, {"Manhattan", "New York", "NYC", "USA", "United States of America"}),
        ((43.7731, 11.2560), {"Florence", "Firenze", "Tuscany", "Toscana", "Toskana", "Italia"}),
        ((18.9220, 72.8347), {"Mumbai", "Bombay"}),
    ],
)
def test_a_place_has_its_english_local_and_usual_names(position, expected):
    assert expected <= all_names(*position)


@pytest.mark.parametrize(
    ("position", "unwanted"),
    [
        (MARIENPLATZ, {"MUC", "mu ni hei"}),
        ((36.1700, -115.1400), {"LAS", "Old Town", "Westside"}),
        ((45.7578, 4.8320), {"Lion"}),
        ((40.4168, -3.7038), {"MAD", "Pain"}),
    ],
)
def test_codes_nicknames_and_english_words_are_not_names(position, unwanted):
    assert unwanted.isdisjoint(all_names(*position))


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["Germany", "Bavaria", "Munich"]),
        ("de", ["Deutschland", "Bayern", "München"]),
        ("es", ["Alemania", "Baviera", "Múnich"]),
        ("nl", ["Duitsland", "Beieren", "Munich"]),
        ("xx", ["Germany", "Bavaria", "Munich"]),
    ],
)
def test_labels_are_in_the_owners_language_or_else_in_english(language, expected):
    assert [label(area, language) for area in locate(*MARIENPLATZ)] == expected


def test_a_city_takes_its_label_from_the_region_of_the_same_name():
    vienna = locate(48.2085, 16.3720)[2]
    assert label(vienna, "nl") == "Wenen"


def test_an_unknown_area_has_no_names_and_keeps_its_label():
    assert names("ZZ.99") == set()
    assert label(Area("ZZ.99", "Atlantis"), "de") == "Atlantis"


def test_every_usual_name_belongs_to_an_area():
    assert [key for key, usual in read_usual_names().items() if usual.english not in names(key)] == []


def test_threads_get_the_same_answers():
    positions = [EIFFEL_TOWER, MARIENPLATZ, SHIBUYA, TIMES_SQUARE] * 50
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda position: locate(*position), positions))
    assert found == [locate(*position) for position in positions]
