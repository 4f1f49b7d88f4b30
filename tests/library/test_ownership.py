"""A word is ours only by proof, and any other is the owner's."""

import shutil

import pytest
from PIL import Image

from tests.support import TREE, edit_keywords, keywords_in, photo, synced, words_by


@pytest.mark.parametrize("field", ["XMP-dc:Subject", "IPTC:Keywords"])
def test_our_two_words_typed_on_a_master_that_replaces_the_photo_are_the_owners(
    library, cat, tmp_path, field
):
    assert words_by("predicted", library.photo(cat)) == {"cat", "animal"}
    edit_keywords(master := photo(tmp_path / "master.jpg"), f"-{field}=cat", f"-{field}=animal")
    shutil.copy(master, cat)
    assert words_by("owner", synced(library, cat)) == {"cat", "animal"}
    library.tag(cat)
    library.undo(cat)
    assert keywords_in(cat, field) == ["cat", "animal"]


@pytest.mark.parametrize("index_is_lost", [False, True])
def test_our_two_words_typed_into_a_field_that_we_never_wrote_are_the_owners(
    open_library, library, cat, tmp_path, index_is_lost
):
    edit_keywords(cat, "-IPTC:Keywords=cat", "-IPTC:Keywords=animal")
    library = open_library(at=tmp_path / "rebuilt") if index_is_lost else library
    assert words_by("owner", synced(library, cat)) == {"cat", "animal"}
    library.undo(cat)
    assert keywords_in(cat, "IPTC:Keywords") == ["cat", "animal"]


def test_all_of_our_many_words_arriving_in_a_new_field_stay_ours(library, coffee):
    ours = library.photo(coffee).words
    edit_keywords(coffee, *(f"-IPTC:Keywords={word}" for word in [*ours, "Anna"]))
    assert words_by("owner", synced(library, coffee)) == {"Anna"}
    library.undo(coffee)
    assert keywords_in(coffee, "IPTC:Keywords") == ["Anna"]


def test_a_word_that_we_would_have_predicted_is_the_owners_in_a_sidecar_mode_photo(open_library, tmp_path):
    library, path = open_library('write = "sidecar"'), photo(tmp_path / "a.jpg")
    library.tag(path)
    edit_keywords(path, "-XMP-dc:Subject=cat", "-XMP-dc:Subject=animal")
    assert words_by("owner", synced(library, path)) == {"cat", "animal"}


@pytest.mark.parametrize("subject", ["cat", "coffee"])
@pytest.mark.parametrize("export", ["in place", "copied", "resized", "resized with its date"])
def test_an_export_that_keeps_exif_and_drops_xmp_keeps_our_words_ours(library, tmp_path, subject, export):
    original = photo(tmp_path / "original.jpg", subject)
    if export == "resized with its date":
        edit_keywords(original, "-DateTimeOriginal=2020:05:17 10:11:12")
    library.add("Anna", original)
    path = original if export == "in place" else tmp_path / "export.jpg"
    if export.startswith("resized"):
        with Image.open(original) as image:
            image.resize((300, 200)).save(path, exif=image.info["exif"])
    else:
        edit_keywords(shutil.copy(original, path) if export == "copied" else path, "-XMP:all=")
    assert words_by("owner", synced(library, path)) <= {"Anna"}
    library.undo(path)
    assert keywords_in(path, "XPKeywords") == ([] if export == "in place" else ["Anna"])


@pytest.mark.parametrize("meanwhile", ["an undo", "a rejection", "a tight crop"])
def test_an_export_is_known_though_the_original_or_its_pixels_have_changed(library, tmp_path, meanwhile):
    edit_keywords(original := photo(tmp_path / "a.jpg", "coffee"), "-DateTimeOriginal=2020:05:17 10:11:12")
    library.tag(original)
    with Image.open(original) as image:
        exported = image.crop((200, 50, 400, 200)) if meanwhile == "a tight crop" else image.reduce(2)
        exported.save(export := tmp_path / "export.jpg", exif=image.info["exif"])
    if meanwhile != "a tight crop":
        library.undo(original) if meanwhile == "an undo" else library.remove("cup", original)
    assert words_by("owner", synced(library, export)) == set()


def test_the_same_words_in_another_photos_exif_are_the_owners(library, cat, tmp_path):
    edit_keywords(other := photo(tmp_path / "other.jpg", "rocket"), "-XPKeywords=animal;cat")
    assert words_by("owner", synced(library, other)) == {"cat", "animal"}


def test_a_program_that_drops_only_our_record_changes_no_words_owner(library, cat):
    library.add("Tigger", cat)
    edit_keywords(cat, "-XMP-fuzzytagger:all=")
    found = synced(library, cat)
    assert (words_by("owner", found), words_by("predicted", found)) == ({"Tigger"}, {"cat", "animal"})
    assert keywords_in(cat, "XMP-fuzzytagger:Taught") == ["Tigger"]


BERGENS = {("Places", "Norway", "Bergen"), ("Events", "Regatta", "Bergen")}


@pytest.fixture(params=[(TREE, "|"), ("XMP-digiKam:TagsList", "/")], ids=["Lightroom", "digiKam"])
def bergen(request, library, tmp_path):
    field, separator = request.param
    edit_keywords(path := photo(tmp_path / "a.jpg"), *(f"-{field}={separator.join(p)}" for p in BERGENS))
    library.tag(path)
    return path


