"""The commands, run as a user runs them."""

import json
import os
import pty
import subprocess

import pytest

from tests.support import TAGGER, keywords_in, photo, tagger

ODD_NAMES = [
    "-dash.jpg",
    "a #1 100% 'q' \"q\" 🐈.JPG",
    "line\nbreak.jpg",
    "cafe\u0301.jpg",
    "latin\udce9.jpg",
]


def test_tag_show_search_correct_and_undo(tmp_path):
    cat, coffee = photo(tmp_path / "cat.jpg"), photo(tmp_path / "sub" / "coffee.png", "coffee")
    original = cat.read_bytes()
    tagged = tagger("tag", tmp_path, "--json")
    assert tagged.returncode == 0
    assert "2 photos" in tagged.stderr
    lines = {line["path"]: line for line in map(json.loads, tagged.stdout.splitlines())}
    word = next(keyword for keyword in lines[str(cat)]["keywords"] if keyword["word"] == "cat")
    assert (word["source"], word["score"] > 0.5, lines[str(cat)]["rejected"]) == ("predicted", True, [])

    found = tagger("search", "cat")
    assert (found.returncode, found.stdout) == (0, f"{cat}\n")
    assert tagger("search", "cat", "or", "coffee", "--count").stdout == "2\n"
    assert tagger("search", "zebra").returncode == 1
    assert "1  coffee\n" in tagger("keywords").stdout

    assert tagger("add", "Tigger", input=found.stdout).returncode == 0
    assert tagger("remove", "coffee", coffee).returncode == 0
    assert "Tigger" in keywords_in(cat)
    assert json.loads(tagger("show", coffee, "--json").stdout)["rejected"] == ["coffee"]
    assert "yours      Tigger" in tagger("show", cat).stdout

    tagger("search", "tigger", "--link-to", tmp_path / "album")
    assert tagger("remove", "tigger", tmp_path / "album" / "cat.jpg").returncode == 0
    assert tagger("undo", tmp_path).returncode == 0
    assert cat.read_bytes() == original
    assert tagger("reindex").returncode == 0
    assert tagger("forget", coffee).returncode == 0
    assert "not been tagged" in tagger("show", coffee).stderr


def test_odd_names_are_tagged_found_and_printed_usably(tmp_path):
    paths = {str(photo(tmp_path / name)) for name in ODD_NAMES}
    assert tagger("tag", tmp_path).returncode == 0
    found = tagger("search", "cat", "-0").stdout
    assert set(found.split("\0")[:-1]) == paths
    assert tagger("add", "Tigger", input=found).returncode == 0
    assert {
        json.loads(line)["path"] for line in tagger("search", "tigger", "--json").stdout.splitlines()
    } == paths
    assert len(tagger("tag", tmp_path, "--dry-run").stdout.splitlines()) == len(paths)


def test_a_broken_photo_and_a_missing_folder_are_one_line_each_and_the_rest_is_tagged(tmp_path):
    good = photo(tmp_path / "good.jpg")
    (tmp_path / "empty.jpg").touch()
    result = tagger("tag", tmp_path / "nowhere", tmp_path)
    missing, broken, summary = result.stderr.splitlines()
    assert result.returncode == 1
    assert missing == f"{tmp_path / 'nowhere'}: there is no such file or folder"
    assert broken.startswith(f"{tmp_path / 'empty.jpg'}: ")
    assert "2 failed" in summary
    assert "cat" in keywords_in(good)


@pytest.mark.parametrize("setting", ['wirte = "none"', 'language = "xx"', 'model = "nonesuch"'])
def test_a_mistyped_setting_is_one_line_and_nothing_is_written(home, tmp_path, setting):
    original = photo(tmp_path / "a.jpg").read_bytes()
    (home / "config.toml").write_text(setting)
    result = tagger("tag", tmp_path)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert (tmp_path / "a.jpg").read_bytes() == original


def on_a_terminal(*arguments):
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    subprocess.run([TAGGER, *arguments], stdout=terminal, stderr=terminal, env=environment, check=True)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    return shown


def test_a_terminal_gets_a_progress_bar_and_clickable_paths(tmp_path):
    path = photo(tmp_path / "a\x1b[2J.jpg")
    assert "Tagging" in on_a_terminal("tag", tmp_path)
    shown = on_a_terminal("search", "cat")
    assert f"\x1b]8;;{path.as_uri()}" in shown
    assert "\x1b[2J" not in shown
