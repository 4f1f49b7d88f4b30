import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a library of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FUZZYTAGGER_HOME", str(folder))
    return folder
