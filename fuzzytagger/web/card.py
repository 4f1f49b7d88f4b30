"""A photo as the page sees it."""

from pathlib import Path
from typing import Any

from fuzzytagger.index.entry import Entry
from fuzzytagger.library.photo import Photo
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.web.guard import Guard

Json = dict[str, Any]


def card(entry: Entry, vocabulary: Vocabulary, guard: Guard) -> Json:
    """Each word comes with its `name`, by which the page tells that two spellings are one word."""
    photo = Photo.of(entry, vocabulary)
    folder, home = photo.path.parent, Path.home()
    return {
        "id": entry.id,
        "file": photo.path.name,
        "folder": str("~" / folder.relative_to(home) if folder.is_relative_to(home) else folder),
        "taken": photo.taken,
        "keywords": [
            keyword._asdict()
            | {"name": vocabulary.name(keyword.word), "taught": keyword.word in entry.taught}
            for keyword in photo.keywords
        ],
        "rejected": [{"word": word, "name": vocabulary.name(word)} for word in photo.rejected],
        "offline": photo.offline,
        "pending": photo.pending,
        "error": entry.error,
        "thumbnail": guard.sign(f"/thumbnail/{entry.id}/{entry.key}"),
        "large": guard.sign(f"/large/{entry.id}/{entry.key}"),
    }
