import pytest

from fuzzytagger import TaggerError
from fuzzytagger.storage import DamagedDocument, read_document, save_document


@pytest.fixture
def path(tmp_path):
    return tmp_path / "held.json"


def test_a_document_comes_back_without_its_format_number(path):
    document = {"photos": ["café.jpg", "latin\udce9.jpg"], "unchecked": None}
    save_document(path, 1, document)
    assert read_document(path, 1, photos=list) == read_document(path, 2) == document


def test_a_document_that_was_never_saved_is_none(path):
    assert read_document(path, 1, photos=list) is None


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b'{"format": 1, "photos": [',
        b"\xff\x00\xfe",
        b"[1]",
        pytest.param(b"[" * 100_000, id="deeply nested"),
        b'{"photos": []}',
        b'{"format": "1", "photos": []}',
        b'{"format": true, "photos": []}',
        b'{"format": 1}',
        b'{"format": 1, "photos": "a.jpg"}',
    ],
)
def test_a_damaged_document_is_named(path, data):
    path.write_bytes(data)
    with pytest.raises(DamagedDocument, match=r"held\.json: the file is damaged"):
        read_document(path, 1, photos=list)


def test_a_newer_document_with_other_fields_is_not_taken_for_a_damaged_one(path):
    save_document(path, 2, {"files": {}})
    with pytest.raises(TaggerError, match="newer fuzzytagger") as refusal:
        read_document(path, 1, photos=list)
    assert not isinstance(refusal.value, DamagedDocument)
