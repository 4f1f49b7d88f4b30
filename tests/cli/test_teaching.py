import pytest
from PIL import Image

from tests.support import edit_keywords, keywords_in, photo, tagger


def test_teaching_from_the_command_line(tmp_path):
    cats = [photo(tmp_path / "photos" / f"{number}.jpg", "cat", number) for number in range(4)]
    assert tagger("add", "$Chelsea^{$", *cats[:3]).returncode == 0  # matplotlib would take this for a formula
    tagger("tag", cats[3])
    trial = tagger("retrain", "--dry-run")
    assert trial.stdout.split()[:3] == ["$Chelsea^{$", "+1", "-0"]
    assert "would change" in trial.stderr
    assert tagger("retrain").stdout == trial.stdout

    picture = tmp_path / "why.png"
    for _ in range(2):  # its own picture may be drawn again
        explained = tagger("explain", cats[3], "--image", picture)
        assert explained.returncode == 0
    assert "$Chelsea^{$: given" in explained.stdout
    assert str(cats[0]) in explained.stdout
    assert max(Image.open(picture).size) == 900
    before = cats[0].read_bytes()
    assert "did not draw it" in tagger("explain", cats[3], "--image", cats[0]).stderr
    assert cats[0].read_bytes() == before

    assert tagger("retrain", "--rollback").stdout.split() == ["$Chelsea^{$", "+0", "-1"]
    assert "$Chelsea^{$" not in keywords_in(cats[3])


def test_teach_says_what_changed_and_retrain_passes_over_one_off_keywords(tmp_path):
    cats = [photo(tmp_path / f"{number}.jpg", "cat", number) for number in range(4)]
    edit_keywords(cats[0], *(f"-XMP-dc:Subject+=once {number}" for number in range(5)))
    tagger("tag", tmp_path)
    taught = tagger("teach", "Chelsea", "-", input="\n".join(map(str, cats[:3])))
    assert [line.split()[:3] for line in taught.stdout.splitlines()] == [["Chelsea", "+1", "-0"]]
    assert "from now on" in taught.stdout
    assert tagger("retrain").stdout == ""
    assert "taught “Chelsea”" in tagger("log").stdout
    plain, figures = (tagger("explain", cats[3], "cat", *option).stdout for option in ((), ["--figures"]))
    assert (plain.startswith("cat: given. Very sure. Seen "), "%" in plain, "%" in figures) == (
        True,
        False,
        True,
    )
    assert tagger("teach", "--stop", "Chelsea").stdout.split()[:3] == ["Chelsea", "+0", "-1"]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["retrain"], 0, "nothing to learn from"),
        (["retrain", "--rollback"], 2, "no earlier model"),
        (["retrain", "--rollback", "--dry-run"], 2, "not both"),
        (["teach", "Rex"], 2, "Name a few"),
        (["teach", "Rex", "a.jpg", "--stop"], 2, "takes no photos"),
        (["explain", "nowhere.jpg"], 2, "no such photo"),
    ],
)
def test_an_empty_library_gets_one_line(arguments, code, message):
    result = tagger(*arguments)
    assert (result.returncode, result.stderr.count("\n")) == (code, 1)
    assert message in result.stderr
