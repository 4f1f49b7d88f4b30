import pytest

from fuzzytagger.library.library import Library
from tests.support import keywords_in, photo

WORDS = {"cat": "Miso", "coffee": "breakfast", "rocket": "launch"}


@pytest.mark.parametrize("model", ["fcmrm", "far"])
def test_a_papers_model_tags_a_library_after_retraining(model, home, tmp_path):
    (home / "config.toml").write_text(f'model = "{model}"\nworkers = 1')
    photos = {s: [photo(tmp_path / f"{s}{n}.jpg", s, 205 * n) for n in range(7)] for s in [*WORDS, "grass"]}
    with Library() as library:
        library.tag(tmp_path)
        assert keywords_in(photos["cat"][0]) == []
        for subject, word in WORDS.items():
            library.add(word, photos[subject][1:])
        library.add("to print", [photos[subject][1] for subject in photos])

        lesson = library.retrain()

        assert {word.word for word in lesson.words if word.learned} == set(WORDS.values())
        assert keywords_in(photos["cat"][0]) == ["Miso"]
        assert keywords_in(photos["grass"][0]) == []
        (explained,) = library.explain(photos["cat"][0], "Miso").words
        assert explained.given
        assert explained.reasons
        assert library.retrain().changed == 0
