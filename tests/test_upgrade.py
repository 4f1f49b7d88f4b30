"""What the first release stored means the same afterwards."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from unittest.mock import ANY

import pytest
from PIL import Image

from fuzzytagger import Library
from fuzzytagger.model.evaluation.dataset import read_dataset
from tests.support import (
    ROOT,
    TREE,
    edit_keywords,
    keywords_in,
    outside_data,
    photo,
    spells,
    synced,
    words_by,
)
from tests.vision.films import film

FIRST_RELEASE = "45ed966"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Runs Python with the first release's own code, which the project's history has."""
    folder = tmp_path_factory.mktemp("released")
    command = ["git", "archive", "--output", folder / "code.tar", FIRST_RELEASE, "fuzzytagger", "config.toml"]
    if not shutil.which("git") or subprocess.run(command, cwd=ROOT, capture_output=True).returncode:
        pytest.skip("the project's history is not here")
    with tarfile.open(folder / "code.tar") as archive:
        archive.extractall(folder, filter="data")

    def run(script, photos):
        start = "import json, os, subprocess\nfrom fuzzytagger import Library\nlibrary = Library()\n"
        end = "\nprint(json.dumps([each.as_json() for each in library.search()]))\nlibrary.close()"
        environment = os.environ | {"PYTHONPATH": str(folder)}
        command = [sys.executable, "-P", "-c", start + re.sub(r"(?m)^ +", "", script) + end]
        result = subprocess.run(command, cwd=photos, env=environment, capture_output=True, text=True)
        assert not result.returncode, result.stderr
        return json.loads(result.stdout)

    return run


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


@pytest.mark.parametrize("settings", ["", 'write = "sidecar"\nlanguage = "de"', 'write = "none"'])
def test_a_library_in_every_state_opens_whole_and_is_looked_at_again_once(released, home, tmp_path, settings):
    (home / "config.toml").write_text(settings)
    names = [
        "plain",
        "found",
        "added",
        "confirmed",
        "rejected",
        "typed",
        "undone",
        "undone and added",
        "beside",
    ]
    paths = {name: photo(tmp_path / f"{name}.jpg", "coffee", n) for n, name in enumerate(names)}
    edit_keywords(paths["found"], f"-{TREE}=Places|Paris", "-XMP-dc:Subject=Paris", "-IPTC:Keywords=Zürich")
    edit_keywords(f"{paths['beside']}.xmp", "-XMP-dc:Subject=Secret")
    photo(tmp_path / "raw.avif")
    before = released(
        """library.tag(".")
        library.add("Anna", ["added.jpg", "raw.avif"])
        library.add("cup", "confirmed.jpg")
        library.remove("cup", "rejected.jpg")
        subprocess.run(["exiftool", "-q", "-overwrite_original", "-Subject+=Ben", "typed.jpg"])
        library.tag(".")
        library.undo(["undone.jpg", "undone and added.jpg"])
        library.add("Cleo", "undone and added.jpg")""",
        tmp_path,
    )
    files = contents(tmp_path)
    with Library() as library:
        opened = [json.loads(json.dumps(found.as_json())) for found in library.search()]
        # With nothing written, it had even an undone photo as pending.
        differences = {"unsure": []} | ({"pending": ANY} if "none" in settings else {})
        assert opened == [now | found | differences for now, found in zip(opened, before, strict=True)]
        assert not library.rescore().changed
        assert contents(tmp_path) == files

        decided = {found.path: (words_by("owner", found), found.rejected, ()) for found in library.search()}
        assert all(outcome.decoded for outcome in library.sync(decided))
        assert {p.path: (words_by("owner", p), p.rejected, p.unsure) for p in library.search()} == decided
        assert contents(tmp_path)["undone.jpg"] == files["undone.jpg"]
        files = contents(tmp_path)
        assert not any(outcome.decoded for outcome in library.sync(decided))
        assert not library.log()
    assert contents(tmp_path) == files


def test_searches_and_learned_words_last_while_photos_are_away_or_wait_to_be_looked_at(released, tmp_path):
    for folder, number in (("home", 0), ("home", 1), ("home", 2), ("home", 3), ("drive", 4)):
        photo(tmp_path / folder / f"cat{number}.jpg", "cat", number)
    photo(tmp_path / "drive" / "rocket.jpg", "rocket")
    teach = 'library.add("Tigger", ["home/cat0.jpg", "home/cat1.jpg", "home/cat2.jpg"])\nlibrary.retrain()'
    released(f'library.tag(["home", "drive"])\n{teach}', tmp_path)
    (tmp_path / "drive").rename(tmp_path / "away")

    def check():
        assert len(library.search("Tigger")) == len(library.search("cat")) == 5
        assert library.search(like="a rocket on its launch pad")[0].path.name == "rocket.jpg"
        assert library.explain(tmp_path / "drive" / "cat4.jpg", "cat").words[0].reasons

    with Library() as library:
        check()
        outcomes = []
        library.tag([tmp_path / "home", tmp_path / "drive"], each=outcomes.append)
        assert sum(outcome.decoded for outcome in outcomes) == 4
        check()
        away = library.photo(tmp_path / "drive" / "rocket.jpg").words
        library.rescore()
        check()
        library.retrain()
        check()
        assert library.photo(tmp_path / "drive" / "rocket.jpg").words == away
        library.places.vocabulary.write_text("!rocket")
        library.rescore()
        assert not library.search("rocket")
        (tmp_path / "away").rename(tmp_path / "drive")
        outcomes.clear()
        library.tag([tmp_path / "home", tmp_path / "drive"], each=outcomes.append)
        assert {outcome.path.name for outcome in outcomes if outcome.decoded} == {"cat4.jpg", "rocket.jpg"}
        check()


