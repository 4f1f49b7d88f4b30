import os
from contextlib import suppress

import pytest
from hypothesis import settings

from fuzzytagger.errors import TaggerError
from fuzzytagger.vision.siglip.features import Siglip

# Tests run side by side, and the idle threads of one would spin on the core of another.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests mostly wait for a daemon or a browser."""
    return min((os.cpu_count() or 1) + 1, 8)


def pytest_collection_finish():
    """On a new computer, fetch and convert the model before any test waits for a daemon that needs it."""
    with suppress(TaggerError):  # then the tests that need it say why
        Siglip().prepare()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a library of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FUZZYTAGGER_HOME", str(folder))
    return folder
