import shutil
from types import SimpleNamespace

import pytest
from PIL import Image

from fuzzytagger import Library, TaggerError
from fuzzytagger.library.learn.examples import Teaching
from fuzzytagger.model.evaluation.dataset import read_dataset
from tests.support import SAMPLES, edit_keywords, keywords_in, outside_data, photo


@pytest.fixture
def cats(library, cats):
    """The first three are taught the cat's name."""
    library.add("Chelsea", cats[:3])
    return cats


def having(library, word):
    return {found.path.stem for found in library.search(word)}


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def test_a_taught_word_is_written_to_similar_photos_and_no_other_file_changes(library, cats):
    before, library.pool = contents(cats[0].parent), SimpleNamespace(capacity=1)  # it can decode nothing
    (lesson,) = library.retrain().words
    assert (lesson.word, lesson.examples, lesson.learned, lesson.gained) == ("Chelsea", 3, True, 2)
    assert "Chelsea" in keywords_in(cats[4])
    assert {name for name, now in contents(cats[0].parent).items() if now != before[name]} == {
        "cat3.jpg",
        "cat4.jpg",
    }


def test_a_dry_run_tells_the_same_and_changes_nothing(library, cats, home):
    before, trial = contents(cats[0].parent), library.retrain(dry_run=True)
    assert contents(cats[0].parent) == before
    assert len(having(library, "Chelsea")) == 3
    assert not (home / "models").exists()
    assert trial.words == library.retrain().words


def test_five_more_trainings_change_nothing_and_predictions_never_become_examples(library, cats):
    library.remove("coffee", cats[0].with_name("coffee.jpg"))
    library.retrain()
    before = contents(cats[0].parent)
    assert [library.retrain().changed for _ in range(5)] == [0] * 5
    assert contents(cats[0].parent) == before
    assert (
        sum(len(labels.positive) for labels in Teaching(library.index, library.vocabulary).photos.values())
        == 3
    )


@pytest.mark.parametrize("word", ["Chelsea", "cat"])
def test_a_removed_word_stays_away_through_retraining_a_move_and_a_new_index(
    library, open_library, cats, home, word
):
    library.add(word, cats[:3])
    library.retrain()
    library.remove(word.upper(), cats[4])
    library.retrain()
    moved = cats[4].rename(cats[4].with_name("moved.jpg"))
    library.tag(moved.parent)
    assert word not in library.photo(moved).words
    shutil.rmtree(home / "index")
    rebuilt = open_library()
    rebuilt.tag(moved.parent)
    rebuilt.retrain()
    assert word not in {*keywords_in(moved), *rebuilt.photo(moved).words}
    assert word in keywords_in(cats[3])


def test_a_rollback_takes_back_what_was_learned_and_does_not_wake_the_daemon(library, cats):
    assert library.corrections_since_training() == 3
    library.retrain()
    assert library.rollback().changed == 2
    assert "Chelsea" not in keywords_in(cats[4])
    assert library.corrections_since_training() == 0
    library.remove("Chelsea", cats[0])
    assert library.corrections_since_training() == 1


@pytest.mark.parametrize(
    "mark", ["-XMP-iptcExt:PersonInImage=Chelsea", "-XMP-lr:HierarchicalSubject+=People|Chelsea"]
)
def test_a_persons_name_is_never_predicted(library, cats, mark):
    edit_keywords(other := cats[0].with_name("astronaut.jpg"), mark)
    library.tag(other)
    (lesson,) = library.retrain().words
    assert "can't tell people apart" in lesson.note
    assert "cat4" not in having(library, "Chelsea")


def test_a_model_whose_features_have_seen_no_photo_asks_for_tagging(open_library, cats):
    with pytest.raises(TaggerError, match="tagger tag"):
        open_library('model = "fcmrm"').retrain()


def test_a_blocked_word_is_not_learned(library, cats, home):
    (home / "vocabulary.txt").write_text("!chelsea\n")
    assert not library.retrain().words[0].learned
    assert "cat4" not in having(library, "Chelsea")


def test_a_model_trained_elsewhere_is_picked_up_and_a_damaged_one_is_replaced(
    library, open_library, cats, home
):
    open_library().retrain()
    library.tag(new := photo(cats[0].with_name("new.jpg"), "cat", 7))
    assert "Chelsea" in keywords_in(new)
    next(home.rglob("models/**/*.npz")).write_bytes(b"")
    with pytest.raises(TaggerError, match="tagger retrain"):
        open_library().explain(new)
    assert open_library().retrain().changed == 0
    assert open_library().explain(new, "Chelsea").words[0].given


def test_explanations_say_why_and_why_not(library, cats):
    library.remove("animal", cats[3])
    library.retrain()

    def why(path, word):
        (explained,) = library.explain(path, word).words
        return explained

    learned = why(cats[4], "chelsea")
    assert (learned.word, learned.given) == ("Chelsea", True)
    assert set(learned.reasons[0].photos) == set(map(str, cats[:3]))
    assert "your own" in why(cats[0], "Chelsea").verdict
    assert "removed “animal”" in why(cats[3], "cat").verdict
    assert "does not know" in why(cats[4], "zorb").verdict
    missing = why(cats[0].with_name("rocket.jpg"), "cat")
    assert not missing.given
    assert missing.degree < 0.5
    assert (missing.verdict, missing.outline) == ("Unlikely.", None)
    assert [reason.text for reason in missing.reasons] == ["nothing in it looks much like “cat”"]
    assert [each.word for each in library.explain(cats[0]).words] == library.photo(cats[0]).words


def test_an_explanation_says_how_sure_and_where_and_keeps_its_figures_apart(library, tmp_path):
    wall = Image.fromarray(SAMPLES["bricks"]()).convert("RGB")
    wall.paste(Image.fromarray(SAMPLES["cat"]()).resize((240, 200)), (0, 0))
    wall.save(path := tmp_path / "wall.jpg")
    library.tag(path)
    (cat,) = library.explain(path, "cat").words
    assert (cat.verdict.lower().endswith("sure."), cat.place) == (True, "at the top left")
    assert not any(map(str.isdigit, cat.verdict + "".join(reason.text for reason in cat.reasons)))
    assert "%" in cat.figures[0]
    path.unlink()
    with Library() as other:
        assert other.explain(path, "cat").words[0].outline is None


@pytest.mark.parametrize("trained", [False, True])
def test_the_owner_is_asked_about_one_shot_of_a_burst_and_about_nothing_decided(library, cats, trained):
    if trained:
        library.retrain()
    asked = [each.path.stem for each in library.browsing.photos(library.browsing.to_ask_about("chelsea", 10))]
    assert len(asked) == 4
    assert len({"cat3", "cat4"} & set(asked)) == 1
    assert library.browsing.to_ask_about("zorb", 10) == []


def test_a_new_owners_small_library_learns_a_word(library, tmp_path):
    rows, paths = read_dataset(outside_data("corel5k")).rows, {}
    for subject, count in {"mare": 9, "elk": 9, "plane": 3, "tulip": 3, "street": 3}.items():
        chosen = [row.path for row in rows if subject in row.keywords][:count]
        paths[subject] = [shutil.copyfile(path, tmp_path / path.name) for path in chosen]
    library.tag(tmp_path)
    library.add("Dobbin", paths["mare"][:4])
    library.retrain()
    assert len(having(library, "Dobbin")) >= 7
    assert having(library, "Dobbin") <= {path.stem for path in paths["mare"]}
