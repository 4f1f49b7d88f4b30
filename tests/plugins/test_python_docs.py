"""The examples in docs/python.md, as they stand there."""

import inspect
import re
import subprocess
import sys

import pytest
from PIL import Image

from fuzzytagger import Library
from tests.support import ROOT, keywords_in, photo

PAGE = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
TOUR, LOOKING, KEYWORDS, MODEL = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [photo(tmp_path / "photos" / f"{subject}.jpg", subject) for subject in ("cat", "coffee")]


def test_the_library_examples_run_as_a_script(photos, tmp_path):
    (tmp_path / "example.py").write_text(TOUR + LOOKING)
    ran = subprocess.run([sys.executable, "example.py"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.startswith(f"2 photos, 2 written\n{photos[0]} [")
    assert "animal > cat predicted" in ran.stdout
    assert ran.stdout.endswith("there is no such photo\n")
    assert "Tom" in keywords_in(photos[0])
    assert Library().photo(photos[1]).rejected == ("cup",)


def test_the_keywords_example_suggests_and_listens(photos, install, open_library, tmp_path):
    install("my_plugin", KEYWORDS)
    Image.open(photos[0]).crop((0, 80, 450, 200)).save(wide := tmp_path / "photos" / "wide.jpg")
    library = open_library()
    library.tag("photos")
    assert [found.path for found in library.search("panorama")] == [wide]
    assert len((tmp_path / "changes.log").read_text().splitlines()) == 3


def test_the_model_example_learns_and_tags(photos, install, home, tmp_path):
    install("my_plugin", MODEL)
    (home / "config.toml").write_text('model = "nearest"\nworkers = 1')
    other = photo(tmp_path / "photos" / "other.jpg", "cat", 3)
    with Library() as library:
        library.tag("photos")
        library.add("Tom", photos[0])
        library.retrain()
    assert (keywords_in(other), keywords_in(photos[1])) == (["Tom"], [])


def test_the_table_names_methods_that_exist():
    table = PAGE[PAGE.index("| Method") : PAGE.index("`paths` is")]
    methods = re.findall(r"`(\w+)\(([^)]*)\)`", table)
    assert len(methods) > 10
    for name, arguments in methods:
        named = re.findall(r"(?:^|, )(\w+)", arguments)
        assert set(named) <= set(inspect.signature(getattr(Library, name)).parameters)
