"""Writing keywords: choosing the places, drafting and checking each, and only then swapping them in."""

import logging
import os
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from fuzzytagger.errors import PhotoError, cause_of
from fuzzytagger.keywords.contents import FILE, LONG_SIDECAR, SHORT_SIDECAR
from fuzzytagger.keywords.edit import Edit
from fuzzytagger.metadata import xmp
from fuzzytagger.metadata.draft import TIME_STEP, Changed, Draft, check_unlinked, is_writable
from fuzzytagger.metadata.names import OnDisk, new_sidecar, stamp
from fuzzytagger.metadata.photo import PhotoFile, describe, locate, opened
from fuzzytagger.metadata.place import Place, Rewrite
from fuzzytagger.metadata.source import Damaged, PastLimit, Source, Unspliceable
from fuzzytagger.metadata.undo import leftovers
from fuzzytagger.storage import sync_folder

log = logging.getLogger(__name__)


class Overtaken(PhotoError):
    """The photo or a sidecar changed after it was read. Nothing more was written; start again."""


class Unfinished(PhotoError):
    """An undo has cleaned the sidecars, but our keywords stay in the photo. `photo` is the state now."""

    def __init__(self, photo: PhotoFile, cause: str) -> None:
        super().__init__(photo.path, f"our keywords stay in the photo itself: {cause}")
        self.photo = photo


def write(photo: PhotoFile, edit: Edit, *, mode: str, sidecar: str, time_shift: int = TIME_STEP) -> PhotoFile:
    """Apply an edit to a photo and its sidecars, and return their state afterwards.

    `mode` is "file" or "sidecar", and `sidecar` the style of name for a new one. If the photo itself is
    written, its time moves by `time_shift` seconds. If nothing needs writing, the result is `photo` itself.
    """
    obstacle = ""
    try:
        with ExitStack() as cleanup:
            writing = _Writing(photo, cleanup, time_shift)
            files = ExitStack()
            cleanup.callback(files.close)  # not entered, or our errors would pass for errors in reading
            writing.open(files)
            obstacle = writing.undo(edit, mode) if edit.is_undo else writing.tag(edit, mode, sidecar)
            files.close()  # Windows replaces no open file
            after = writing.commit()
    except Changed as error:
        raise Overtaken(photo.path, str(error)) from error
    except (PhotoError, OSError, Damaged, PastLimit, Unspliceable) as error:
        if not _unchanged(photo):  # whatever went wrong, that is the likelier cause
            raise Overtaken(photo.path, "another program changed it meanwhile") from error
        failure = "keywords not taken out" if edit.is_undo else "keywords not written"
        raise PhotoError(photo.path, f"{failure}: {cause_of(error)}") from error
    if obstacle and edit.is_undo and writing.file_holds_ours:
        raise Unfinished(after, obstacle)
    return replace(after, obstacle=obstacle) if obstacle and edit.erased else after


def _unchanged(photo: PhotoFile) -> bool:
    try:
        return stamp(photo.path) == photo.stamp
    except OSError:
        return False


