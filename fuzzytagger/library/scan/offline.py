"""Telling a drive that is away from photos that were deleted."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fuzzytagger import storage
from fuzzytagger.index import cache
from fuzzytagger.index.entry import State
from fuzzytagger.index.index import Index
from fuzzytagger.library.scan.exclusion import is_clutter

FORMAT = 1


def is_away(index: Index, folder: Path, root: Path, *, witnessed: bool = False) -> bool:
    """Whether the photos that are missing from a folder at or below `root` may come back with their drive.

    So it is if the root is missing, if a drive that was mounted on the way is not, or if the nearest folder
    that is left is unreadable or empty. One that was `witnessed` being emptied is just empty.
    """
    way = (folder, *folder.parents)
    if not all(map(os.path.ismount, mount_points(index).intersection(map(str, way)))):
        return True
    for nearest in way:
        try:
            with os.scandir(nearest) as entries:
                return not witnessed and all(is_clutter(entry.name) for entry in entries)
        except (FileNotFoundError, NotADirectoryError):
            if nearest == root:
                break
        except OSError:
            break
    return True


def is_online(index: Index, root: Path) -> bool:
    """An empty folder is offline only if the index has photos there."""
    photos = index.ids("folder >= ? AND folder < ? AND state != 'deleted' LIMIT 1", *cache.below(root))
    return not is_away(index, root, root, witnessed=not photos)


def mark_offline(index: Index, ids: Iterable[int]) -> None:
    _change(index, ids, "present", "offline")


def mark_back(index: Index, ids: Iterable[int]) -> None:
    _change(index, ids, "offline", "present")


def _change(index: Index, ids: Iterable[int], old: State, new: State) -> None:
    for page in index.pages_of(ids):
        with index.writing():
            for entry in index.by_ids(page):
                if entry.state == old:
                    index.put(replace(entry, state=new))


def mount_points(index: Index) -> set[str]:
    """Where scans have seen a drive. Once it is gone, nothing else shows that one was there."""
    path = index.folder / "mounts.json"
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError):  # the next scan notes them again
        document = json.loads(path.read_bytes())
        storage.check_format(path, document["format"], FORMAT)
        return set(document["points"])
    return set()


def note_mount_points(index: Index, seen: set[str], retired: set[str]) -> None:
    known = mount_points(index)
    if seen - known or retired & known:
        with index.writing():
            document = {"format": FORMAT, "points": sorted((mount_points(index) | seen) - retired)}
            storage.save(index.folder / "mounts.json", json.dumps(document, indent=1).encode())
