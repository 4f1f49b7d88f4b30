"""A word of the owner's spreads only when asked to, and a correction reaches only as far as its evidence."""

import json
import shutil

import pytest

from fuzzytagger import Library, TaggerError
from fuzzytagger.library.advice import Loss
from fuzzytagger.model.evaluation.dataset import read_dataset
from tests.support import edit_keywords, keywords_in, outside_data, photo, spells, tagger, words_by


def having(library, word):
    return {found.path for found in library.search([f"keyword:{word}"])}


@pytest.fixture
def as_author(home, warm_pool):
    def opened(author):
        library = Library(home, author=author)
        library.pool = warm_pool
        return library

    return opened


@pytest.fixture
def album(library, tmp_path):
    """Copies photos of a data set into the library, given how many of each keyword, and tags them."""

    def copied(name, **counts):
        rows, paths = read_dataset(outside_data(name)).rows, {}
        for keyword, count in counts.items():
            chosen = [row.path for row in rows if keyword in row.keywords][:count]
            paths[keyword] = [shutil.copyfile(path, tmp_path / path.name) for path in chosen]
        library.tag(tmp_path)
        return paths

    return copied


def test_teach_adds_and_learns_and_stop_takes_only_the_predictions(library, cats):
    (lesson,) = library.teach("Chelsea", cats[:3]).words
    assert (lesson.started, lesson.gained, having(library, "Chelsea")) == (True, 2, set(cats))
    assert library.stop_teaching("chelsea").changed == 2
    assert having(library, "Chelsea") == set(cats[:3])
    assert ("Chelsea" in keywords_in(cats[0]), spells(cats[4], "Chelsea")) == (True, False)

    library.add("Chelsea", cats[3])
    assert library.retrain().changed == 0  # a stop holds until the next `teach`
    assert library.teach("Chelsea").changed == 1


@pytest.mark.parametrize("author", ["daemon", "page", "darktable"])
def test_only_the_owners_own_retrain_starts_to_learn_an_added_word(library, as_author, cats, author):
    library.add("Chelsea", cats[:3])
    assert as_author(author).retrain().changed == library.retrain(new_words=False).changed == 0
    assert "label" in library.explain(cats[4], "Chelsea").words[0].verdict
    (lesson,) = library.retrain().words
    assert (lesson.started, lesson.gained) == (True, 2)
    assert not library.retrain().words[0].started


@pytest.mark.parametrize("source", ["file", "program", "page"])
def test_a_word_from_anywhere_but_the_add_command_is_a_label_until_it_is_taught(
    library, as_author, cats, source
):
    if source == "page":
        as_author("page").add("Chelsea", cats[:3])
    else:
        for path in cats[:3]:
            edit_keywords(path, "-XMP-dc:Subject+=Chelsea")
        if source == "file":
            library.forget(cats[:3])
        library.tag(cats[:3])
    (lesson,) = library.retrain().words
    assert (lesson.learned, "label" in lesson.note, having(library, "Chelsea")) == (
        False,
        True,
        set(cats[:3]),
    )
    assert library.teach("Chelsea").changed == 2


def test_corrections_to_a_word_that_is_being_learned_count_unattended(library, as_author, cats):
    library.teach("Chelsea", cats[:3])
    library.remove("Chelsea", cats[:3])
    assert as_author("daemon").retrain().rescored.lost["Chelsea"] == 2


def test_a_word_in_sidecars_alone_spreads_nowhere_unasked_and_never_inside_a_photo(library, as_author, cats):
    for path in cats[:3]:
        edit_keywords(f"{path}.xmp", "-XMP-dc:Subject=Secret")
    library.tag(cats[0].parent)
    assert as_author("daemon").retrain().changed == library.retrain().changed == 0
    assert library.teach("Secret").changed == 2
    assert not any(spells(path, "Secret") for path in cats)


