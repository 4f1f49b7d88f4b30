import pytest

from fuzzytagger.errors import TaggerError
from fuzzytagger.model.evaluation import dataset
from fuzzytagger.model.evaluation.dataset import read_dataset

CLEAN = "file\tsplit\tkeywords\na.jpg\ttrain\tsky;café\nb.jpg\ttrain\t\ntrip/c.jpg\ttest\tsky;hot dog\n"
ROWS = [("a.jpg", True, {"sky", "café"}), ("b.jpg", True, set()), ("c.jpg", False, {"sky", "hot dog"})]


@pytest.fixture
def read(tmp_path):
    (tmp_path / "images/trip").mkdir(parents=True)
    for name in ("a.jpg", "b.jpg", "trip/c.jpg"):
        (tmp_path / "images" / name).touch()

    def read(text):
        (tmp_path / "labels.tsv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_dataset(tmp_path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper(),
        CLEAN.replace("\t", " \t\u00a0").replace(";", " ; ").replace("hot ", "hot  "),
        CLEAN.replace("\n", "\t\t\n\t\t\n\n"),
        "My labels\n\n" + CLEAN,
        CLEAN.replace("sky;café", '"sky;;cafe\u0301;Sky;"')
        .replace("train\t\n", "train\n")
        .replace("/", "\\"),
        "Note\tKeywords\tFile\tSplit\nx\tsky;café\ta.jpg\ttrain\n\t\tb.jpg\ttrain\n"
        "\tsky;hot dog\ttrip/c.jpg\ttest",
    ],
)
def test_labels_as_spreadsheets_save_them_read_like_clean_ones(read, text):
    assert [(row.path.name, row.train, row.keywords) for row in read(text).rows] == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("\nb.jpg", "\n\nlost.jpg"), "line 4: there is no image lost.jpg"),
        (CLEAN + "".join(f"{n}.jpg\ttest\n" for n in range(30)), "and 20 more are missing"),
        (CLEAN.replace("test", "tset"), "line 4: the split is 'tset'"),
        (CLEAN.replace("b.jpg", "A.jpg"), "line 3: A.jpg is on line 2 already"),
        (CLEAN.replace("b.jpg", ""), "line 3: no file is named"),
        (CLEAN.replace("\t", ","), "separated by tabs"),
        (CLEAN.replace(";", ", "), "line 2: keywords are joined by semicolons"),
        (CLEAN.replace(";", "\t"), "line 2: more cells than the header"),
        (CLEAN.replace("sky;café", '"sky'), "line 2: a quotation mark is never closed"),
        (CLEAN.replace("keywords", "keywords\tKeywords"), "two columns are called keywords"),
        (CLEAN.replace("test", "train"), "no test photo has a keyword"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace("café", ";".join(map(str, range(5000)))), "more than the limit of 5,000"),
        ("", "no header line"),
    ],
)
def test_labels_that_cannot_be_understood_are_refused_with_the_cause(read, text, message):
    with pytest.raises(TaggerError, match=message):
        read(text)


def test_labels_past_the_size_limit_are_refused(read, monkeypatch):
    monkeypatch.setattr(dataset, "MOST_BYTES", 10)
    with pytest.raises(TaggerError, match="larger than the limit"):
        read(CLEAN)


def test_validation_never_sees_a_test_photo(read):
    assert [(row.path.name, row.train) for row in read(CLEAN).validation().rows] == [
        ("a.jpg", False),
        ("b.jpg", True),
    ]
