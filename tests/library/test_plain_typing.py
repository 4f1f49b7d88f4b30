from datetime import date
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fuzzytagger import TaggerError
from fuzzytagger.facts import Facts
from fuzzytagger.geography.gazetteer import locate
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.query.parse import quote
from fuzzytagger.library.search.dates import Dates
from fuzzytagger.library.search.saying import said
from fuzzytagger.library.search.wording import wordings
from tests.support import words

EIFFEL_TOWER, BONDI, ST_IVES = (48.8584, 2.2945), (-33.8908, 151.2743), (50.2138, -5.4791)
SYNTAX = 'Rock (live) or "not" date:2019 AND NEAR(a b) * 50%'
PHOTOS = {
    "2019/SummerTrip/bus.jpg": ("2019-06-14", ["bus"], Facts(position=EIFFEL_TOWER, camera="Canon EOS 80D")),
    "2019/Anna's birthday/cake.jpg": ("2019-03-09", ["cake"], Facts(title="Woman of the year", rating=5)),
    "Down under/surf.jpg": ("2020-01-15", ["beach"], Facts(position=BONDI, rating=3)),
    "Cornwall/IMG_0412.CR2": ("2022-08-02", ["boat"], Facts(position=ST_IVES, caption="Grandad snoozed")),
    "東京旅行/night.jpg": ("2023-04-03", [], Facts(title="浅草の夜", other_texts=("서울의 밤", "Tromsø"))),
    "Safari/zebra.jpg": (
        "2017-09-20",
        ["zebra"],
        Facts(place_fields=("Serengeti", "Tanzania"), lens="70-200mm"),
    ),
    "Pets/cat.jpg": ("2018-02-10", ["cat", "winter"], Facts(rating=-1)),
    "Cat show tickets/ticket.jpg": ("1998-12-24", [], Facts(caption=SYNTAX)),
    "Gigs (or not)/gig.jpg": ("2001-10-10", [], Facts()),
}
FACES = {"cake": ("Anna Smith",), "gig": ("April Jones",)}
OWNERS = {"cat": [["Pets", "Rex"]], "gig": [["Places", "Norway", "Old Bergen"]]}


@pytest.fixture
def search(library):
    with library.index.writing():
        for path, (day, predicted, facts) in PHOTOS.items():
            stem, areas = Path(path).stem, locate(*facts.position) if facts.position else ()
            entry = Entry(f"/srv/cloud/Library/{path}", fingerprint=path, taken=f"{day}T12:00:00")
            keywords = words(OWNERS.get(stem, ()), dict.fromkeys(predicted, 0.9))
            library.index.put(
                entry._replace(
                    keywords=keywords, faces=FACES.get(stem, ()), facts=facts._replace(areas=areas)
                )
            )
    return library.search


def stems(results):
    return " ".join(sorted(photo.path.stem for photo in results))


EXPECTED = {
    "bus": [
        *("Paris", "photos from france", "Frankreich", "place:Paris", "buses in Paris", "Paris, France"),
        *("canon 80d", "camera:canon", "summer trip", "SummerTrip", "name:trip", "june 2019", "14 June 2019"),
        *("June 14th, 2019", "jun 2019", "2019-06", "14.06.2019", "6/14/2019", "summer 2019", "bus?"),
        *("June 14", "14th of June", "May to July 2019"),
    ],
    "cake": [
        *("Anna", "anna smith", "person:Smith", "Anna's birthday", "Anna’s birthday", "March", "cake 2019"),
        *("rating:5", "rating:>=4", "rating:4+", "text:woman", "woman of the year", "any:birthdays"),
    ],
    "surf": ["Sydney", "Australia", "New South Wales", "summer 2020", "down under", "rating:1..4"],
    "IMG_0412": [
        *("UK", "England", "St Ives", "st. ives", "cornwall 2022", "IMG_0412", "img0412.cr2", "412"),
        *("grandad", "is:raw", "Grandad's boat", ["place:St Ives"], ["text:grandad snoozed"]),
    ],
    "night": ["東京", "旅行", "浅草", "서울", "tromso", "spring 2023", "after 2022"],
    "zebra": ["serengeti", "zebras in Tanzania", "camera:70-200", "2015-2017", "2016 to 2017", "autumn 2017"],
    "cat": [
        "cat",
        "show me cats",
        "pictures of Rex",
        "keyword:rex",
        "winter",
        "winter 2018",
        "2018 winter",
        "rating:-1",
    ],
    "ticket": ["name:ticket", "1990s", "before 2000", "winter 1998", f"text:{quote(SYNTAX)}", quote(SYNTAX)],
    "gig": ['"Gigs (or not)"', ["name:Gigs (or not)"], "place:Bergen", "person:april"],
    "cat ticket": ["any:cat", "any:cats"],
    "IMG_0412 bus surf": ["summer"],  # January is summer in Sydney
    "gig night": ["April"],
    "bus cake": ["2019"],
    "": [
        *(
            "Wales",
            "京旅行東",
            "cloud",
            "srv",
            "winter 2020",
            "with",
            "place:Anna",
            "keyword:Anna",
            "person:Paris",
            "is:video",
        ),
        *('"snoozed grandad"', 'text:"の夜 서울"', "text:*", "name:%", "xqzvt", '"2018"'),
    ],
}


