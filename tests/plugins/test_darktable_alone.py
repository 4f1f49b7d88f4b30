"""What a real darktable without our plugin does to a photo's sidecar, and what we make of it.

Every story has a photo of its own, and all share two runs of darktable: one imports, and one edits and saves.
"""

from collections.abc import Callable
from dataclasses import dataclass

import pytest

from fuzzytagger import Library
from fuzzytagger.metadata.photo import read
from tests.plugins.darktable import Darktable
from tests.support import exiftool, photo, program

SAVE = "photo.rating = 3"
DETACH_CUP = 'detach(photo, "Auto tags|cup")'


def nothing(library, path):
    pass


def tag(library, path):
    library.tag(path)


def tag_without_cup(library, path):
    library.remove("cup", path)


@dataclass(frozen=True)
class Story:
    lua: str
    before_import: Callable = tag
    after_import: Callable = tag
    owner: tuple = ()
    rejected: tuple = ()


STORIES = {
    "a save changes nothing": Story(SAVE),
    "a save that we see first changes nothing": Story(SAVE, after_import=nothing),
    "a detached tag is rejected": Story(DETACH_CUP, rejected=("cup",)),
    "a tag detached before we see the sidecar is rejected": Story(
        DETACH_CUP, after_import=nothing, rejected=("cup",)
    ),
    "an attached tag is the owner's": Story('attach(photo, "Anna")', owner=("Anna",)),
    "a tag picked from our tree is the owner's": Story('attach(photo, "Auto tags|bird")', owner=("bird",)),
    "a catalogue from before our tags rejects none": Story(SAVE, before_import=nothing),
    "a tag attached in a catalogue from before ours is the owner's": Story(
        'attach(photo, "Anna")', before_import=nothing, owner=("Anna",)
    ),
    "a catalogue from before one prediction does not reject it": Story(
        SAVE, tag_without_cup, lambda library, path: library.withdraw("cup", path)
    ),
    "a catalogue from before the owner's word does not reject it": Story(
        SAVE, after_import=lambda library, path: library.add("Anna", path), owner=("Anna",)
    ),
    "a catalogue from before a withdrawal does not undo it": Story(
        SAVE,
        lambda library, path: library.add("Anna", path),
        lambda library, path: library.withdraw("Anna", path),
    ),
    "a catalogue from before the owner's word was removed does not bring it back": Story(
        SAVE,
        lambda library, path: library.add("Anna", path),
        lambda library, path: library.remove("Anna", path),
        rejected=("Anna",),
    ),
    "a tag detached in an outdated catalogue is the only one rejected": Story(
        DETACH_CUP,
        after_import=lambda library, path: library.add("Anna", path),
        owner=("Anna",),
        rejected=("cup",),
    ),
    "the owner's tag, detached, is rejected": Story(
        'detach(photo, "Anna")', lambda library, path: library.add("Anna", path), rejected=("Anna",)
    ),
    "a catalogue from before a rejection does not undo it": Story(
        SAVE, after_import=tag_without_cup, rejected=("cup",)
    ),
    "a catalogue from before a confirmation does not undo it": Story(
        SAVE, after_import=lambda library, path: library.add("cup", path), owner=("cup",)
    ),
}
CASES = [(name, iptc) for name in STORIES for iptc in (False, True)]


@pytest.fixture(scope="module")
def told(tmp_path_factory, warm_pool):
    program("darktable-cli")
    folder = tmp_path_factory.mktemp("alone")
    library, darktable = Library(folder / "home"), Darktable(folder / "darktable")
    library.pool = warm_pool
    paths = {case: photo(folder / "photos" / f"{n}.jpg", "coffee", n) for n, case in enumerate(CASES)}
    exiftool("-overwrite_original", "-IPTC:Keywords=Holiday", *(paths[case] for case in CASES if case[1]))
    for (name, _), path in paths.items():
        STORIES[name].before_import(library, path)
    darktable.run(
        "".join(f'image(folder .. "/{path.name}")\n' for path in paths.values()), folder=folder / "photos"
    )
    assert "Auto tags|spoon" in darktable.tags(paths[CASES[0]])
    library.places.vocabulary.write_text("!spoon\n")  # so every catalogue also holds a word that we withdraw
    for (name, _), path in paths.items():
        STORIES[name].after_import(library, path)
    darktable.run(
        "".join(f'do local photo = known "{paths[case].name}" {STORIES[case[0]].lua} end\n' for case in CASES)
    )
    return library, darktable, paths


@pytest.mark.parametrize(("name", "iptc"), CASES)
def test_what_darktable_saves_is_read_as_the_owner_meant_it(told, name, iptc):
    library, _, paths = told
    story, path = STORIES[name], paths[name, iptc]
    sidecar = path.with_name(f"{path.name}.xmp")
    assert story.lua != SAVE or 'xmp:Rating="3"' in sidecar.read_text()
    for _ in range(2):  # the second time, we read what we wrote back
        assert not library.tag(path).errors
        found = library.photo(path)
        owner = {keyword.word for keyword in found.keywords if keyword.source == "owner"}
        assert (owner, found.rejected) == ({*story.owner, *["Holiday"] * iptc}, story.rejected)
        assert {"coffee", "cup"} - set(found.words) == {"cup"} & set(story.rejected)
        assert "spoon" not in found.words
    for field in read(path).fields:
        if field.place != "file":
            assert {keyword[-1] for keyword in field.keywords} - {"Auto tags"} == set(found.words)


def test_darktable_imports_our_keywords_with_their_hierarchy(told):
    _, darktable, paths = told
    tags = darktable.tags(paths["a save changes nothing", False])
    assert "Auto tags|drink|coffee" in tags
    assert all(name.startswith("Auto tags|") for name in tags)


def test_a_catalogue_from_before_a_photos_only_keyword_does_not_reject_it(library, tmp_path):
    program("darktable-cli")
    library.tag(twin := photo(tmp_path / "twin.jpg", "coffee"))
    library.places.vocabulary.write_text("".join(f"!{w}\n" for w in library.photo(twin).words if w != "cup"))
    darktable, path = Darktable(tmp_path / "darktable"), photo(tmp_path / "a.jpg", "coffee", quality=76)
    darktable.run("image(path)", path=path)
    library.tag(path)
    assert library.photo(path).words == ["cup"]
    darktable.run('known("a.jpg").rating = 3')
    library.tag(path)
    assert (library.photo(path).words, library.photo(path).rejected) == (["cup"], ())
