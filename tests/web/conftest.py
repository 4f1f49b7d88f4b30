"""A small tagged library, the page's server on it, and Chromium."""

import shutil
import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium
from fuzzytagger.library.library import Library
from fuzzytagger.web.app import create_app
from fuzzytagger.web.guard import Guard
from tests.support import SAMPLES, TAGGER, photo, program

PATIENCE = 30_000  # milliseconds; it only ends a test that has failed


@pytest.fixture(scope="session")
def tagged(tmp_path_factory):
    """cat0.jpg to cat7.jpg and two of each other sample, looked at once for all the tests."""
    folder = tmp_path_factory.mktemp("tagged")
    for subject in SAMPLES:
        for number in range(8 if subject == "cat" else 2):
            photo(folder / "photos" / f"{subject}{number}.jpg", subject, number * 305)
    with Library(folder / "home") as library:
        assert not library.tag(folder / "photos").errors
    return folder


@pytest.fixture
def photos(tagged, tmp_path):
    return shutil.copytree(tagged / "photos", tmp_path.resolve() / "photos")


@pytest.fixture
def library(tagged, photos, home):
    shutil.copytree(tagged / "home", home, dirs_exist_ok=True)
    with Library(home) as library:
        library.tag(photos)
        library.forget(tagged / "photos")
        yield library


@pytest.fixture
def guard():
    return Guard(8000)


@pytest.fixture
def stranger(library, guard):
    """A client that knows where the server is, and no more."""
    app = create_app(library, guard)
    app.config["SERVER_NAME"] = "127.0.0.1:8000"
    return app.test_client()


@pytest.fixture
def call(stranger, guard):
    def call(name, headers=(), **body):
        headers = {"Authorization": f"Bearer {guard.token}", **dict(headers)}
        return stranger.post(f"/api/{name}", json=body, headers=headers)

    return call


@pytest.fixture
def review():
    """Starts `tagger review`, and returns the process and the address that it printed."""
    processes = []

    def start(*arguments):
        process = subprocess.Popen([TAGGER, "review", *arguments], stdout=subprocess.PIPE, text=True)
        processes.append(process)
        return process, process.stdout.readline().strip()

    yield start
    for process in processes:
        process.terminate()
        process.communicate()


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with chromium(program("chromium")) as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """An empty tab. A script's error or a breach of the page's policy fails the test."""
    with closing(browser.new_context(viewport={"width": 1280, "height": 800})) as context:
        context.set_default_timeout(PATIENCE)
        tab, faults = context.new_page(), []
        tab.on("pageerror", faults.append)
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert faults == []


@pytest.fixture
def page(library, review, tab):
    tab.goto(review("--no-browser")[1])
    expect(tab.get_by_role("heading", level=1)).to_have_text("20 photos")
    return tab