def test_plain_typing_finds_what_was_meant(search):
    wanted = {str(query): stems for stems, queries in EXPECTED.items() for query in queries}
    assert {str(query): stems(search(query)) for queries in EXPECTED.values() for query in queries} == wanted


def test_a_keyword_matches_keywords_only_and_says_what_else_there_is(search, library):
    found = search("cats not dog")
    assert (stems(found), found.more.query) == ("cat", "any:cats not dog")
    assert [photo.path.stem for photo in library.browsing.photos(found.more.ids)] == ["ticket"]
    assert stems(search(found.more.query)) == "cat ticket"
    assert search("zebra").more is None
    assert search("not cat").more is None


@pytest.mark.parametrize(
    ("query", "reading"),
    [
        ("photos of dogs at the beach", "keyword “dogs” and keyword “beach”"),
        ("a red car in Paris in 2019", "description “red car” and “Paris” (place) and date 2019"),
        ("person riding a horse", "description “person riding a horse”"),
        ("Rex yawning", "description “yawning” and keyword “Rex”"),
        ("woman", "“woman” (title or caption) or description “woman”"),
        ("cat snoozed", "(keyword “cat” and “snoozed” (title or caption)) or description “cat snoozed”"),
        ("boat snoozed", "keyword “boat” and “snoozed” (title or caption)"),
        ('"red car"', "“red car” (found nowhere)"),
        ("bus not (red or date:..2010)", "keyword “bus” and not (description “red” or date up to 2010)"),
    ],
)
def test_the_reading_is_told(search, query, reading):
    assert search(query).reading == reading


@pytest.mark.parametrize(
    "negation",
    [
        "not in Paris",
        "not taken in France",
        "not from 2019",
        "not the bus",
        "without a bus",
        "no buses",
        "except Paris",
        "except in place:Paris",
        "other than (Paris or Rome)",
        "-bus",
        "-Paris",
        '-"bus"',
    ],
)
def test_a_negation_excludes_what_was_meant(search, negation):
    assert stems(search(f"(bus or zebra) {negation}")) == "zebra"


def test_a_word_that_only_looks_like_a_negation_is_none(search, library):
    with library.index.writing():
        facts = Facts(title="Doctors without Borders")
        library.index.put(Entry("/srv/cloud/Library/gala.jpg", fingerprint="gala", facts=facts))
    assert stems(search("doctors without borders")) == "gala"
    assert search("no entry").reading == "description “no entry”"


def test_a_typo_after_not_gets_a_suggestion_although_photos_are_found(search):
    assert search("not Tanzannia").hints == ["Did you mean “tanzania” for “Tanzannia”?"]


@pytest.mark.parametrize(
    ("query", "reading"),
    [
        ("Paris, France", "“Paris” (place) and “France” (place)"),
        ("#bus", "keyword “bus”"),
        ("'zebra' + buses.", "keyword “zebra” and keyword “buses”"),
        ("photos I took in Paris", "“Paris” (place)"),
        ("my videos from 2019", "is:video and date 2019"),
        ("2019/Anna's birthday", "folder “2019/Anna's birthday”"),
        ("/srv/cloud/Library/Pets", "folder “/srv/cloud/Library/Pets”"),
        *((name, f"“{name}” (found nowhere)") for name in ("IMG_04", "DSC9999", "dog.png", "tag:dog", "/")),
    ],
)
def test_what_describes_no_picture_is_no_description(search, query, reading):
    assert search(query).reading == reading


