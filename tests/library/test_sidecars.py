"""A sidecar that we made knows its photo, and no sidecar passes words to another photo."""

import shutil

import pytest

from tests.metadata.files import packet
from tests.support import edit_keywords, keywords_in, outside_data, photo, spells, swap, synced, words_by


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def pair(library, tmp_path):
    """Two photos that take no keywords inside, each with a word of the owner's."""
    a, b = photo(tmp_path / "photos" / "a.avif"), photo(tmp_path / "photos" / "b.avif", "coffee")
    library.tag(a.parent)
    library.add("Tigger", a)
    library.add("Breakfast", b)
    return a, b


@pytest.mark.parametrize("one_at_a_time", [False, True])
def test_sidecars_that_only_we_wrote_follow_photos_that_swap_names(library, pair, one_at_a_time):
    a, b = pair
    swap(a, b)
    for path in (b, a) if one_at_a_time else (a.parent,):
        assert not library.tag(path).errors
    assert names(a.parent) == ["a.avif", "a.avif.xmp", "b.avif", "b.avif.xmp"]
    for path, word, predicted in (a, "Breakfast", "coffee"), (b, "Tigger", "cat"):
        found = library.photo(path)
        assert (words_by("owner", found), found.rejected, found.unsure) == ({word}, (), ())
        assert set(keywords_in(f"{path}.xmp")) == set(found.words) > {predicted}


def test_real_heics_that_swap_names_keep_their_own_words(library, tmp_path):
    sources = sorted(outside_data("camera-files").rglob("*.heic"), key=lambda path: path.stat().st_size)[-2:]
    a, b = (shutil.copyfile(source, tmp_path / f"{n}.heic") for n, source in enumerate(sources))
    library.add("Anna", a)
    library.add("Ben", b)
    swap(a, b)
    library.tag(tmp_path)
    assert [(spells(f"{path}.xmp", "Anna"), spells(f"{path}.xmp", "Ben")) for path in (a, b)] == [
        (False, True),
        (True, False),
    ]


def test_a_renamed_photo_leaves_no_orphan_that_outlives_an_undo(library, pair):
    a, _ = pair
    renamed = a.rename(a.with_name("renamed.avif"))
    library.tag(a.parent)
    assert "Tigger" in keywords_in(f"{renamed}.xmp")
    assert names(a.parent) == ["b.avif", "b.avif.xmp", "renamed.avif", "renamed.avif.xmp"]


def test_an_undo_finds_the_sidecar_of_a_photo_that_was_just_renamed(library, tmp_path):
    library.tag(path := photo(tmp_path / "a.avif"))
    path.rename(tmp_path / "b.avif")
    library.undo(tmp_path)
    assert names(tmp_path) == ["b.avif"]


def test_a_sidecar_that_another_program_has_written_stays_and_passes_no_word_on(library, pair):
    a, b = pair
    edit_keywords(sidecar := a.with_name("a.avif.xmp"), "-Rating=5")
    library.tag(a.parent)
    rated = sidecar.read_bytes()
    swap(a, b)
    for _ in range(2):
        library.tag(a.parent)
        assert (words_by("owner", library.photo(a)), words_by("owner", library.photo(b))) == (
            {"Breakfast"},
            {"Tigger"},
        )
    assert sidecar.read_bytes() == rated
    assert "Breakfast" in keywords_in(a.with_name("a.xmp"))


def test_a_new_photo_takes_nothing_from_the_sidecar_of_a_deleted_one(open_library, library, pair, tmp_path):
    a, _ = pair
    binned = a.rename(tmp_path / "binned.avif")
    library.tag(a.parent)
    photo(a, "astronaut")
    assert words_by("owner", synced(open_library('write = "none"', at=tmp_path / "other"), a)) == set()
    assert words_by("owner", synced(library, a)) == set()
    assert not spells(f"{a}.xmp", "Tigger")
    (aside,) = a.parent.glob("a.????????.xmp")
    assert "Tigger" in keywords_in(aside)
    assert words_by("owner", synced(library, binned)) == {"Tigger"}
    assert not aside.exists()


def test_a_photo_that_is_renamed_and_rated_before_we_look_keeps_its_words(library, pair):
    a, _ = pair
    edit_keywords(renamed := a.rename(a.with_name("renamed.avif")), "-Artist=Me")
    assert words_by("owner", synced(library, renamed)) == {"Tigger"}
    assert not a.with_name("a.avif.xmp").exists()


def test_no_sidecar_of_another_library_is_moved_or_deleted(open_library, pair, tmp_path):
    other, (a, _) = open_library(at=tmp_path / "other"), pair
    synced(other, a)
    before = a.with_name("a.avif.xmp").read_bytes()
    synced(other, a.rename(a.with_name("renamed.avif")))
    synced(other, photo(a, "rocket"))
    assert a.with_name("a.avif.xmp").read_bytes() == before


