import io
import json

import pytest

from fuzzytagger import TaggerError
from tests.support import TREE, found, keywords_in, own_paths, tagger

LIST = """\
Animals
\tBirds
\t\tOsprey
\t\t\t{Fish Hawk}
\t\t\t{Sea Hawk}
\tCats
Food & Drink
\tCrème brûlée 🍮
[People]
\tRose
\tSmith, Anna
[Places]
\tUK
\t\t{Britain}
\t\tCornwall
"""
HEADER = "Include On Export,Export Containing Keywords,Export Synonyms,Person Type Keyword,\n"
VARIANTS = {
    "windows": "\ufeff" + LIST.replace("\n", "\r\n"),
    "old mac": LIST.replace("\n", "\r"),
    "decomposed": LIST.replace("è", "e\u0300"),
    "four spaces": LIST.replace("\t", "    "),
    "one space": LIST.replace("\t", " "),
    "empty rows": "\n\n" + LIST.replace("\n", " \n\t\n"),
    "all indented": "".join(f"\t{line}" for line in LIST.splitlines(keepends=True)),
    "spreadsheet": LIST.replace("Smith, Anna", '"Smith, Anna"').replace("\t", ";").replace("\n", ";;\n"),
    "lightroom csv": HEADER + "".join(f'Y,Y,Y,N,"{line}"\n' for line in LIST.splitlines()),
    "twice, with ours": LIST + LIST + "Auto tags\n\tanimal\n\t\t{beast}\ndarktable\n\tformat\n",
}


def exported(library):
    library.export_keywords(text := io.StringIO())
    return text.getvalue()


@pytest.fixture
def imported(library, tmp_path):
    def load(text=LIST):
        (file := tmp_path / "list.txt").write_bytes(text.encode() if isinstance(text, str) else text)
        return library.import_keywords(file)

    return load


@pytest.mark.parametrize("text", [LIST, *VARIANTS.values()], ids=["clean", *VARIANTS])
def test_a_list_as_people_save_it_gives_the_same_tree(library, imported, text):
    assert imported(text).words == 12
    assert exported(library) == LIST


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LIST.encode("utf-16"), "line 1: not UTF-8"),
        (LIST.encode("cp1252", "ignore"), "line 8: not UTF-8"),
        ("A\n\tB\n    C\n", "line 3: it mixes tabs and spaces"),
        ("A\n    B\n  C\n", "line 3: it is not indented as far as"),
        ("A\n{B}\n", "line 2: a synonym must be indented"),
        ("A\n\tB\tC\n", "line 2: .* control character"),
        ("\n\n", "it has no keywords"),
        ("".join(" " * depth + "a\n" for depth in range(60)), "line 51: .* 50 levels"),
    ],
    ids=["utf-16", "cp1252", "mixed", "uneven", "synonym", "columns", "empty", "deep"],
)
def test_a_list_that_is_unclear_is_refused_with_its_line(library, imported, text, cause):
    with pytest.raises(TaggerError, match=f"list.txt.*{cause}"):
        imported(text)
    assert not library.tree()
    assert not library.log()


def test_an_import_gives_places_and_synonyms_and_teaches_nothing(library, imported, cats):
    imported()
    library.add("cornwall", cats[0])
    assert own_paths(cats[0]) == ["Places|UK|Cornwall"]
    assert found(library, "britain") == found(library, ["UK|Cornwall"]) == {cats[0]}
    assert [word.word for word in library.retrain().words] == ["Cornwall"]


def test_predictions_take_the_lists_spelling_until_it_is_taken_back(library, imported, cat):
    assert imported(LIST + "Pets\n\tCookie\n").photos == 1
    assert sorted(keywords_in(cat, TREE)) == ["Auto tags|Animals", "Auto tags|Animals|Cats"]
    assert (sorted(keywords_in(cat)), found(library, "Animals|Cats")) == (["Animals", "Cats"], {cat})
    assert all(library.vocabulary.label(name) == name for name in ("rose", "biscuit", "people"))
    library.revert()
    assert (sorted(keywords_in(cat)), exported(library)) == (["animal", "cat"], "")


