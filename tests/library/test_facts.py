import json
from datetime import datetime

from tests.support import TREE, edit_keywords, found, keywords_in, photo, spells, synced

PARIS = ("-GPSLatitude*=48.8584", "-GPSLongitude*=2.2945")
ISTANBUL = ("-GPSLatitude*=41.0086", "-GPSLongitude*=28.9802")
AS_KEYWORDS = 'places = "keywords"'


def decoded_and_written(library, path):
    outcomes = []
    report = library.tag(path, each=outcomes.append)
    return sum(outcome.decoded for outcome in outcomes), report.written


def located(tmp_path, *arguments):
    edit_keywords(path := photo(tmp_path / "photos" / "a.jpg"), *arguments)
    return path


def test_a_place_is_found_but_stays_out_of_the_file_and_goes_with_its_position(library, tmp_path):
    library.tag(path := located(tmp_path, *PARIS))
    assert found(library, "place:Paris") == {path}
    assert library.photo(path).as_json()["place"][-1] == "France"
    assert not spells(path, "Paris")

    edit_keywords(path, "-GPS:all=")
    synced(library, path)
    assert found(library, "place:Paris") == set()


def test_the_setting_writes_places_as_keywords_and_takes_them_back(open_library, tmp_path):
    open_library().tag(path := located(tmp_path, *PARIS))
    library = open_library(AS_KEYWORDS + '\nlanguage = "de"')
    assert decoded_and_written(library, path) == (0, 1)
    assert {"Frankreich", "Paris"} <= set(keywords_in(path))
    assert "Auto tags|Orte|Frankreich" in keywords_in(path, TREE)
    assert found(library, "Orte|Frankreich") == {path}
    assert (
        library.explain(path, "paris", locate=False).words[0].verdict
        == "The photo's GPS position lies there."
    )
    assert library.tag(path).written == 0

    open_library("").tag(path)
    assert not spells(path, "Paris")


def test_a_place_that_the_owner_removed_stays_away(open_library, tmp_path):
    (library := open_library(AS_KEYWORDS)).tag(path := located(tmp_path, *PARIS))
    library.remove("Paris", path)
    library.tag(path)
    assert {"France", "Paris"} & set(keywords_in(path)) == {"France"}


def test_a_name_on_a_face_is_found(library, tmp_path):
    region = (
        "-RegionInfo={RegionList=[{Area={X=0.5,Y=0.5,W=0.2,H=0.2,Unit=normalized},Name=Quillon,Type=Face}]}"
    )
    library.tag(path := located(tmp_path, region, "-PersonInImage=Ben Okri"))
    assert found(library, "Quillon") == found(library, "okri") == {path}


def test_the_day_of_saving_beats_the_day_of_copying_and_a_later_save_does_not_move_it(library, tmp_path):
    library.tag(path := located(tmp_path, "-IFD0:ModifyDate=2011:03:05 10:00:00"))
    edit_keywords(path, "-IFD0:ModifyDate=2024:01:01 10:00:00")
    assert synced(library, path).taken == "2011-03-05T10:00:00"


def test_a_takeout_file_that_arrives_later_is_noticed(library, cat):
    note = cat.with_name("cat.jpg.supplemental-metadata.json")
    note.write_text(json.dumps({"photoTakenTime": {"timestamp": int(datetime(1998, 7, 19, 12).timestamp())}}))
    assert library.watching(cat.parent).affected_by(str(note)) == [str(cat)]
    assert decoded_and_written(library, cat.parent) == (0, 0)
    assert found(library, "July 1998") == {cat}
    assert library.watching(cat.parent).scan_root(cat.parent, (), at_start=True).due.arrivals == []


def test_an_edit_of_a_takeout_file_that_keeps_its_size_is_noticed(library, cat):
    note = cat.with_name("cat.jpg.json")
    for year in 2011, 2012:
        seconds = int(datetime(year, 7, 19, 12).timestamp())
        note.write_text(json.dumps({"photoTakenTime": {"timestamp": seconds}}))
        library.tag(cat.parent)
        assert found(library, str(year)) == {cat}


def test_a_photo_that_was_indexed_without_facts_gains_them_with_no_decoding(library, tmp_path):
    path = located(tmp_path, *PARIS, "-IFD0:ModifyDate=2011:03:05 10:00:00")
    library.tag(path.parent)
    with library.index.writing():
        library.index.put(library.entry(path)._replace(facts=None, taken="2024-01-01T00:00:00"))
    watching, version = library.watching(path.parent), library.model_version()
    assert watching.has_outdated(version)
    assert watching.owed([path.parent], outdated_for=version, retry=False).arrivals == [str(path)]

    assert decoded_and_written(library, path.parent) == (0, 0)
    assert found(library, "place:Paris 2011") == {path}
    assert not watching.has_outdated(version)


def test_facts_outlive_the_cache_and_follow_a_move(library, open_library, tmp_path):
    library.tag((path := located(tmp_path, *ISTANBUL, "-XMP-dc:Title=Minarets")).parent)
    (tmp_path / "photos" / "Levant").mkdir()
    moved = path.rename(tmp_path / "photos" / "Levant" / "b.jpg")
    library.tag(tmp_path / "photos")
    library.index.cache.delete()
    assert found(open_library(), "place:Istanbul text:minarets name:Levant name:b.jpg") == {moved}
    assert found(open_library(), "name:a.jpg") == set()
