"""A photo as the page sees it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fuzzytagger.library.library import Library
from fuzzytagger.library.photo import Photo
from fuzzytagger.web.guard import Guard

Json = dict[str, Any]


def cards(photos: Sequence[Photo], library: Library, guard: Guard) -> list[Json]:
    """Each word comes with its `name`, by which the page tells that two spellings are one word."""
    names = library.browsing.names({word for photo in photos for word in (*photo.words, *photo.rejected)})
    return [_card(photo, names, guard) for photo in photos]


def _card(photo: Photo, names: dict[str, str], guard: Guard) -> Json:
    folder, home = photo.path.parent, Path.home()
    by_word = {keyword.word: keyword for keyword in photo.keywords}  # two paths may end in one word
    return {
        "id": photo.id,
        "file": photo.path.name,
        "folder": str("~" / folder.relative_to(home) if folder.is_relative_to(home) else folder),
        "taken": photo.taken,
        "about": list(filter(None, [photo.facts.title, photo.facts.caption, ", ".join(photo.facts.place)])),
        "keywords": [
            keyword._asdict() | {"name": names[word], "taught": word in photo.taught}
            for word, keyword in by_word.items()
        ],
        "rejected": [{"word": word, "name": names[word]} for word in photo.rejected],
        "offline": photo.offline,
        "pending": photo.pending,
        "error": photo.error,
        "thumbnail": guard.sign(f"/thumbnail/{photo.id}/{photo.picture}"),
        "large": guard.sign(f"/large/{photo.id}/{photo.picture}"),
    }
