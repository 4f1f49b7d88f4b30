"""The recipes of docs/hosts.md. exiftool writes the fields that each program does when it saves."""

import pytest

from tests.support import exiftool, keywords_in, photo

FLAT = {"XMP-dc:Subject": "", "IPTC:Keywords": ""}
TREE = {"XMP-lr:HierarchicalSubject": "|"}
WINDOWS = {"XMP-microsoft:LastKeywordXMP": "/"}
HOSTS = {
    "digiKam": ("", FLAT | TREE | WINDOWS | {"XMP-digiKam:TagsList": "/", "XMP-mediapro:CatalogSets": "|"}),
    "Immich": (".xmp", {"XMP-digiKam:TagsList": "/"}),
    "Lightroom": ("", FLAT | TREE),
    "Windows": ("", dict.fromkeys([*FLAT, *WINDOWS], "")),
}


@pytest.mark.parametrize(("subject", "wrong"), [("coffee", "cup"), ("cat", "cat")])
@pytest.mark.parametrize("host", HOSTS)
def test_a_removed_tag_is_rejected_and_an_added_one_is_the_owners(host, subject, wrong, library, tmp_path):
    library.tag(path := photo(tmp_path / "a.jpg", subject))
    tags = [tag.split("|") for tag in keywords_in(path, "XMP-lr:HierarchicalSubject")]
    tags = [tag for tag in tags if tag[-1] != wrong]
    suffix, fields = HOSTS[host]
    values = [
        f"-{field}={separator.join(tag) if separator else tag[-1]}"
        for field, separator in fields.items()
        for tag in [*tags, ["Anna"]]
    ]
    exiftool("-overwrite_original", *values, f"{path}{suffix}")

    for _ in range(2):
        library.tag(path)
        found = library.photo(path)
        assert [keyword.word for keyword in found.keywords if keyword.source == "owner"] == ["Anna"]
        assert found.rejected == (wrong,)
        assert subject == wrong or subject in found.words