def test_a_list_that_respells_many_photos_leaves_their_files_to_tag(library, imported, cats, monkeypatch):
    monkeypatch.setattr("fuzzytagger.library.tree_changes.applying.WRITE_LIMIT", 2)
    assert "tagger tag" in imported().notes[0]
    assert ("Cats" in library.photo(cats[0]).words, "cat" in keywords_in(cats[0])) == (True, True)
    library.tag(cats[0].parent)
    assert sorted(keywords_in(cats[0])) == ["Animals", "Cats"]


def test_a_rename_reaches_the_list(library, imported, cat):
    imported()
    library.rename("Places|UK", "Europe|United Kingdom")
    library.rename("Animals|Cats", "Moggies")
    assert "Europe\n\tUnited Kingdom\n\t\t{Britain}\n\t\tCornwall\n" in exported(library)
    assert ("UK" in exported(library), "Moggies" in keywords_in(cat)) == (False, True)


@pytest.mark.parametrize("old", ["Nicknames|Cat", "Cat"])
def test_renaming_a_listed_name_that_no_photo_has_leaves_our_word_alone(library, imported, cat, old):
    imported("Nicknames\n\tCat\n")
    assert library.rename(old, "Catherine").photos == 0
    assert (exported(library), sorted(keywords_in(cat))) == ("Nicknames\n\tCatherine\n", ["Cat", "animal"])


def test_an_export_has_the_photos_words_and_names_those_that_a_list_cannot_hold(library, keyworded, tmp_path):
    keyworded("a.jpg", "Places|UK|Cornwall", "[draft]|one", "{x}")
    report = library.export_keywords(file := tmp_path / "out.txt")
    assert (file.read_bytes(), report.words, len(report.notes)) == (b"Places\n\tUK\n\t\tCornwall\n", 3, 3)
    assert library.export_keywords(file).words == 3


def test_a_locale_without_their_letters_still_prints_the_words(imported, monkeypatch):
    imported()
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    assert tagger("keywords", "--export", "-").stdout == LIST
    printed = tagger("keywords", "--tree")
    assert (printed.returncode, "Cornwall" in printed.stdout) == (0, True)


def test_an_export_replaces_no_other_file(library, imported, cat, tmp_path):
    imported()
    (notes := tmp_path / "notes.txt").write_text("buy milk\n")
    for path in cat, notes:
        before = path.read_bytes()
        with pytest.raises(TaggerError, match="this file exists"):
            library.export_keywords(path)
        assert path.read_bytes() == before


def test_each_count_in_the_tree_is_what_a_search_finds(library, imported, keyworded, cats):
    imported()
    keyworded("a.jpg", "Places|UK|Cornwall", "People|Rose", "Trips|2019|Coffee", subject="coffee")
    keyworded("b.jpg", "Cornwall", "cat", "Places|New York", "Rosé|wine", "Rose|wine")
    library.teach("Pets|Chelsea", cats[:3])
    library.rename("cup", "Kitchen things|Cups")
    words = [json.loads(line) for line in tagger("keywords", "--tree", "--json").stdout.splitlines()]
    counts = {"|".join(word["hierarchy"]): word["count"] for word in words}
    assert counts == {path: len(library.search([path])) for path in counts}
    assert (counts["Places"], counts["Animals|Cats"], counts["Animals|Birds"], "UK" in counts) == (
        2,
        6,
        0,
        False,
    )
    printed = tagger("keywords", "--tree").stdout
    assert "      2  [Places]\n      1    New York\n      1    UK {Britain}\n" in printed


@pytest.mark.parametrize("text", [LIST, "People\n\tAnna\n", "People\r\n\r\n  Anna", "Anna\n{Annie}", HEADER])
def test_a_list_saved_as_the_vocabulary_is_refused_with_the_command_that_imports_it(cat, home, text):
    (home / "vocabulary.txt").write_text(text)
    result = tagger("tag", cat)
    assert (result.returncode, "tagger keywords --import" in result.stderr) == (2, True)