def test_a_path_that_only_the_sidecar_has_stays_out_of_the_photo(library, tmp_path):
    edit_keywords(path := photo(tmp_path / "a.jpg"), "-XMP-dc:Subject=Anna")
    edit_keywords(f"{path}.xmp", "-XMP-lr:HierarchicalSubject=Clients|Anna")
    assert not synced(library, path).pending
    library.add("Anna", path)
    assert (spells(path, "Anna"), spells(path, "Clients")) == (True, False)


def test_a_photo_that_moves_with_its_sidecar_is_not_written(library, pair, tmp_path):
    a, _ = pair
    for name in ("a.avif", "a.avif.xmp"):
        a.with_name(name).rename(tmp_path / name)
    assert library.tag(tmp_path / "a.avif").written == 0


def test_a_sidecar_that_takes_the_other_style_of_name_loses_no_word(library, pair):
    a, _ = pair
    a.with_name("a.avif.xmp").rename(a.with_name("a.xmp"))
    assert words_by("owner", synced(library, a)) == {"Tigger"}


def test_a_sidecar_stays_with_a_photo_that_is_edited_twice(open_library, tmp_path):
    library, path = open_library('write = "sidecar"'), photo(tmp_path / "a.jpg")
    library.add("Tigger", path)
    for variant in (10, 20):
        assert words_by("owner", synced(library, photo(path, variant=variant))) == {"Tigger"}
    assert words_by("owner", synced(open_library('write = "none"', at=tmp_path / "rebuilt"), path)) == {
        "Tigger"
    }


@pytest.mark.parametrize("settings", ["", 'write = "none"'])
def test_a_jpeg_never_takes_the_keywords_of_its_raw_while_that_is_away(open_library, tmp_path, settings):
    library, folder = open_library(settings), tmp_path / "photos"
    jpeg, raw = photo(folder / "IMG.jpg"), photo(folder / "IMG.avif", "coffee")  # it ranks as a RAW does
    edit_keywords(sidecar := folder / "IMG.xmp", "-XMP-dc:Subject=Secret")
    library.tag(folder)
    before = sidecar.read_bytes()
    raw.rename(tmp_path / "away")
    for _ in range(2):
        library.tag(folder)
        assert words_by("owner", library.photo(jpeg)) == set()
    assert (sidecar.read_bytes(), spells(jpeg, "Secret")) == (before, False)
    (tmp_path / "away").rename(raw)
    library.tag(folder)
    assert [found.path for found in library.search("Secret")] == [raw]
    assert not library.search("is:unsure")


def test_a_jpeg_does_not_take_the_sidecar_that_lightroom_made_for_a_raw_that_we_never_saw(library, tmp_path):
    namespace = "xmlns:photoshop='http://ns.adobe.com/photoshop/1.0/' photoshop:SidecarForExtension='CR2'"
    subject = "<dc:subject><rdf:Bag><rdf:li>Secret</rdf:li></rdf:Bag></dc:subject>"
    (tmp_path / "IMG.xmp").write_bytes(packet(subject, attributes=namespace))
    assert words_by("owner", synced(library, photo(tmp_path / "IMG.jpg"))) == set()


def test_a_photo_keeps_its_words_when_a_newcomer_takes_the_name_of_its_sidecar(open_library, tmp_path):
    library, jpeg = open_library('write = "sidecar"\nsidecar = "photo.xmp"'), photo(tmp_path / "IMG.jpg")
    library.add("Tigger", jpeg)
    raw = photo(tmp_path / "IMG.avif", "coffee")
    library.tag(tmp_path)
    assert (words_by("owner", library.photo(jpeg)), words_by("owner", library.photo(raw))) == (
        {"Tigger"},
        set(),
    )
    assert "Tigger" in keywords_in(tmp_path / "IMG.jpg.xmp")
    assert not spells(tmp_path / "IMG.xmp", "Tigger")


def test_a_learned_word_that_the_owner_keeps_in_sidecars_enters_no_image_file(library, cats, tmp_path):
    for path in cats[:3]:
        edit_keywords(f"{path}.xmp", "-XMP-dc:Subject=Secret")
    edit_keywords(f"{cats[3]}.xmp", "-Rating=2")
    library.tag(tmp_path)
    library.teach("Secret")
    assert len(library.search("Secret")) == 5
    assert not any(spells(path, "Secret") for path in cats)
    assert spells(f"{cats[3]}.xmp", "Secret")
    assert not library.search("is:pending")
