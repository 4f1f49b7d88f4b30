import io
import shutil
import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from fuzzytagger.index.vectors import FORMAT, Vectors
from fuzzytagger.library.learn.drawing import draw
from fuzzytagger.library.pictures import Pictures
from tests.support import found, keywords_in, photo
from tests.vision.films import film, scene, sound_only
from tests.vision.likeness import looks_like


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return film(tmp_path_factory.mktemp("film") / "film.mp4", ["coffee", "astronaut", "cat"])


@pytest.fixture
def video(library, original, tmp_path):
    """A tagged film of coffee, an astronaut and, in its last third, a cat. No test may change it."""
    (folder := tmp_path / "photos").mkdir()
    path = shutil.copy2(original, folder / "film.mp4")
    library.tag(folder)
    yield path
    assert path.read_bytes() == original.read_bytes()
    assert path.stat().st_mtime_ns == original.stat().st_mtime_ns


def forbid_decoding(library, monkeypatch):
    monkeypatch.setattr(library.pool, "submit", lambda path: pytest.fail(f"{path} was decoded"))


def still(folder, subject):
    """A photo that is all but a frame of a film."""
    scene(subject).save(path := folder / f"a {subject}.png")
    return path


def sidecar_words(video):
    (sidecar,) = video.parent.glob("film*.xmp")
    return set(keywords_in(sidecar))


def test_a_film_gets_the_words_of_all_its_scenes_and_keeps_them_when_rescored(
    library, video, home, monkeypatch
):
    words = set(library.photo(video).words)
    assert {"coffee", "astronaut", "cat"} <= words == sidecar_words(video)
    assert found(library, "cat") == {video}
    forbid_decoding(library, monkeypatch)
    (home / "vocabulary.txt").write_text("!coffee\n")
    library.rescore()
    assert set(library.photo(video).words) == words - {"coffee"}


def test_corrections_and_undo_work_on_a_film(library, video):
    library.add("Holiday", video)
    library.remove("cat", video)
    library.retrain()
    assert {"Holiday", "coffee"} <= sidecar_words(video)
    assert "cat" not in sidecar_words(video)
    library.undo(video)
    assert sidecar_words(video) == {"Holiday"}


def test_a_film_is_found_once_by_a_description_or_an_example_of_any_scene(library, video):
    cat, rocket = (photo(video.with_name(f"{name}.jpg"), name) for name in ("cat", "rocket"))
    library.tag(video.parent)

    def paths(query="", **options):
        return [each.path for each in library.search(query, **options)]

    assert paths(similar=cat) == [video, rocket]
    assert paths(similar=video) == [cat, rocket]
    assert paths("coffee", similar=cat) == [video]
    assert paths(like="a woman in an orange space suit")[0] == video
    assert sorted(paths("whiskers")) == [cat, video]


def test_a_word_taught_on_films_is_learned_from_the_scene_that_they_share(library, video, monkeypatch):
    cat = scene("cat", (480, 320))
    views = [cat.crop((0, 0, 320, 240)), cat.crop((160, 80, 480, 320)), scene("cat")]
    stories = zip(["rocket", "bricks", "grass"], views, strict=True)
    films = [film(video.with_name(f"{first}.mov"), [first, first, view]) for first, view in stories]
    photos = {name: still(video.parent, name) for name in ("cat", "rocket", "bricks")}
    library.tag(video.parent)
    forbid_decoding(library, monkeypatch)
    lesson = library.teach("Tigger", films)
    assert next(each for each in lesson.words if each.word == "Tigger").examples == 3
    assert found(library, "Tigger") == {*films, video, photos["cat"]}
    assert library.explain(video, "Tigger").words[0].seconds >= 2


def test_a_rejection_counts_only_against_the_frame_that_had_the_word(library, video):
    stills = [still(video.parent, name) for name in ("cat", "coffee", "astronaut")]
    library.tag(video.parent)
    library.remove("cat", video)
    library.retrain()
    predictor = library.predictor()
    _, regions = predictor.stored([library.entry(path).key for path in stills])
    assert predictor.model.trained.evidence(regions).like_rejection[:, 0].tolist() == [True, False, False]
    assert predictor.model.trained.learned.negative.sum() == 1
    assert "coffee" in library.photo(video).words


def test_an_explanation_gives_the_time_and_outlines_only_the_cover(library, video, tmp_path):
    explanation = library.explain(video)
    words = {each.word: each for each in explanation.words}
    assert words["cat"].verdict.endswith("It shows at 0:02 in the film.")
    assert words["cat"].reasons
    assert words["cat"].outline is None
    assert words["coffee"].seconds < 1
    assert words["coffee"].outline
    assert library.explain(video, "zebra").words[0].seconds is None
    draw(explanation, tmp_path / "why.png")
    pictures, entry = Pictures(tmp_path / "thumbnails"), library.entry(video)
    for jpeg in (pictures.thumbnail(entry), pictures.large(entry)):
        assert looks_like(Image.open(io.BytesIO(jpeg)), scene("coffee"))


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv"])
def test_a_bad_film_gets_one_line_and_the_others_carry_on(library, tmp_path, suffix):
    cut = film(tmp_path / f"cut{suffix}", ["cat", "coffee"], each=5)
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 2 // 3])
    silent, cat = sound_only(tmp_path / "sound.mp4"), photo(tmp_path / "cat.jpg")
    errors = {outcome.path: outcome.error for outcome in library.sync([cut, silent, cat])}
    assert "ends early" in errors[cut]
    assert "has no picture" in errors[silent]
    assert not errors[cat]


def test_a_film_with_a_damaged_frame_is_looked_at_again_and_forgetting_drops_every_frame(library, video):
    vectors = library.predictor().vectors
    with vectors.sql:
        vectors.sql.execute("DELETE FROM regions WHERE id = ?", (vectors.last_id(),))
    assert not library.predictor().stored([library.entry(video).key])[0]
    library.tag(video)
    assert len(library.predictor().stored([library.entry(video).key])[1][0].frames) == 3
    assert vectors.last_id() == 3
    library.forget(video)
    assert vectors.last_id() == 0
    assert not vectors.sql.execute("SELECT * FROM frames").fetchall()


def test_vectors_from_before_films_are_kept_and_can_take_one(library, cat, original):
    key, old = library.entry(cat).key, library.predictor().vectors
    before = old.read([key]).vectors
    with closing(sqlite3.connect(old.path)) as database:
        database.executescript("DROP TABLE frames; PRAGMA user_version = 3;")
    vectors = Vectors.open(library.index, library.predictor().model.features.version)
    assert vectors.format == FORMAT
    assert (vectors.read([key]).vectors == before).all()
    vectors.add([("film", library.pool.submit(original).result())])
    assert list(vectors.frames_of([key, "film"])) == ["film"]
