"""What `tag` does about files that were written under other settings than today's."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.contents import FILE
from fuzzytagger.library.sync.sync import Sync
from fuzzytagger.metadata.names import OnDisk, new_sidecar, stamp
from fuzzytagger.metadata.photo import is_only_ours, locate


def rename_sidecars(sync: Sync, path: Path, roots: Sequence[Path]) -> None:
    """Give the sidecars that only we have written the style of name that the settings ask for."""
    index, style = sync.index, sync.settings.sidecar
    for ids in index.pages_of(index.find.with_our_sidecar(path, other_than=style)):
        with index.writing():
            for entry in index.by_ids(ids):
                if sync.gate.allows_renaming(entry, roots):
                    with suppress(PhotoError, OSError):  # then it stays, and is read under its old name
                        index.put(_with_sidecar_renamed(entry, style))


def words_left_behind(sync: Sync, paths: Sequence[Path]) -> list[str]:
    """A note on the photos that hold our keywords where the settings no longer let us update them."""
    write, find = sync.settings.write, sync.index.find
    if write == "file":
        return []
    count = len({id for path in paths for id in find.holding_ours(path, in_sidecars_too=write == "none")})
    photos = "1 photo still holds" if count == 1 else f"{count:,} photos still hold"
    where = "" if write == "none" else " inside"
    note = (
        f'{photos} our earlier keywords{where}, which write = "{write}" keeps us from updating. '
        "`tagger undo` takes them out."
    )
    return [note] if count else []


def _with_sidecar_renamed(entry: Entry, style: str) -> Entry:
    photo, places = Path(entry.path), dict(entry.keywords.places)
    sidecars = {place: path for place, path in locate(photo).items() if place != FILE}
    new_place, name = new_sidecar(photo.name, OnDisk(photo.parent), style)
    if len(sidecars) != 1 or sidecars.keys() != places.keys() - {FILE} or stamp(photo) != entry.stamp:
        return entry
    ((place, sidecar),) = sidecars.items()
    if os.path.lexists(photo.with_name(name)) or sidecar.is_symlink() or not is_only_ours(sidecar):
        return entry
    sidecar.rename(photo.with_name(name))
    places[new_place] = places.pop(place)
    return entry._replace(keywords=entry.keywords._replace(places=places), stamp=stamp(photo))
