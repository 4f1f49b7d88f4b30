"""Photos as JPEGs that a browser can show, with none of their metadata."""

import io
import os
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from PIL.Image import Image

from fuzzytagger.errors import PhotoError, cause_of
from fuzzytagger.index.entry import Entry
from fuzzytagger.metadata.photo import read
from fuzzytagger.vision.decode import decode

THUMBNAIL = 320  # pixels on the shorter side
LARGE = 1400
CACHE_BYTES = 500_000_000  # about 20,000 thumbnails
FORMAT = 1


def picture_of(entry: Entry, side: int) -> Image:
    """The photo, decoded to at least this many pixels a side, if its file still holds it."""
    path = Path(entry.path)
    try:
        if read(path).fingerprint != entry.fingerprint:
            raise PhotoError(path, "it is not the photo that was tagged; `tagger tag` takes it up")
    except OSError as error:
        raise PhotoError(path, cause_of(error)) from error
    return decode(path, side)


class Pictures:
    """Thumbnails are kept in `folder`, which only the user can read. Those unseen for longest make room."""

    def __init__(self, folder: Path, limit: int = CACHE_BYTES) -> None:
        self._folder, self._limit = folder, limit
        self._room = 0  # bytes that can be added before the folder is measured again
        self._lock = threading.Lock()
        self._decoders = threading.Semaphore(min(4, os.cpu_count() or 1))  # each may hold a whole photo

    def large(self, entry: Entry) -> bytes:
        return self._render(entry, LARGE)

    def thumbnail(self, entry: Entry) -> bytes:
        # Named by content, so that it outlives a move or a new keyword. With no suffix, no scan takes it up.
        file = self._folder / f"{entry.key}-{FORMAT}"
        with suppress(OSError):
            os.utime(file)
            if (jpeg := file.read_bytes()).endswith(b"\xff\xd9"):  # a power cut may have left less
                return jpeg
        jpeg = self._render(entry, THUMBNAIL)
        with suppress(OSError):  # on a full disk the page is only slower
            self._keep(file, jpeg)
        return jpeg

    def _render(self, entry: Entry, side: int) -> bytes:
        with self._decoders:
            image = picture_of(entry, side)
            image.thumbnail((3 * side, side) if image.width > image.height else (side, 3 * side))
            image.save(jpeg := io.BytesIO(), "JPEG", quality=82)
        return jpeg.getvalue()

    def _keep(self, file: Path, jpeg: bytes) -> None:
        with self._lock:
            self._folder.mkdir(0o700, exist_ok=True)
            if self._room < len(jpeg):
                self._room = self._make_room()
            self._room -= len(jpeg)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                draft.write(jpeg)
            os.replace(draft.name, file)

    def _make_room(self) -> int:
        """Free a tenth of the limit, so that the folder is seldom listed, and return how much is free."""
        with os.scandir(self._folder) as files:
            kept = sorted((file.stat().st_mtime_ns, file.stat().st_size, file.path) for file in files)
        room = self._limit - sum(size for _, size, _ in kept)
        for _, size, path in kept:
            if room >= self._limit // 10:
                break
            Path(path).unlink(missing_ok=True)
            room += size
        return room
