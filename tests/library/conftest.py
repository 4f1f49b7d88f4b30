from contextlib import suppress

import pytest
import xxhash

from fuzzytagger import Library
from fuzzytagger.vision.pool import Pool
from fuzzytagger.vision.siglip.features import Siglip
from tests.support import photo


class RememberingPool(Pool):
    """The tests make the same few photos again and again, and the real model looks at each only once."""

    def __init__(self):
        super().__init__(Siglip(), 1)
        self.seen = {}

    def submit(self, path):
        if (digest := digest_of(path)) in self.seen:
            return self.seen[digest]

        def remember(future):
            if digest and not future.exception() and digest_of(path) == digest:
                self.seen[digest] = future

        (future := super().submit(path)).add_done_callback(remember)
        return future


def digest_of(path):
    with suppress(OSError):
        return xxhash.xxh3_128_digest(path.read_bytes()) if path.is_file() else None
    return None


@pytest.fixture(scope="session")
def warm_pool():
    """One worker with the real model loaded, so that each test need not start its own."""
    pool = RememberingPool()
    yield pool
    pool.close()


@pytest.fixture
def open_library(home, warm_pool):
    def opened(settings=None, at=home):
        if settings is not None:
            at.mkdir(exist_ok=True)
            (at / "config.toml").write_text(settings)
        library = Library(at)
        library.pool = warm_pool
        return library

    return opened


@pytest.fixture
def library(open_library):
    return open_library()


@pytest.fixture
def cat(library, tmp_path):
    """A photo of a cat, tagged."""
    path = photo(tmp_path / "photos" / "cat.jpg")
    library.tag(path.parent)
    assert {"cat", "animal"} <= set(library.photo(path).words)
    return path


@pytest.fixture
def coffee(library, tmp_path):
    """A tagged photo with more predictions than the owner would type by chance."""
    path = photo(tmp_path / "photos" / "coffee.jpg", "coffee")
    library.tag(path.parent)
    assert {"coffee", "cup", "drink"} <= set(library.photo(path).words)
    return path


@pytest.fixture
def cats(library, tmp_path):
    """Five shots of a cat, tagged together with three other photos."""
    paths = [photo(tmp_path / "photos" / f"cat{number}.jpg", "cat", number) for number in range(5)]
    for subject in ("coffee", "astronaut", "rocket"):
        photo(tmp_path / "photos" / f"{subject}.jpg", subject)
    library.tag(tmp_path / "photos")
    return paths
