"""The plugin, inside a real darktable."""

import os
import shutil
import signal
import subprocess

import pytest

from fuzzytagger import Library
from tests.plugins.darktable import Darktable
from tests.support import eventually, exiftool, keywords_in, photo, program, tagger

ODD = 'it\'s "a" $(touch made) `touch made` %PATH% é;&'


def with_plugin(folder, sidecars="on import"):
    program("darktable-cli")
    darktable = Darktable(folder, sidecars)
    assert tagger("plugin", "install", "darktable", "--configdir", darktable.config).returncode == 0
    return darktable


def owner_words(path):
    return {keyword.hierarchy for keyword in Library().photo(path).keywords if keyword.source == "owner"}


@pytest.mark.parametrize("sidecars", ["on import", "never"])
def test_keywords_reach_darktable_and_its_edits_come_back(tmp_path, monkeypatch, sidecars):
    monkeypatch.chdir(tmp_path)
    darktable = with_plugin(tmp_path / "dark $(touch made) table's", sidecars)
    path = photo(tmp_path / ODD / f"-{ODD}.jpg", "coffee")
    elsewhere = {name: value for name, value in os.environ.items() if name != "FUZZYTAGGER_HOME"}

    assert darktable.run("return plugin().tag {image(path)}", elsewhere, path=path) == "tagged 1 photo"
    assert {"Auto tags|drink", "Auto tags|drink|coffee", "Auto tags|cup"} <= darktable.tags(path)
    assert {tag.split("|")[-1] for tag in darktable.tags(path)} == set(keywords_in(path))

    edit = """local photo = image(path)
        detach(photo, "Auto tags|cup") attach(photo, "coffee") attach(photo, "Places|" .. word)
        return plugin().send_corrections {photo}"""
    assert darktable.run(edit, path=path, word=ODD) == "nil"
    assert Library().photo(path).rejected == ("cup",)
    assert owner_words(path) - {("Places",)} == {("coffee",), ("Places", ODD)}
    assert "cup" not in keywords_in(path)
    assert not {"Auto tags|cup", "Auto tags|drink|coffee"} & darktable.tags(path)
    assert not list(tmp_path.rglob("made"))


def test_retraining_sends_the_edits_and_brings_what_changed_elsewhere(tmp_path, library):
    darktable = with_plugin(tmp_path / "darktable")
    first, second = (photo(tmp_path / f"{n}.jpg", "coffee", n) for n in range(2))
    exiftool("-overwrite_original", "-IPTC:Keywords=Holiday", second)
    library.tag([first, second])
    darktable.run("plugin().tag {image(first), image(second)}", first=first, second=second)
    assert {tag for tag in darktable.tags(second) if "|" not in tag} == {"Holiday"}  # no copies from IPTC

    library.add("Anna", second)
    library.remove("cup", second)
    library.remove("Holiday", second)
    message = darktable.run('detach(known "0.jpg", "Auto tags|cup") return plugin().retrain()')

    assert message.startswith("Learned from 2 photos")
    assert "Anna" in darktable.tags(second)
    assert not {"Auto tags|cup", "Holiday"} & darktable.tags(second)
    library.tag([first, second])
    assert (owner_words(first), library.photo(first).rejected) == (set(), ("cup",))
    assert (owner_words(second), library.photo(second).rejected) == ({("Anna",)}, ("Holiday", "cup"))


def test_a_library_restored_from_a_backup_rejects_nothing(tmp_path, library):
    darktable = with_plugin(tmp_path / "darktable")
    path = photo(tmp_path / "a.jpg", "coffee")
    library.tag(path)
    darktable.run("plugin().tag {image(path)}", path=path)
    shutil.copy(darktable.config / "library.db", tmp_path / "backup.db")
    library.add("Anna", path)
    darktable.run('plugin().tag {known "a.jpg"}')
    shutil.copy(tmp_path / "backup.db", darktable.config / "library.db")
    assert "Anna" not in darktable.tags(path)

    darktable.run('plugin().tag {known "a.jpg"}')

    assert "Anna" in darktable.tags(path)
    assert library.photo(path).rejected == ()


def test_words_that_only_darktable_writes_stay_predictions(tmp_path, open_library):
    darktable, library = with_plugin(tmp_path / "darktable"), open_library('write = "none"')
    path = photo(tmp_path / "a.jpg", "coffee")
    library.tag(path)
    darktable.run("plugin().tag {image(path)}", path=path)
    library.tag(path)
    assert ("cup" in keywords_in(f"{path}.xmp"), keywords_in(path)) == (True, [])

    library.places.vocabulary.write_text("!cup\n")
    library.rescore()
    darktable.run('plugin().tag {known "a.jpg"}')
    library.tag(path)

    assert "Auto tags|cup" not in darktable.tags(path)
    assert (owner_words(path), library.photo(path).rejected) == (set(), ())


def test_a_missing_photo_or_a_missing_tagger_gets_a_clear_message(tmp_path, cat):
    darktable = with_plugin(tmp_path / "darktable")
    gone = photo(tmp_path / "gone.jpg")
    lua = "local photos = {image(cat), image(gone)} os.remove(gone) return plugin().tag(photos)"
    assert darktable.run(lua, cat=cat, gone=gone) == f"tagged 1 photo. {gone}: there is no such photo"

    (darktable.config / "fuzzytagger" / "installed.lua").write_text('return {tagger = "/moved/tagger"}')
    assert darktable.run('return plugin().tag {known "cat.jpg"}') == (
        "tagger is no longer at /moved/tagger. Run `tagger plugin install darktable` again."
    )


def test_with_a_window_imports_are_tagged_and_edits_are_sent_unasked(tmp_path, library):
    darktable = with_plugin(tmp_path / "darktable", "never")
    path = photo(tmp_path / "photos" / "a.jpg", "coffee")
    lua = """
        assert(dt.gui.libs.fuzzytagger, "no panel")
        dt.preferences.write("fuzzytagger", "tag_imports", "bool", true)
        local photo, answers = image(path), 0
        repeat
          dt.control.sleep(100)
          answers = answers + (package.loaded.fuzzytagger.busy and dt.gui.selection() and 1 or 0)
        until dt.tags.find("Auto tags|cup") and not package.loaded.fuzzytagger.busy
        assert(answers > 1, "the window did not answer while the photo was tagged")
        detach(photo, "Auto tags|cup")"""
    command = [program("xvfb-run"), "-a", program("darktable"), *darktable.options()]
    with (log := tmp_path / "log").open("w") as output:
        window = subprocess.Popen(
            [*command, "--luacmd", darktable.script(lua, "", path=path)],
            stdout=output,
            start_new_session=True,
        )
    try:
        eventually(lambda: ">>" in log.read_text())
        assert "<<ok" in log.read_text()
        eventually(lambda: library.photo(path).rejected == ("cup",))
    finally:
        os.killpg(window.pid, signal.SIGTERM)
        window.wait()
