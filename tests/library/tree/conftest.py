import pytest

from tests.support import TREE, edit_keywords, photo


@pytest.fixture
def keyworded(library, tmp_path):
    """Makes a tagged photo with keywords as Lightroom writes them: paths, and each level as a flat word."""

    def make(name, *paths, subject="cat", levels=True):
        path = photo((tmp_path / "photos" / name).resolve(), subject, len(list(tmp_path.rglob("*.jpg"))))
        flat = dict.fromkeys(word for each in paths for word in each.split("|")[0 if levels else -1 :])
        if paths:
            edit_keywords(
                path, *(f"-{TREE}={each}" for each in paths), *(f"-XMP-dc:Subject={w}" for w in flat)
            )
        library.tag(path.parent)
        return path

    return make