def test_a_teaching_and_a_stop_are_in_the_journal_with_their_photos_and_can_be_taken_back(library, cats):
    library.teach("Chelsea", cats[:3])
    entry = library.log()[0]
    assert (entry.action, entry.word, entry.photos) == ("teach", "Chelsea", 2)
    assert library.changes(entry.number) == dict.fromkeys(cats[3:], (["Chelsea"], []))
    library.stop_teaching("Chelsea")
    assert library.changes(library.log()[0].number) == dict.fromkeys(cats[3:], ([], ["Chelsea"]))
    for count in 5, 3:
        library.revert()
        assert len(having(library, "Chelsea")) == count
    library.revert(library.log()[0].number)
    assert len(having(library, "Chelsea")) == 5


def test_taking_back_a_rollback_gives_the_very_model_again_and_starts_no_word(library, cats):
    library.teach("Chelsea", cats[:3])
    library.stop_teaching("Chelsea")
    library.add("Tom", cats[:3])
    library.rollback()
    assert len(having(library, "Chelsea")) == 5
    library.revert()
    assert len(having(library, "Chelsea")) == len(having(library, "Tom")) == 3


def test_a_teaching_that_was_taken_back_does_not_return_with_the_next_retrain(library, cats):
    library.teach("Chelsea", cats[:3])
    library.revert()
    assert library.retrain().changed == 0


def test_a_stop_outlasts_the_loss_of_the_models(library, open_library, cats, home):
    library.teach("Chelsea", cats[:3])
    library.stop_teaching("Chelsea")
    shutil.rmtree(home / "models")
    assert open_library().retrain().changed == 0


def test_three_scattered_rejections_leave_the_other_deer_their_word(library, album):
    album("corel5k", deer=51)
    deer = sorted(having(library, "deer"))
    library.remove("deer", deer[:: len(deer) // 3][:3])
    assert library.retrain().rescored.lost["deer"] < len(deer) / 10


def test_a_retraining_does_not_overtake_a_correction(library, cats):
    library.teach("Chelsea", cats[:3])
    library.remove("Chelsea", cats[4])
    withdrawn = library.withdraw("Chelsea", cats[4]).entry
    library.stop_teaching("Chelsea")
    assert not library.revert(withdrawn).errors
    assert library.photo(cats[4]).rejected == ("Chelsea",)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda library: library.teach("Zorb"), "Name a few"),
        (lambda library: library.teach("Zorb", "nowhere.jpg"), "no such photo"),
        (lambda library: library.stop_teaching("Zorb"), "No photo has"),
        (lambda library: library.stop_teaching("cat"), "in the vocabulary"),
    ],
)
def test_what_can_not_be_taught_or_stopped_is_refused(library, cat, call, message):
    with pytest.raises(TaggerError, match=message):
        call(library)
    assert not library.log()


def test_an_unattended_retraining_that_would_take_a_word_from_many_photos_waits(library, as_author, tmp_path):
    paths = [photo(tmp_path / f"{number}.jpg", "cat", number) for number in range(8)]
    library.tag(tmp_path)
    library.remove("cat", paths[0])
    daemon = as_author("daemon")
    assert daemon.retrain().advice.waiting == library.summary().advice.waiting == [Loss("cat", 7, 7)]
    assert (len(having(library, "cat")), daemon.corrections_since_training()) == (7, 0)
    assert "“cat” from 7 of 7 photos" in tagger("status").stdout
    assert library.retrain().changed == 7
    assert not json.loads(tagger("status", "--json").stdout)["advice"]["waiting"]


def test_a_batch_name_stays_on_its_photos_and_is_offered(library, as_author, album):
    paths = album("corel5k", tiger=40, street=10, tulip=10, plane=10)
    library.add("Safari day", paths["tiger"][:25])
    assert as_author("daemon").retrain().advice.to_learn == ["Safari day"]
    assert len(having(library, '"Safari day"')) == 25
    assert "“Safari day” could be learned" in tagger("status").stdout
    library.teach("Safari day")
    assert set(paths["tiger"][:25]) < having(library, '"Safari day"') <= set(paths["tiger"])
    assert not library.summary().advice.to_learn


