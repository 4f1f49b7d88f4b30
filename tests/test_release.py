"""What each release stored opens whole."""

import json
import tarfile
from pathlib import Path

import pytest
from PIL import Image

from fuzzytagger import Library
from tests.releases.make import MADE_IN
from tests.support import words_by


@pytest.fixture(
    params=sorted(Path(__file__).with_name("releases").glob("*.tar.xz")), ids=lambda path: path.name
)
def release(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="tar")
    for page in tmp_path.glob("home/index/pages/*.json"):
        page.write_text(page.read_text().replace(str(MADE_IN), str(tmp_path)))
    return json.loads((tmp_path / "expected.json").read_text())


def corrections(found):
    return {keyword["word"] for keyword in found["keywords"] if keyword["source"] == "owner"}, found[
        "rejected"
    ]


def as_json(library):
    return {found.path.name: json.loads(json.dumps(found.as_json())) for found in library.search("")}


def test_its_index_opens_with_every_keyword_and_correction(release, tmp_path):
    opened = as_json(Library(tmp_path / "home"))
    assert opened.keys() == release.keys()
    for name, expected in release.items():
        assert all(opened[name][key] == expected[key] for key in ("keywords", "rejected", "taken", "pending"))
    assert corrections(opened["read-only.jpg"]) == ({"Zürich, 東京"}, [])


def test_its_corrections_and_trained_model_outlast_a_new_look_at_the_photos(release, tmp_path):
    with Library(tmp_path / "home") as library:
        outcomes = list(library.sync(sorted(tmp_path.glob("photos/*.jpg"))))
        assert len(outcomes) == len(release)
        assert "Tigger" in words_by("predicted", library.photo(tmp_path / "photos" / "cat 5.jpg"))
        assert {name: corrections(found) for name, found in as_json(library).items()} == {
            name: corrections(found) for name, found in release.items()
        }
        assert not library.photo(tmp_path / "photos" / "astronaut.jpg").keywords
        Image.open(tmp_path / "photos" / "cat 5.jpg").save(new := tmp_path / "new.png")
        library.tag(new)
        assert "Tigger" in words_by("predicted", library.photo(new))


def test_its_records_in_the_photos_rebuild_an_index(release, tmp_path):
    with Library() as library:
        library.reindex(tmp_path / "photos")
        rebuilt = as_json(library)
    for name in release.keys() - {"read-only.jpg", "astronaut.jpg"}:  # only the index knew of these two
        assert corrections(rebuilt[name]) == corrections(release[name])
        assert {k["word"] for k in rebuilt[name]["keywords"]} == {
            k["word"] for k in release[name]["keywords"]
        }


def test_an_upgrade_alone_rewrites_no_photo(release, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.glob("photos/*")}
    with Library(tmp_path / "home") as library:
        library.rescore()
        assert library.search(like="a rocket")[0].path.name in ("rocket.jpg", "read-only.jpg")
    assert {path: path.read_bytes() for path in tmp_path.glob("photos/*")} == before
