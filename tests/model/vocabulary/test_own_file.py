import pytest

from fuzzytagger.errors import TaggerError
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary


@pytest.fixture
def own(tmp_path):
    def load(text, language="en"):
        path = tmp_path / "vocabulary.txt"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Vocabulary.load(path, language)

    return load


def test_the_file_may_be_absent_or_only_comments(own, tmp_path):
    assert Vocabulary.load(tmp_path / "none.txt").version == own("# mine\n\n").version


def test_a_word_is_added_with_only_a_description(own):
    vocabulary = own("Allotment: a vegetable garden with sheds, seen at 6:30")
    assert vocabulary.label("allotment") == "Allotment"
    assert vocabulary.blobs[-1].text == "a vegetable garden with sheds, seen at 6:30"


def test_a_word_is_added_under_a_parent_however_that_is_spelled(own):
    vocabulary = own("Dogs > cockapoo, spoodle\nhobby > pottery")
    assert vocabulary.lineage(vocabulary.name("spoodles")) == ("animal", "dog", "cockapoo")
    assert vocabulary.lineage("pottery") == ("hobby", "pottery")


def test_a_renamed_word_is_known_by_both_names(own):
    vocabulary = own("truck = lorry")
    assert vocabulary.label("truck") == "lorry"
    assert vocabulary.name("Lorry") == vocabulary.name("truck") == "truck"


def test_any_word_can_be_blocked(own):
    vocabulary = own("!Animals, beer\n! Smith wedding  # learned from my own keywords")
    assert vocabulary.blocked == {"animal", "beer", "smith wedding"}
    assert vocabulary.lineage("poodle") == ("dog", "poodle")


def test_the_file_may_use_the_owners_language(own):
    vocabulary = own("!Bier\nHund = Wauwau\nKatze > Kartäuser", "de")
    assert vocabulary.blocked == {"beer"}
    assert (vocabulary.label("dog"), vocabulary.name("Hunde")) == ("Wauwau", "dog")
    assert "wauwau" in vocabulary.spellings("Hunde")
    assert vocabulary.lineage("kartäuser") == ("animal", "cat", "kartäuser")


def test_every_kind_of_change_gives_a_new_version(own):
    changes = [
        "",
        "!beer",
        "truck = lorry",
        "allotment",
        "allotment: sheds",
        "garden > allotment",
        "cat, moggy",
    ]
    assert len({own(change).version for change in changes}) == len(changes)


def test_a_file_saved_on_windows_or_typed_loosely_means_the_same(own):
    clean = own("garden > allotment, plot: sheds\n!beer\ntruck = lorry\n")
    loose = own("\ufeff\r\n\tGARDEN>allotment ,plot,:  sheds \r\n\r\n! Beer\r\nTruck\xa0=lorry")
    assert loose.version == clean.version


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("allotment:", "a description must follow"),
        (": a garden", "a word is missing"),
        ("garden > > plot", "a word is missing"),
        ("AC/DC: a band", "can't hold '/'"),
        ("cat; dog", "can't hold ';'"),
        ("- beer", "is no word"),
        ("car -> auto", "is no word"),
        ("allotment - a garden", "after a colon"),
        ("x" * 65, "at most 64"),
        ("trukc = lorry", "not in the vocabulary"),
        ("puppy = dog", "can't both be called 'dog'"),
        ("puppy, dog", "is a word already"),
        ("poodle > animal", "under itself"),
        (" > ".join(f"level {n}" for n in range(20)), "levels"),
        ("Zürich".encode("latin-1"), "save the file as UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(own, line, cause):
    with pytest.raises(TaggerError, match=rf"vocabulary\.txt, line 3: .*{cause}"):
        own(b"# mine\n\n" + (line if isinstance(line, bytes) else line.encode()))


def test_a_huge_file_is_refused(own):
    with pytest.raises(TaggerError, match="the limit"):
        own("word\n" * 300_000)


def test_a_broken_link_is_not_taken_for_an_absent_file(tmp_path):
    (tmp_path / "vocabulary.txt").symlink_to("moved.txt")
    with pytest.raises(TaggerError, match=r"vocabulary\.txt: it is a symbolic link to moved\.txt"):
        Vocabulary.load(tmp_path / "vocabulary.txt")
