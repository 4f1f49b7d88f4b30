import pytest

from fuzzytagger.errors import TaggerError
from fuzzytagger.model.vocabulary.definitions import LANGUAGES
from fuzzytagger.model.vocabulary.syntax import Renaming, lines, parse
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary


@pytest.mark.parametrize("path", sorted(LANGUAGES.glob("*.txt")), ids=lambda path: path.stem)
def test_a_shipped_language_has_every_word_and_each_label_leads_back(path):
    vocabulary = Vocabulary.load(language=path.stem)
    statements = [parse(line) for _, line in lines(path)]
    assert sorted(line.word for line in statements if isinstance(line, Renaming)) == sorted(vocabulary.names)
    for name in vocabulary.names:
        assert vocabulary.name(vocabulary.label(name)) == vocabulary.name(name) == name
        assert len(vocabulary.label(name).encode()) <= 64


@pytest.mark.parametrize(
    ("language", "label", "plural"),
    [("de", "Hund", "Hunde"), ("fr", "chien", "chiens"), ("es", "perro", "perros")],
)
def test_a_word_is_found_in_either_language(language, label, plural):
    vocabulary = Vocabulary.load(language=language)
    assert vocabulary.label("dog") == label
    assert vocabulary.name(plural) == vocabulary.name("dogs") == "dog"
    assert vocabulary.spellings(plural) == vocabulary.spellings("dog") >= {label.lower(), "poodle"}


def test_accents_do_not_matter_in_a_search():
    assert "elephant" in Vocabulary.load(language="fr").spellings("ÉLÉPHANTS")
    assert "bird" in Vocabulary.load(language="es").spellings("pajaro")


def test_a_persons_name_is_not_taken_for_a_plural():
    spanish = Vocabulary.load(language="es")
    assert spanish.name("James") == "james"
    assert "james" not in spanish.spellings("food")
    assert "mermelada" not in spanish.spellings("James")


def test_the_owner_adds_a_language_and_corrects_a_shipped_one(tmp_path):
    (tmp_path / "nl.txt").write_text("+en\ndog = hond\n")
    (tmp_path / "de.txt").write_text("tomato = Paradeiser\n")
    dutch, german = (Vocabulary.load(None, language, tmp_path) for language in ("nl", "de"))
    assert (dutch.label("dog"), dutch.label("cat"), dutch.name("honden")) == ("hond", "cat", "dog")
    assert (german.label("tomato"), german.label("dog"), german.name("Tomate")) == (
        "Paradeiser",
        "Hund",
        "tomato",
    )


def test_two_words_cannot_share_a_label(tmp_path):
    (tmp_path / "nl.txt").write_text("dog = hond\npuppy = Hond\n")
    with pytest.raises(TaggerError, match=r"nl\.txt, line 2: 'dog' and 'puppy'"):
        Vocabulary.load(None, "nl", tmp_path)


def test_an_unknown_language_names_the_known_ones(tmp_path):
    with pytest.raises(
        TaggerError, match=r"unknown language 'sv': choose one of de, en, es, fr, or write .*sv\.txt"
    ):
        Vocabulary.load(None, "sv", tmp_path)


@pytest.mark.parametrize("name", ["languages", "languages/de.txt"])
def test_a_broken_link_does_not_fall_back_on_the_shipped_language(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).symlink_to("moved")
    with pytest.raises(TaggerError, match=f"{name}: it is a symbolic link to moved"):
        Vocabulary.load(None, "de", tmp_path / "languages")
