from pathlib import Path

import pytest

from fuzzytagger import TaggerError
from fuzzytagger.settings import Settings


def load(home, data):
    (home / "config.toml").write_bytes(data)
    return Settings.load(home / "config.toml")


def test_no_file_is_needed(home):
    settings = Settings.load(home / "config.toml")
    assert (settings.write, settings.folders, settings.weights) == ("file", (), None)


@pytest.mark.parametrize(
    "data",
    [
        b'write = "sidecar"\nfolders = ["~/Pictures"]\n',
        b'\xef\xbb\xbfWrite = "Sidecar "\r\n\r\nFOLDERS = "~/Pictures/"\r\nworkers = "0"',
    ],
)
def test_a_file_as_people_save_it_means_the_same(home, data):
    settings = load(home, data)
    assert (settings.write, settings.folders) == ("sidecar", (Path.home() / "Pictures",))


def test_a_relative_path_starts_at_the_settings_file(home):
    assert load(home, b'weights = "Model"').weights == home / "Model"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'wirte = "none"', "Did you mean 'write'"),
        (b'write = "nothing"', 'must be "file" or "sidecar" or "none"'),
        (b"write = false", "a text in quotes"),
        (b"write = none", "line 1"),
        (b"workers = -1", "whole number"),
        (b"workers = true", "whole number"),
        (b"folders = [1]", "a list of texts"),
        (b'folders = ["C:\\Users"]', "Windows path"),
        (b'[settings]\nwrite = "none"', "under no heading"),
        (b'write = "none"\nWrite = "file"', "twice"),
        ('write = "none"'.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_is_one_line_with_the_file_and_the_cause(home, data, cause):
    with pytest.raises(TaggerError, match=cause) as refusal:
        load(home, data)
    assert str(refusal.value).startswith(str(home / "config.toml"))
    assert "\n" not in str(refusal.value)
