import pytest

from fuzzytagger import TaggerError
from tests.support import TREE, found, keywords_in, photo, tagger


def test_a_blocked_word_leaves_at_once_and_comes_back_when_it_is_unblocked(library, cats, tmp_path):
    library.add("animal", cats[0])
    assert tagger("block", "Animals").stderr == "Blocked “animal”, and took it from 5 photos.\n"
    library.tag(new := photo(tmp_path / "new.jpg", variant=9))
    assert keywords_in(cats[1], TREE) == keywords_in(new, TREE) == ["Auto tags|cat"]
    assert ("animal" in keywords_in(cats[0]), tagger("block").stdout) == (True, "animal\n")
    assert library.block("animal").entry is None
    library.unblock("animal")
    assert set(keywords_in(new)) == {"cat", "animal"}
    library.revert()
    assert keywords_in(new) == ["cat"]
    assert [entry.action for entry in library.log()] == ["revert", "unblock", "block", "add"]


def test_unblocking_overrules_the_owners_file_and_leaves_it_as_it_is(library, cat, home):
    (home / "vocabulary.txt").write_text(text := "# mine\n!cat, beer  # no cats\n")
    library.tag(cat.parent)
    assert "cat" not in keywords_in(cat)
    library.unblock("cat")
    assert ("cat" in keywords_in(cat), library.blocked()) == (True, ["beer"])
    assert (home / "vocabulary.txt").read_text() == text


def test_a_learned_word_stays_blocked_when_it_is_renamed(library, cats):
    library.teach("Chelsea", cats[:3])
    library.block("Chelsea")
    library.rename("Chelsea", "Tigger")
    library.retrain()
    assert found(library, "Tigger") == set(cats[:3])


def test_an_unknown_word_is_refused(library, cat):
    with pytest.raises(TaggerError, match="no word that we give"):
        library.block("ctaa")


def test_damaged_decisions_stop_a_command_before_a_blocked_word_returns(library, cat, home):
    library.block("cat")
    (home / "tree.json").write_text("{")
    result = tagger("tag", cat)
    assert (result.returncode, "tree.json: the file is damaged" in result.stderr) == (2, True)
    assert "cat" not in keywords_in(cat)
