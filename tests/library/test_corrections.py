import pytest

from fuzzytagger import TaggerError
from fuzzytagger.library import gate
from tests.support import edit_keywords, keywords_in, photo, words_by


def test_a_removed_word_leaves_its_parent(library, cat):
    library.remove("Cats", cat)
    assert library.photo(cat).rejected == ("cat",)
    assert {"cat", "animal"} & set(keywords_in(cat)) == {"animal"}


def test_a_removed_parent_takes_its_predicted_descendants(library, cat):
    library.remove("animal", cat)
    assert not {"cat", "animal"} & set(keywords_in(cat))


def test_a_removed_word_returns_only_when_it_is_added(library, cat):
    library.remove("cat", cat)
    library.tag(cat)
    assert not library.search("cat")
    library.add("cat", cat)
    assert words_by("owner", library.photo(cat)) == {"cat"}
    assert not library.photo(cat).rejected


def test_removing_one_of_the_owners_spellings_leaves_the_other(library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    edit_keywords(path, "-XMP-dc:Subject=Cats", "-XMP-dc:Subject=cat")
    library.remove("cats", path)
    library.tag(path)
    assert words_by("owner", library.photo(path)) == {"cat"}
    assert "Cats" not in keywords_in(path)
    assert "cat" in keywords_in(path)


def test_a_correction_can_be_withdrawn(library, cat):
    before = set(keywords_in(cat))
    for correct, word in (library.add, "Tigger"), (library.remove, "cat"), (library.add, "cat"):
        correct(word, cat)
        library.withdraw(word, cat)
        assert set(keywords_in(cat)) == words_by("predicted", library.photo(cat)) == before


def test_a_correction_can_be_withdrawn_while_its_drive_is_away(library, cat, tmp_path):
    library.add("Tigger", cat)
    library.remove("cat", cat)
    cat.parent.rename(tmp_path / "away")
    library.tag(cat.parent)
    library.withdraw("Tigger", cat)
    library.withdraw("cat", cat)
    (tmp_path / "away").rename(cat.parent)
    library.tag(cat.parent)
    assert ("cat" in keywords_in(cat), "Tigger" in keywords_in(cat)) == (True, False)
    assert not library.photo(cat).rejected


def test_a_file_that_is_no_photo_takes_no_correction_and_leaves_no_entry(library, tmp_path):
    (clip := tmp_path / "clip.wmv").write_bytes(b"video")
    assert library.add("Tigger", clip).errors == [f"{clip}: this is not a photo"]
    assert not library.index.get(clip)


@pytest.mark.parametrize("word", ["", "|", "line\nbreak", "x" * 1000, "Auto tags", "darktable/x"])
def test_a_word_that_files_cannot_hold_is_refused(library, cat, word):
    with pytest.raises(TaggerError, match="can't be a keyword"):
        library.add(word, cat)


def test_corrections_hold_across_languages(open_library, tmp_path):
    german, path = open_library('language = "de"'), photo(tmp_path / "a.jpg")
    german.tag(path)
    assert "Katze" in keywords_in(path)
    assert german.search("cat")
    german.add("Katze", path)
    german.remove("Katze", path)
    assert german.photo(path).rejected == ("Katze",)
    english = open_library('language = "en"')
    english.tag(tmp_path)
    assert english.photo(path).rejected == ("cat",)
    assert not {"cat", "Katze", "Tier"} & set(keywords_in(path))


def test_a_new_vocabulary_replaces_our_words_without_decoding(library, cat, home):
    (home / "vocabulary.txt").write_text("cat = moggy\n")
    library.pool = type("NoDecoding", (), {"capacity": 1})()
    assert library.rescore().writes.written == 1
    assert "moggy" in keywords_in(cat)
    assert "cat" not in keywords_in(cat)
    assert not library.photo(cat).rejected


def test_a_large_rewrite_waits_for_tag(library, cat, home, monkeypatch, caplog):
    monkeypatch.setattr(gate, "WRITE_LIMIT", 0)
    (home / "vocabulary.txt").write_text("!animal\n")
    assert library.rescore().held == 1
    assert "tagger tag" in caplog.text
    assert "animal" in keywords_in(cat)
    assert "animal" not in library.photo(cat).words
    library.tag(cat.parent)
    assert "animal" not in keywords_in(cat)


def test_a_correction_that_a_broken_photo_cannot_take_fails_every_time(library, cat):
    cat.with_name("cat.jpg.xmp").write_text("<cut")
    library.tag(cat)
    assert library.add("Tigger", cat).errors


def test_removing_a_word_leaves_the_owners_translation_of_it(open_library, tmp_path):
    path = photo(tmp_path / "a.jpg")
    edit_keywords(path, "-XMP-dc:Subject=cat", "-XMP-dc:Subject=Katze")
    open_library('language = "de"').remove("cat", path)
    assert {"cat", "Katze"} & set(keywords_in(path)) == {"Katze"}
