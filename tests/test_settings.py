from pathlib import Path

import pytest

from fuzzytagger import TaggerError
from fuzzytagger.settings import Settings
from tests.support import photo, tagger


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
        ('write = "none"'.encode("utf-16-le"), "UTF-8"),
        (b'folders = ["~Pictures/2024"]', "folders: '~Pictures' is not the home folder.*write ~/Pictures"),
        (b'weights = "~Models"', "weights: '~Models' is not the home folder"),
        (b'folders = ["~a\\u0000"]', "no path can have"),
    ],
)
def test_a_mistake_is_one_line_with_the_file_and_the_cause(home, data, cause):
    with pytest.raises(TaggerError, match=cause) as refusal:
        load(home, data)
    assert str(refusal.value).startswith(str(home / "config.toml"))
    assert "\n" not in str(refusal.value)


def test_a_pattern_may_start_with_a_tilde(home):
    assert load(home, b'exclude = ["~tmp*"]').exclude == ("~tmp*",)


def test_no_settings_folder_is_needed(home):
    assert Settings.load(home / "not" / "made" / "config.toml").write == "file"


def refusal_to_tag(folder):
    """What `tagger tag` says as it fails, having written nothing."""
    cat = photo(folder / "cat.jpg")
    original = cat.read_bytes()
    result = tagger("tag", folder)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert (list(folder.iterdir()), cat.read_bytes()) == ([cat], original)
    return result.stderr


@pytest.mark.parametrize("name", ["config.toml", "vocabulary.txt", "languages", "languages/en.txt", ""])
def test_no_photo_is_written_while_a_link_to_the_owners_files_is_broken(home, tmp_path, monkeypatch, name):
    link = home / "library" / name
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(home / "unplugged")
    monkeypatch.setenv("FUZZYTAGGER_HOME", str(home / "library"))
    assert f"{link}: it is a symbolic link to {home / 'unplugged'}" in refusal_to_tag(tmp_path)


def test_no_photo_is_written_if_the_home_variable_names_no_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FUZZYTAGGER_HOME", "~Tagger")
    assert "FUZZYTAGGER_HOME: '~Tagger' is not the home folder" in refusal_to_tag(tmp_path)
