"""Bringing a photo's files up to its entry."""

from dataclasses import replace

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.contents import FILE
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.writes import edit_for, having_written
from fuzzytagger.library.sync.twins import inodes_of
from fuzzytagger.metadata.draft import TIME_STEP
from fuzzytagger.metadata.photo import PhotoFile
from fuzzytagger.metadata.write import Overtaken, Unfinished, write
from fuzzytagger.settings import Settings


def write_out(entry: Entry, photo: PhotoFile, library: str, settings: Settings) -> Entry:
    """The entry after the write. If a file refuses, the entry is still pending, and says why."""
    edit = edit_for(entry.keywords, photo, library, entry.fingerprint)
    if settings.write == "none":
        edit = replace(edit, add=(), renamings=())
    mode = "sidecar" if settings.write == "sidecar" else "file"
    is_undoing = entry.keywords.mode is Mode.UNDONE and plan.holds_ours(entry.keywords)
    time_shift = -entry.time_shift if is_undoing else TIME_STEP
    error = ""
    try:
        after = write(photo, edit, mode=mode, sidecar=settings.sidecar, time_shift=time_shift)
    except Overtaken:
        raise
    except Unfinished as failure:
        after, error = failure.photo, failure.cause
    except PhotoError as failure:
        kept = "" if edit.is_undo else "; its keywords are kept in the index"
        return entry._replace(error=failure.cause + kept)
    words = having_written(entry.keywords, after)
    if after.marks[FILE] != photo.marks[FILE]:
        entry = entry._replace(
            time_shift=entry.time_shift + time_shift, inodes=inodes_of(after, entry.inodes)
        )
    return entry._replace(
        keywords=words, stamp=after.stamp, error=error or what_stays(words, after.obstacle, settings)
    )


def what_stays(words: PhotoWords, obstacle: str, settings: Settings) -> str:
    """Which words should have left the photo and could not, and why. Empty if there are none."""
    if stuck := dict.fromkeys(f"“{word.text}”" for word in plan.stuck_words(words)):
        subject = f"{', '.join(stuck)} {'stays' if len(stuck) == 1 else 'stay'}"
    elif words.undone and plan.holds_ours(words):
        subject = "our keywords stay"
    elif plan.keeps_old_words(words):
        subject = "a renamed keyword keeps its old name"
    else:
        return ""
    if settings.write != "file":
        obstacle = f'the setting write = "{settings.write}" keeps us from changing it'
    return f"{subject} in the photo itself: {obstacle or 'that metadata cannot be rewritten safely'}"
