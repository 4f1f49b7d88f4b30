import json
import shutil

import pytest
from PIL import Image

from tests.support import photo, tagger

WORDS = {"cat": "cat;fur", "coffee": "coffee;cup", "rocket": "rocket;sky", "grass": "grass;lawn"}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("dataset"), ["file\tsplit\tkeywords"]
    for subject, words in WORDS.items():
        for number in range(5):
            path = photo(folder / "images" / f"{subject}{number}.jpg", subject, variant=9 * number)
            lines.append(f"{path.name}\t{'train' if number else 'test'}\t{words}")
    (folder / "labels.tsv").write_text("\n".join(lines))
    return folder


def evaluate(*arguments):
    result = tagger("evaluate", *arguments, "--json")
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_models_are_scored_side_by_side_and_nothing_else_changes(dataset, tmp_path, home):
    def files():
        return {path: path.stat().st_mtime_ns for path in [*dataset.rglob("*"), *home.rglob("*")]}

    before, plot, rules = files(), tmp_path / "words.png", tmp_path / "rules.txt"
    models = ("--model", "cmrm", "--model", "FCMRM", "--model", "far", "--set", "longest=2")
    results = evaluate(dataset, *models, "--plot", plot, "--rules", rules)
    assert [(r["model"], r["features"]) for r in results] == [
        ("cmrm", "moments"),
        ("fcmrm", "moments"),
        ("far", "descriptors"),
    ]
    for result in results:
        assert (result["train"], result["test"], result["map"]) == (16, 4, 1)
        assert (result["per_word"]["recalled"], result["per_image"]["recall"]) == (8, 1)
        assert result["constant_guess"]["per_word"]["recalled"] == 5
    assert results[0]["per_image"] == pytest.approx({"precision": 2 / 5, "recall": 1, "f": 4 / 7})
    assert results[2]["rules"]["before"] > results[2]["rules"]["after"] == len(rules.read_text().splitlines())
    assert Image.open(plot).width >= 600
    assert files() == before


def test_the_untrained_and_default_models_use_the_data_sets_words(dataset):
    untrained, default = evaluate(dataset, "--model", "untrained", "--model", "default")
    assert (untrained["train"], default["train"]) == (0, 16)
    assert untrained["words"]["rocket"]["recall"] == default["words"]["rocket"]["recall"] == 1
    assert min(untrained["map"], default["map"]) > 0.8


def test_a_model_with_no_rules_is_credited_with_no_words(dataset):
    (result,) = evaluate(dataset, "--model", "far", "--set", "support=0.9", "--set", "per_keyword=false")
    assert (result["rules"]["before"], result["per_word"]["recalled"]) == (0, 0)


def test_a_broken_image_is_named_and_the_rest_are_scored(dataset, tmp_path):
    copy = shutil.copytree(dataset, tmp_path / "copy")
    (copy / "images/cat1.jpg").write_bytes(b"")
    result = tagger("evaluate", copy, "--model", "fcmrm")
    assert result.returncode == 1
    assert "line 3: cat1.jpg is left out" in result.stderr
    assert "trained on 15 photos, scored on 4 photos" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--model svm", "There are: untrained, default"),
        ("--model untrained --features moments", "'siglip' alone"),
        ("--model fcmrm --set k=4", "no setting called 'k'"),
        ("--model far --set k=9", "k must be from 3 to 8"),
        ("--model fcmrm --set m=soft", "m must be a number"),
        ("--model far --plot words.doc", "must end in a format"),
    ],
)
def test_a_mistake_gets_one_line(dataset, arguments, message):
    result = tagger("evaluate", dataset, *arguments.split())
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert message in result.stderr
