import numpy as np

from fuzzytagger.model.choice import choose
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

ENGLISH = Vocabulary.load()


def chosen(before=(), rejected=(), vocabulary=ENGLISH, **degrees):
    row = np.array([list(degrees.values())], np.float32)
    return list(choose(row, list(degrees), vocabulary, [before], [rejected])[0])


def test_words_come_best_first_with_their_parents():
    assert chosen(beach=0.6, poodle=0.9, cat=0.2, rex=0.7) == ["animal", "dog", "poodle", "rex", "beach"]


def test_a_degree_near_the_threshold_changes_nothing():
    assert chosen(beach=0.45) == []
    assert chosen(beach=0.45, before={"beach"}) == ["beach"]
    assert chosen(beach=0.2, before={"beach"}) == []


def test_a_rejected_word_takes_its_descendants_and_the_parents_that_only_it_brought():
    before = {"animal", "dog", "poodle"}
    assert chosen(before, {"dog"}, animal=0.9, dog=0.9, poodle=0.8, beach=0.7) == ["beach"]
    assert chosen(before, {"dog"}, animal=0.9, dog=0.9, cat=0.8) == ["animal", "cat"]


def test_a_parent_with_evidence_of_its_own_outlasts_a_rejected_word():
    assert chosen({"people", "child"}, {"child"}, people=0.95, child=0.55) == ["people"]


def test_a_parent_that_left_with_a_rejected_word_does_not_return():
    assert chosen((), {"cat"}, animal=0.9, cat=0.01) == []


def test_a_blocked_word_goes_alone(tmp_path):
    (tmp_path / "own.txt").write_text("!dog")
    assert chosen(dog=0.9, poodle=0.8, vocabulary=Vocabulary.load(tmp_path / "own.txt")) == [
        "animal",
        "poodle",
    ]


def test_each_photo_of_a_batch_is_decided_by_itself():
    degrees = np.array([[0.75, 0.45], [0, 0], [0.75, 0.45]], np.float32)
    found = choose(degrees, ["sea", "sky"], ENGLISH, [(), (), {"sky"}], [(), (), {"sea"}])
    assert [list(words) for words in found] == [["sea"], [], ["sky"]]
    assert choose(degrees[:, :0], [], ENGLISH, [()] * 3, [()] * 3) == [{}] * 3
