import os

import pytest

from fuzzytagger import TaggerError
from fuzzytagger.textfile import is_present, read_text


def test_text_from_any_system_reads_the_same_through_a_link(tmp_path):
    (tmp_path / "words.txt").write_bytes("\ufeffZürich\r\nBern\rBasel\n".encode())
    (tmp_path / "link.txt").symlink_to("words.txt")
    assert read_text(tmp_path / "link.txt", 23) == "Zürich\nBern\nBasel\n"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_bytes("Bern\nZürich".encode("cp1252")), "line 2: not UTF-8"),
        (lambda path: path.write_bytes("Bern".encode("utf-16")), "line 1: not UTF-8"),
        (lambda path: path.write_bytes("Bern".encode("utf-16-be")), "line 1: not UTF-8"),
        (lambda path: path.write_bytes(b"x" * 101), "larger than the limit of 100 bytes"),
        (lambda path: path.mkdir(), "a folder"),
        (lambda path: os.mkfifo(path), "a pipe"),
        (lambda path: path.symlink_to("moved.txt"), "link to moved.txt, which does not exist"),
        (lambda path: path.symlink_to(path), "symbolic links"),
    ],
)
def test_a_file_that_cannot_be_read_is_present_and_its_fault_is_one_line(tmp_path, make, cause):
    make(path := tmp_path / "words.txt")
    assert is_present(path)
    with pytest.raises(TaggerError, match=cause) as refusal:
        read_text(path, 100)
    assert str(refusal.value).startswith(str(path))
    assert "\n" not in str(refusal.value)


def test_a_file_is_absent_from_a_linked_folder_only_while_the_link_works(tmp_path):
    (tmp_path / "link").symlink_to("folder")
    assert is_present(tmp_path / "link" / "inner" / "words.txt")
    (tmp_path / "folder").mkdir()
    assert not is_present(tmp_path / "link" / "inner" / "words.txt")
