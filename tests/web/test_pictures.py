import io
import os

import pytest
from PIL import Image

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.library.pictures import THUMBNAIL, Pictures
from fuzzytagger.metadata.photo import read
from tests.support import photo


def entry_of(path):
    return Entry(str(path), fingerprint=read(path).fingerprint)


def test_a_thumbnail_is_small_upright_and_without_metadata(tmp_path):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "Photographer"})
    entry = entry_of(photo(tmp_path / "turned.jpg", "rocket", exif=exif))
    jpeg = Pictures(tmp_path / "cache").thumbnail(entry)
    image = Image.open(io.BytesIO(jpeg))
    assert image.width == THUMBNAIL < image.height
    assert b"Photographer" not in jpeg


def test_a_thumbnail_is_kept_where_only_the_user_can_read_it(tmp_path):
    cache, path = tmp_path / "cache", photo(tmp_path / "cat.png")
    entry = entry_of(path)
    made = Pictures(cache).thumbnail(entry)
    path.unlink()
    assert Pictures(cache).thumbnail(entry) == made
    assert [each.stat().st_mode & 0o077 for each in (cache, *cache.iterdir())] == [0, 0]
    with pytest.raises(PhotoError, match="no such file"):
        Pictures(cache).large(entry)


def test_a_cut_off_thumbnail_is_made_again(tmp_path):
    pictures, entry = Pictures(tmp_path / "cache"), entry_of(photo(tmp_path / "cat.jpg"))
    made = pictures.thumbnail(entry)
    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(made[:100])
    assert pictures.thumbnail(entry) == made


def test_the_cache_stays_within_its_limit_and_keeps_what_was_seen_last(tmp_path):
    cache, limit = tmp_path / "cache", 400_000
    pictures = Pictures(cache, limit)
    favourite, *others = (entry_of(photo(tmp_path / f"{n}.jpg", variant=n)) for n in range(25))
    made = pictures.thumbnail(favourite)
    os.remove(favourite.path)
    for entry in others:
        pictures.thumbnail(entry)
        assert pictures.thumbnail(favourite) == made
        assert sum(file.stat().st_size for file in cache.iterdir()) <= limit
    assert 5 < len(list(cache.iterdir())) < 25