def paths_of(found):
    return {keyword.hierarchy for keyword in found.keywords if keyword.source == "owner"}


def test_two_paths_that_end_in_one_word_are_both_kept(library, bergen):
    assert paths_of(library.photo(bergen)) == BERGENS
    assert all(library.search(level) for level in ("Norway", "Regatta", "Events"))
    assert {"|".join(path) for path in BERGENS} <= set(keywords_in(bergen, TREE))
    assert keywords_in(bergen).count("Bergen") == 1


def test_removing_one_of_two_such_paths_elsewhere_keeps_the_other(library, bergen):
    edit_keywords(bergen, f"-{TREE}-=Events|Regatta|Bergen")
    assert paths_of(synced(library, bergen)) == {("Places", "Norway", "Bergen")}
    assert b"Regatta" not in bergen.read_bytes()
    assert "Bergen" in keywords_in(bergen)
    library.revert()
    assert paths_of(library.photo(bergen)) == BERGENS
    assert "Events|Regatta|Bergen" in keywords_in(bergen, TREE)


def test_removing_the_word_removes_both_paths_and_adding_it_restores_both(library, bergen):
    library.remove("bergen", bergen)
    assert b"Bergen" not in bergen.read_bytes()
    library.add("Bergen", bergen)
    assert {"|".join(path) for path in BERGENS} <= set(keywords_in(bergen, TREE))


def test_a_word_that_moves_in_the_tree_is_neither_removed_nor_doubled(library, tmp_path):
    edit_keywords(path := photo(tmp_path / "a.jpg"), f"-{TREE}=Places|Bergen", "-XMP-dc:Subject=Bergen")
    library.tag(path)
    edit_keywords(path, f"-{TREE}-=Places|Bergen", f"-{TREE}+=Norway|Bergen")
    found = synced(library, path)
    assert (paths_of(found), found.rejected, found.unsure) == ({("Norway", "Bergen")}, (), ())
    assert not library.log()


LONG = "A very long keyword, that goes on " + "and on " * 8 + "to its end"


@pytest.mark.parametrize(
    ("whole", "damaged"),
    [
        (["pier", "Lisbon", "regatta"], ["-IPTC:Keywords=pier,Lisbon,regatta"]),
        (["pier", "Lisbon"], ["-IPTC:Keywords=pier, Lisbon"]),
        (["pier", "Lisbon"], ["-IPTC:Keywords=pier; Lisbon"]),
        (["pier", "Lisbon"], ["-XPKeywords=pier, Lisbon"]),
        (["Łódź"], ["-IPTC:Keywords=?ód?"]),
        (["Łódź", "pier"], ["-IPTC:Keywords=pier,?ód?"]),
        (["東京"], ["-IPTC:Keywords=??"]),
        (["Казань"], ["-charset", "iptc=Cyrillic", "-IPTC:Keywords=Казань"]),
        (["Zürich"], ["-charset", "iptc=MacRoman", "-IPTC:Keywords=Zürich"]),
        (["Zürich"], ["-IPTC:Keywords=Zurich"]),
        (["Smith, Anna"], ["-IPTC:Keywords=Smith", "-IPTC:Keywords=Anna"]),
        ([LONG], [f"-IPTC:Keywords={LONG[:64]}"]),
    ],
)
def test_a_damaged_copy_in_a_weaker_field_is_the_same_keyword(library, tmp_path, whole, damaged):
    edit_keywords(path := photo(tmp_path / "a.jpg"), *(f"-XMP-dc:Subject={word}" for word in whole), *damaged)
    original = path.read_bytes()
    assert words_by("owner", synced(library, path)) == set(whole)
    assert set(keywords_in(path)) == {*whole, "cat", "animal"}
    assert {text for text in keywords_in(path, TREE) if "|" not in text} == set(whole)
    library.undo(path)
    assert path.read_bytes() == original
    assert not library.remove(whole[0], path).errors
    left = [*keywords_in(path, "IPTC:Keywords"), *keywords_in(path, "XPKeywords")]
    assert set(";".join(left).split(";")) - {""} == set(whole[1:])
    assert words_by("owner", synced(library, path)) == set(whole[1:])


@pytest.mark.parametrize("joined", ["pier,Lisbon,regatta", "pier; Lisbon", "pier, Lisbon, regatta"])
@pytest.mark.parametrize("field", ["IPTC:Keywords", "XMP-dc:Subject"])
def test_joined_words_with_no_other_copy_can_each_be_found(library, tmp_path, field, joined):
    edit_keywords(path := photo(tmp_path / "a.jpg"), f"-{field}={joined}")
    library.tag(path)
    assert library.search("Lisbon")
    assert joined in keywords_in(path, field)


@pytest.mark.parametrize("word", ["Smith, Anna", "1,000 islands", "What?"])
def test_a_keyword_that_only_looks_damaged_stays_whole(library, tmp_path, word):
    edit_keywords(path := photo(tmp_path / "a.jpg"), f"-IPTC:Keywords={word}")
    assert words_by("owner", synced(library, path)) == {word}
    assert word in keywords_in(path)
    assert not library.search("Smith")


def test_two_words_that_differ_by_an_accent_stay_two_where_a_field_has_both(library, tmp_path):
    edit_keywords(
        path := photo(tmp_path / "a.jpg"), "-Subject=rosé", "-IPTC:Keywords=rosé", "-IPTC:Keywords=rose"
    )
    assert words_by("owner", synced(library, path)) == {"rosé", "rose"}