@pytest.mark.parametrize(
    ("word", "days", "is_offered"), [("Rajah", 3, True), ("Rajah", 2, False), ("Zoo 2019", 3, False)]
)
def test_a_found_word_is_offered_unless_it_names_an_occasion(library, album, word, days, is_offered):
    paths = album("corel5k", tiger=6, street=10, tulip=10)["tiger"]
    for number, path in enumerate(paths):
        edit_keywords(
            path, f"-XMP-dc:Subject+={word}", f"-DateTimeOriginal=2023:06:0{number % days + 1} 12:00:00"
        )
    library.forget(paths)
    library.tag(paths)
    assert library.retrain().advice.to_learn == [word] * is_offered


def test_a_word_reaches_far_in_a_library_with_many_photos_of_its_subject(library, album):
    tigers = album("corel5k", tiger=40, street=25, tulip=25, plane=25)["tiger"]
    library.teach("Rajah", tigers[::8])
    assert len(tigers) / 2 < len(having(library, "Rajah")) == len(having(library, "Rajah") & set(tigers))


def test_one_rejection_leaves_the_other_deer_their_word(library, album):
    album("corel5k", deer=30)
    best, *others = library.search("deer")
    near = {found.path for found in library.search(similar=best.path, limit=2)}
    library.remove("deer", best.path)
    library.retrain()
    assert len(others) > 20
    assert {found.path for found in others} - near <= having(library, "deer")


def test_rejecting_a_kind_leaves_its_parent_everywhere(library, album):
    album("corel5k", jet=40)
    planes, jets = having(library, "airplane"), having(library, '"fighter jet"')
    library.remove("fighter jet", jets)
    library.retrain()
    assert len(jets) >= 5
    assert having(library, "airplane") == planes


def test_a_name_on_portraits_is_not_learned_and_we_say_why(library, album):
    album("coco", tie=60)
    portraits = [found.path for found in library.search("portrait")]
    assert len(portraits) > 7
    (lesson,) = library.teach("Sam", portraits[:5]).words
    assert (lesson.learned, lesson.gained) == (False, 0)
    assert "can't tell people apart" in lesson.note


def test_a_word_that_is_rejected_everywhere_reaches_no_new_photo_and_we_offer_to_block_it(
    library, as_author, album, home
):
    library.remove("bridge", album("corel5k", bridge=25)["bridge"])
    assert as_author("daemon").retrain().advice.to_block == ["bridge"]
    new = album("corel5k", bridge=45)["bridge"][25:]
    assert not any("bridge" in words_by("predicted", library.photo(path)) for path in new)
    assert "nearly all" in library.explain(new[0], "bridge").words[0].reasons[0].text
    (home / "vocabulary.txt").write_text("!bridge")
    assert not library.summary().advice.to_block


def test_the_setting_gives_fewer_or_more_keywords_without_decoding(open_library, coffee):
    counts, outcomes = [], []
    for setting in "fewer", "balanced", "more":
        library = open_library(f'keywords = "{setting}"')
        library.tag(coffee, each=outcomes.append)
        counts.append(len(keywords_in(coffee)))
    assert counts[0] <= counts[1] <= counts[2] > counts[0]
    assert not any(outcome.decoded for outcome in outcomes)


def test_trying_more_keywords_can_be_taken_back_even_in_a_library_that_stays_open(library, album, home):
    album("corel5k", coast=12)
    before = {found.path: found.words for found in library.search()}
    (home / "config.toml").write_text('keywords = "more"')
    assert library.rescore().changed > 6
    (home / "config.toml").write_text("")
    library.rescore()
    assert {found.path: found.words for found in library.search()} == before