def test_a_word_that_was_only_found_in_files_is_withdrawn_until_it_is_taught(released, home, tmp_path):
    """That release learned such a word from three folders, if the photos were not one burst."""
    rows = read_dataset(outside_data("corel5k")).rows
    for subject in "tiger", "street", "tulip":
        for number, row in enumerate([row for row in rows if subject in row.keywords][:14]):
            (folder := tmp_path / f"{number % 4}").mkdir(exist_ok=True)
            path = shutil.copyfile(row.path, folder / row.path.name)
            if subject == "tiger" and number < 8:
                edit_keywords(path, "-XMP-dc:Subject=Rajah")
    before = released('library.tag(".")\nlibrary.retrain()', tmp_path)
    assert sum("Rajah" in [keyword["word"] for keyword in found["keywords"]] for found in before) > 8
    with Library() as library:
        library.tag(tmp_path)
        assert len(library.search("Rajah")) == 8
        assert library.teach("Rajah").changed


def test_an_erased_name_that_the_old_record_spells_is_taken_out(released, tmp_path):
    edit_keywords(path := photo(tmp_path / "a.jpg"), "-XMP-dc:Subject=Anna", "-XPKeywords=Anna")
    released('library.remove("Anna", "a.jpg")\nlibrary.remove("cat", "a.jpg")', tmp_path)
    assert keywords_in(path, "XMP-fuzzytagger:Rejected") == ["Anna", "cat"]
    with Library() as library:
        assert library.tag(tmp_path).written == 1
        assert library.photo(path).rejected == ("Anna", "cat")
    assert (spells(path, "Anna"), keywords_in(path, "XMP-fuzzytagger:Rejected")) == (False, ["cat"])


def test_corrections_that_waited_for_a_drive_are_written_and_a_dropped_path_is_found(released, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    waiting, bergen = photo(folder / "a.jpg"), photo(folder / "b.jpg", "coffee")
    edit_keywords(bergen, f"-{TREE}=Places|Bergen", f"-{TREE}=Regatta|Bergen")
    released(
        """library.tag("photos")
        library.add("Ben", "photos/a.jpg")
        os.rename("photos", "away")
        library.tag("photos")
        library.add("Anna", "photos/a.jpg")
        library.withdraw("Ben", "photos/a.jpg")
        library.remove("cat", "photos/a.jpg")
        os.rename("away", "photos")""",
        tmp_path,
    )
    with Library() as library:
        library.tag(folder)
        assert library.search("Places Regatta")
    assert {"Anna", "Ben", "cat"} & set(keywords_in(waiting)) == {"Anna"}


def test_many_videos_that_were_passed_over_get_no_sidecars_unasked(released, tmp_path, monkeypatch):
    monkeypatch.setattr("fuzzytagger.library.gate.WRITE_LIMIT", 3)
    photo((folder := tmp_path / "photos") / "a.jpg")
    for number in range(4):
        film(folder / f"{number}.mp4", ["cat"], each=number + 1)
    assert len(released('library.tag(".")', folder)) == 1
    with Library() as library:
        watching = library.watching(folder)
        due = watching.scan_root(folder, (), at_start=True).due
        assert not any(outcome.error for outcome in watching.sync(map(Path, due.backlog + due.arrivals), ()))
        assert len(library.search("cat is:video")) == 4
        assert not list(folder.glob("*.xmp"))
        library.tag(folder)
    assert len(list(folder.glob("*.mp4.xmp"))) == 4


def test_a_photo_without_a_sketch_keeps_its_words_when_saved_again_but_gives_none_to_another(
    released, home, tmp_path
):
    (home / "config.toml").write_text('write = "sidecar"')
    saved, replaced = photo(tmp_path / "a.jpg"), photo(tmp_path / "b.jpg", "coffee")
    edit_keywords(replaced, date := "-DateTimeOriginal=2020:05:17 10:11:12")
    released('library.add("Anna", ["a.jpg", "b.jpg"])', tmp_path)
    Image.open(saved).save(saved, quality=90)
    edit_keywords(photo(replaced, "astronaut"), date)
    with Library() as library:
        assert [words_by("owner", synced(library, path)) for path in (saved, replaced)] == [{"Anna"}, set()]


def test_edits_made_before_the_first_look_after_an_upgrade_are_read_rightly(released, tmp_path):
    stale, corrected, edited = (photo(tmp_path / f"{n}.jpg", "coffee", n) for n in range(3))
    edit_keywords(edited, "-DateTimeOriginal=2020:05:17 10:11:12")
    released('library.tag(".")\nlibrary.add("Anna", ["0.jpg", "2.jpg"])', tmp_path)
    edit_keywords(stale, "-XMP-dc:Subject-=Anna", f"-{TREE}-=Anna")
    edit_keywords(corrected, "-XMP-dc:Subject-=cup", "-XMP-dc:Subject+=Ben")
    edit_keywords(photo(edited, "coffee", 30), "-DateTimeOriginal=2020:05:17 10:11:12")
    with Library() as library:
        assert [synced(library, path).unsure for path in (stale, edited)] == [("Anna",), ("Anna",)]
        found = synced(library, corrected)
    assert (words_by("owner", found), found.rejected) == ({"Ben"}, ("cup",))