class _Writing:
    def __init__(self, photo: PhotoFile, cleanup: ExitStack, time_shift: int) -> None:
        self._photo = photo
        self._time_shift = time_shift
        self._cleanup = cleanup
        self._paths = locate(photo.path)
        self._places: dict[str, Place] = {}
        self._statuses: dict[str, os.stat_result] = {}
        self._drafts: dict[str, tuple[Draft, Place | None]] = {}  # with what each will hold; None deletes

    @property
    def file_holds_ours(self) -> bool:
        return self._places[FILE].holds_ours

    def open(self, files: ExitStack) -> None:
        for name, path in self._paths.items():
            place, self._statuses[name] = files.enter_context(
                opened(self._photo.path, name, path, self._photo.trailing)
            )
            if name not in self._photo.ignored:
                self._places[name] = place
        self._check_unchanged()

    def tag(self, edit: Edit, mode: str, style: str) -> str:
        """Returns why the photo itself could not be written, if it could not."""
        inside, obstacle = mode == "file", ""
        if inside:
            try:
                self._draft(self._places[FILE], self._places[FILE].rewrite(edit))
            except Unspliceable as error:
                log.debug("%s: keywords go to a sidecar, since %s", self._photo.path, error)
                inside, obstacle = False, str(error)
        sidecars = [place for name, place in self._places.items() if name != FILE]
        if not inside and not sidecars:
            sidecars = [self._new_sidecar(style)]
        for place in sidecars:
            if not inside and (place.name not in self._places or place.is_only_ours):
                place.adopt_fields_of(self._places[FILE])
            self._draft_sidecar(place, place.rewrite(edit))
        return obstacle

    def undo(self, edit: Edit, mode: str) -> str:
        """Returns why the photo itself could not be written, if it could not."""
        places, file, obstacle = list(self._places.values()), self._places[FILE], ""
        texts = leftovers(places, edit, () if mode == "file" or file.holds_ours else [FILE])
        try:
            if FILE in texts:
                self._draft(file, file.rewrite(edit, texts[FILE]))
        except Unspliceable as error:
            obstacle = str(error)
            texts = leftovers(places, edit, [FILE])  # a sidecar must keep what the photo can't be given
        for place in places[1:]:
            if place.name in texts:
                self._draft_sidecar(place, place.rewrite(edit, texts[place.name]))
        return obstacle

    def commit(self) -> PhotoFile:
        if not self._drafts:
            return self._photo
        self._check_unchanged()
        for name, (draft, place) in self._drafts.items():
            if place:
                self._places[name], self._statuses[name] = place, draft.commit()
            else:
                draft.delete_target()
                del self._places[name], self._statuses[name]
            draft.discard()
        with suppress(OSError):  # some shares can't sync a folder, and the files are whole either way
            sync_folder(self._photo.path.parent)
        photo = self._photo
        return describe(
            [*self._places.values()], self._statuses, photo.fingerprint, photo.facts, photo.takeout
        )

    def _new_sidecar(self, style: str) -> Place:
        """It has a name of the other style if another photo's sidecar has the usual one."""
        path = self._photo.path
        for each in (style, LONG_SIDECAR, SHORT_SIDECAR):
            name, file_name = new_sidecar(path.name, OnDisk(path.parent), each)
            if name not in self._photo.ignored:
                self._paths[name] = path.with_name(file_name)
                return Place(name, path, Source.of(xmp.BLANK))
        raise Unspliceable(f"the sidecar {file_name} belongs to another photo; move or delete it")

    def _check_unchanged(self) -> None:
        if not _unchanged(self._photo):
            raise Changed("another program changed it meanwhile")

    def _draft_sidecar(self, place: Place, rewrite: Rewrite | None) -> None:
        try:
            self._draft(place, rewrite)
        except Unspliceable as error:
            raise Unspliceable(
                f"the sidecar {self._paths[place.name].name} is left alone: {error}"
            ) from error

    def _draft(self, place: Place, rewrite: Rewrite | None) -> None:
        if rewrite is None:
            return
        path, before = self._paths[place.name], self._statuses.get(place.name)
        if before:
            check_unlinked(path)
            if not is_writable(path):
                raise PhotoError(path, f"{'the file' if place.name == FILE else path.name} is read-only")
        elif os.path.lexists(path):
            raise Unspliceable("something else has its name")
        if not is_writable(path.parent):
            raise PhotoError(path, "the folder is read-only")
        draft = Draft(path, before)
        self._cleanup.callback(draft.discard)
        new = None
        if rewrite.pieces:
            chunks = place.container.source.stream(rewrite.pieces)
            draft.fill(
                chunks, before or self._statuses[FILE], self._time_shift if place.name == FILE else None
            )
            new = self._checked(place, rewrite, draft.path)
            draft.sync()
        self._drafts[place.name] = draft, new

    def _checked(self, place: Place, rewrite: Rewrite, path: Path) -> Place:
        """Read the draft back from disk, as any photo is read."""
        with path.open("rb") as file:
            try:
                new = Place(
                    place.name,
                    place.path,
                    Source(file, os.fstat(file.fileno()).st_size),
                    self._photo.trailing,
                )
                place.check(rewrite, new)
                if place.name == FILE and new.container.fingerprint() != self._photo.fingerprint:
                    raise Unspliceable("the rewritten file did not pass its check")
            except (Damaged, PastLimit) as error:
                raise Unspliceable(f"the rewritten file did not pass its check: {error}") from error
        return new
