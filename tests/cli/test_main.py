import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from fuzzytagger import Library, __version__
from fuzzytagger.cli.main import COMMANDS, build
from fuzzytagger.index.entry import Entry
from tests.support import TAGGER, photo, tagger, words


@pytest.fixture
def dogs():
    index = Library().index
    with index.writing():
        for number in range(3000):
            path = f"/photos/{'long name ' * 5}{number}.jpg"
            index.put(Entry(path, fingerprint="f", keywords=words([["do$(touch x)"]], {"dog": 0.9})))


def test_version():
    assert tagger("--version").stdout == f"fuzzytagger {__version__}\n"


@pytest.mark.parametrize("command", [name for names in COMMANDS.values() for name in names])
def test_every_command_has_help(command):
    assert command in CliRunner().invoke(build(), ["--help"]).output
    result = CliRunner().invoke(build(command), [command, "--help"])
    assert (result.exit_code, "Usage" in result.output) == (0, True)


def test_a_keyword_search_imports_nothing_heavy(dogs):
    command = [sys.executable, "-X", "importtime", TAGGER, "search", "dog"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"numpy", "PIL", "rich", "onnxruntime", "tinydb", "filelock", "pluggy"}


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_is_quiet(dogs, options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([TAGGER, "search", "dog", *options], **pipes) as search:
        assert b"/photos/" in search.stdout.readline()
        search.stdout.close()
        assert search.stderr.read().decode() == "Read as: keyword “dog”\n"


def test_a_malformed_query_points_at_its_fault():
    result = tagger("search", "dog", "(cat")
    assert (result.returncode, result.stderr) == (2, "This bracket is never closed.\n  dog (cat\n      ^\n")


def test_keywords_complete_in_the_shell_as_plain_text(dogs):
    shell = {"_TAGGER_COMPLETE": "complete_bash", "COMP_WORDS": "tagger search do", "COMP_CWORD": "2"}
    offered = subprocess.run([TAGGER], env=os.environ | shell, capture_output=True, text=True).stdout
    assert offered.split() == ["do", "dog"]


@pytest.mark.parametrize("command", ["add", "remove"])
def test_a_photo_is_not_taken_for_a_keyword_that_was_left_out(command, tmp_path):
    first, second = photo(tmp_path / "a.jpg"), photo(tmp_path / "b.jpg")
    before, result = second.read_bytes(), tagger(command, first, second)
    assert (result.returncode, second.read_bytes()) == (2, before)
    assert "The keyword comes first" in result.stderr


def test_files_that_are_no_photos_are_passed_over_and_leave_no_failure_behind(tmp_path):
    (video := tmp_path / "a.wmv").write_bytes(b"video")
    assert tagger("add", "Rex", video).stderr == f"{video}: this is not a photo\n"
    passed_over = "Passed over, as we don't read their kind: 1 WMV.\n"
    assert tagger("tag", video).stderr == f"{passed_over}There is no photo to tag there.\n"
    assert tagger("add", "Rex", video, photo(tmp_path / "a.jpg")).stderr == "Added “Rex” to 1 photo.\n"
    assert "Failed" not in tagger("status").stdout


def test_a_blank_description_is_no_search():
    assert tagger("search", "--like", " ").stderr.startswith("Say what to look for")
