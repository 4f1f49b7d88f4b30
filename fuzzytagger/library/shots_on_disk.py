"""The other files of some photos' shots as they are now, which the index may not have seen yet."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.index import Index
from fuzzytagger.library.scan.listing import is_photo_name
from fuzzytagger.library.shots import ShotFile, companions, companions_among, stem_and_rank
from fuzzytagger.library.tagging import Tagging
from fuzzytagger.metadata.names import stamp
from fuzzytagger.metadata.photo import read


def rest_of_their_shots(tagging: Tagging, paths: Sequence[Path]) -> list[Path]:
    """For a photo that is offline, the index has to answer."""
    index, by_stem_in, named = tagging.sync.index, cache(_by_stem), set(paths)

    def others(path: Path) -> Iterator[ShotFile]:
        if not os.path.exists(path):
            if (entry := index.get(path)) and entry.state != "deleted":
                yield from companions(index, entry)
            return
        names = by_stem_in(path.parent).get(stem_and_rank(path.name)[0], ())
        beside = (each for each in map(path.with_name, names) if each not in named)
        wanted = [each for each in beside if index.find.known_at(str(each)) or tagging.includes(each)]
        if wanted and (file := _as_it_is(index, path)):
            yield from companions_among(file, filter(None, (_as_it_is(index, each) for each in wanted)))

    return sorted({Path(other.path) for path in paths for other in others(path)} - named)


def _by_stem(folder: Path) -> dict[str, list[str]]:
    """The names of a folder's photos."""
    found = defaultdict[str, list[str]](list)
    with suppress(OSError):  # the sync step says what is wrong with the folder
        for name in filter(is_photo_name, os.listdir(folder)):
            found[stem_and_rank(name)[0]].append(name)
    return found


def _as_it_is(index: Index, path: Path) -> ShotFile | None:
    """A file that can't be read counts as what it last was, so that a correction says that it missed it."""
    entry = index.get(path)
    with suppress(PhotoError, OSError):
        return entry if entry and entry.stamp == stamp(path) else read(path)
    return entry