def test_an_unknown_prefix_is_named(search):
    assert search("location:Paris").hints[0].startswith("`location:` is no prefix. There are any:, keyword:")


def test_a_typo_gets_a_close_suggestion_or_none(search):
    suggestions = {"zebar": "zebra", "Tanzannea": "tanzania", "Sdinye": None, "safri": "safari", "worm": None}
    for typo, meant in {**suggestions, "Pariss": "paris"}.items():
        assert search(typo).hints == ([f"Did you mean “{meant}” for “{typo}”?"] if meant else [])


def test_dates_and_filler_are_read_in_the_owners_language(search, open_library):
    german, french = open_library('language = "de"'), open_library('language = "fr"')
    assert stems(german.search("Fotos vom März 2019")) == stems(french.search("mars 2019")) == "cake"
    assert stems(german.search("Sommer 2020")) == stems(french.search("été 2020")) == "surf"
    assert stems(german.search("March")) == "cake"


def test_the_name_of_a_place_may_start_with_filler(library, open_library):
    with library.index.writing():
        facts = Facts(areas=locate(34.05, -118.24))
        library.index.put(Entry("/srv/downtown.jpg", fingerprint="downtown", facts=facts))
    assert stems(open_library('language = "es"').search("fotos de Los Angeles")) == "downtown"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("yesterday", "date 2024-02-29"),
        ("last month", "date 2024-02"),
        ("last year", "date 2023"),
        ("last week", "date from 2024-02-19 up to 2024-02-25"),
        ("last summer", "season “summer” and date from 2023-03 up to 2024-02-29"),
        ("04/04/2019", "date 2019-04-04"),
        ("3.4.2019", "date 2019-04-03"),
        ("before June 2019", "date up to 2019-05"),
        ("after 2019-12-31", "date from 2020-01-01"),
        ("after February 2020", "date from 2020-03"),
        ("after 2020", "date from 2021"),
        ("since last year", "date from 2023"),
        ("until 14 June 2019", "date up to 2019-06-14"),
        ("June to August 2019", "date from 2019-06 up to 2019-08"),
        ("between June 2018 and 2019", "date from 2018-06 up to 2019"),
        ("29 February", "day “29 February”"),
        ("30 February", None),
        ("trip to 2019", None),
        ("2018 winter", "season “winter” and date 2018"),
        ("Dec 24", "day “Dec 24”"),
        ("31 June 2019", None),
        ("2019-13", None),
        ("1080", None),
    ],
)
def test_a_date(text, meaning):
    found = Dates(wordings("en"), date(2024, 3, 1)).read(text)
    assert (found and said(found)) == meaning


def test_a_date_that_may_mean_two_days_is_refused(search):
    with pytest.raises(TaggerError, match="2019-04-03 or 2019-03-04"):
        search("cake 03/04/2019")


def test_sorting_by_date_comes_before_the_limit(search):
    assert [photo.path.stem for photo in search("Rex or bus or beach", limit=1)] == ["cat"]
    assert [photo.path.stem for photo in search("Rex or bus or beach", limit=2, sort="date")] == [
        "surf",
        "bus",
    ]


def test_too_many_descriptions_are_refused(search):
    with pytest.raises(TaggerError, match="10 descriptions"):
        search(" or ".join(["xqzvt"] * 11))


def test_a_model_with_no_text_encoder_still_finds_facts(search, open_library):
    papers = open_library('model = "cmrm"')
    assert stems(papers.search("woman")) == "cake"
    assert papers.search("red car").reading == "“red” (found nowhere) and keyword “car”"


def test_a_forgotten_photo_leaves_no_name_behind(search, library):
    library.forget("/srv/cloud/Library/Cornwall")
    assert [search(typo).hints for typo in ("Cornwal", "grandda", "Englnd")] == [[], [], []]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from([*'"()*:|-.,\\\0\udcff²٣', "any:", "of", "1", "2019", "june", "in", " "]), max_size=8
    )
)
def test_any_text_is_searched_or_refused(search, open_library, parts):
    library = open_library('model = "cmrm"')
    for query in "".join(parts), parts:
        try:
            found = library.search(query)
        except TaggerError:
            continue
        assert len(set(found.ids)) == found.total <= len(PHOTOS)
