import numpy as np

from fuzzytagger.model.choice import Threshold, choose
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

ENGLISH = Vocabulary.load()
HALF = Threshold.at(0.5)


def chosen(before=(), rejected=(), vocabulary=ENGLISH, **degrees):
    row = np.array([list(degrees.values())], np.float32)
    return list(choose(row, list(degrees), vocabulary, HALF, [before], [rejected])[0])


def test_words_come_best_first_with_their_parents():
    assert chosen(beach=0.6, poodle=0.9, cat=0.2, rex=0.7) == ["animal", "dog", "poodle", "rex", "beach"]


def test_a_degree_near_the_threshold_changes_nothing():
    assert chosen(beach=0.45) == []
    assert chosen(beach=0.45, before={"beach"}) == ["beach"]
    assert chosen(beach=0.2, before={"beach"}) == []


def test_a_rejected_word_takes_its_kinds_and_leaves_its_parents():
    assert chosen(rejected={"dog"}, dog=0.9, poodle=0.8, beach=0.7) == ["animal", "beach"]
    assert chosen(rejected={"poodle"}, poodle=0.8) == ["animal", "dog"]


def test_the_setting_moves_any_models_threshold():
    for own in 0.5, 0.73:
        fewer, balanced, more = (Threshold.at(own, setting) for setting in ("fewer", "balanced", "more"))
        assert more.kept < more.given < balanced.given == own < fewer.kept < fewer.given


def test_a_blocked_word_goes_alone(tmp_path):
    (tmp_path / "own.txt").write_text("!dog")
    assert chosen(dog=0.9, poodle=0.8, vocabulary=Vocabulary.load(tmp_path / "own.txt")) == [
        "animal",
        "poodle",
    ]


def test_each_photo_of_a_batch_is_decided_by_itself():
    degrees = np.array([[0.75, 0.45], [0, 0], [0.75, 0.45]], np.float32)
    found = choose(degrees, ["sand", "sky"], ENGLISH, HALF, [(), (), {"sky"}], [(), (), {"sand"}])
    assert [list(words) for words in found] == [["sand"], [], ["sky"]]
    assert choose(degrees[:, :0], [], ENGLISH, HALF, [()] * 3, [()] * 3) == [{}] * 3
