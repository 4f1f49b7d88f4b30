"""The sync step for one photo, with the index locked: follow, reconcile, change, predict, write."""

import logging
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fuzzytagger.errors import PhotoError
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.index import Index
from fuzzytagger.keywords import changes
from fuzzytagger.keywords.contents import FILE
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.reconcile import first_sight, reconcile, without_places
from fuzzytagger.keywords.word import Status
from fuzzytagger.library.gate import Gate
from fuzzytagger.library.photo import Photo
from fuzzytagger.library.predictor import DUE, Degrees, Predictor
from fuzzytagger.library.report import Outcome
from fuzzytagger.library.sync import sidecars
from fuzzytagger.library.sync.following import Continuation, Follower, Pixels
from fuzzytagger.library.sync.job import Job
from fuzzytagger.library.sync.presence import Presence
from fuzzytagger.library.sync.recorder import Recorder
from fuzzytagger.library.sync.request import Request
from fuzzytagger.library.sync.twins import inodes_of
from fuzzytagger.library.sync.writing import write_out
from fuzzytagger.metadata.draft import TIME_STEP
from fuzzytagger.metadata.names import marks_of, modified_ns, own_mark, without_change_times
from fuzzytagger.metadata.photo import PhotoFile, locate, read
from fuzzytagger.metadata.write import Overtaken
from fuzzytagger.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Updater:
    index: Index
    presence: Presence
    gate: Gate
    predictor: Predictor
    settings: Settings
    library: str  # its id
    request: Request
    outside_edits: Recorder

    def update(self, job: Job, degrees: Degrees | None) -> Outcome | None:
        """None if the files have changed meanwhile, so that the photo must be read again."""
        if not job.photo:
            return self._unreadable(job) if job.error else self._missing(job.path)
        try:
            return self._present(job, job.photo, degrees)
        except (Overtaken, FileNotFoundError):
            return None

    def _present(self, job: Job, photo: PhotoFile, degrees: Degrees | None) -> Outcome | None:
        request = self.request
        sketch = job.regions.sketch if job.regions else b""
        found = Follower(self.index, self.presence, self.predictor).follow(photo, Pixels(job.key, sketch))
        photo, old = self._without_other_photos_sidecars(photo, found), found.entry
        entry = as_read = self._as_read(job, photo, found)
        if request.change:
            entry = entry._replace(keywords=request.change(entry))
        if job.is_borrowed and entry.model:  # no word stays only because its own regions once gave it
            entry = entry._replace(model=DUE)
        if degrees is not None:
            (entry,) = self.predictor.predict([entry], degrees)
        if not request.dry_run:
            if self.gate.allows(entry, request.access, request.roots):
                if photo.ignored and sidecars.make_way(self.index, photo, found):
                    return None
                entry = write_out(entry, photo, self.library, self.settings)
            if entry.left_sidecars and self.gate.allows_tidying(entry, request.access):
                entry = sidecars.remove_left_behind(entry)
            entry = self._save(entry, found, as_read.keywords)
        return Outcome(
            job.path,
            Photo.of(entry, self.predictor.vocabulary),
            decoded=job.decoding is not None and not job.is_borrowed,
            changed=_shown(entry.keywords) != _shown(old.keywords) or not old.fingerprint,
            written=entry.stamp != photo.stamp,
            error=entry.error,
            repeated=bool(entry.error) and entry.error == old.error,
            moved_from=Path(old.path) if old.path != entry.path else None,
        )

    def _without_other_photos_sidecars(self, photo: PhotoFile, found: Continuation) -> PhotoFile:
        if not (places := sidecars.of_other_photos(self.index, photo, found)):
            return photo
        try:
            again = read(photo.path, ignoring=places)
        except PhotoError as error:
            raise Overtaken(photo.path, error.cause) from error
        if again.stamp != photo.stamp:
            raise Overtaken(photo.path, "another program changed it meanwhile")
        return again

    def _as_read(self, job: Job, photo: PhotoFile, found: Continuation) -> Entry:
        """The entry after taking in whatever the files say now."""
        old, vocabulary = found.entry, self.predictor.vocabulary
        left = sidecars.left_behind(old, photo)
        if old.fingerprint:
            # Nobody removed the words of a sidecar that a move left behind, or another photo took.
            is_parted = bool(left) or old.path != str(photo.path)
            absent = old.keywords.places.keys() - photo.signatures.keys() if is_parted else photo.ignored
            edited = old.fingerprint != photo.fingerprint
            words = reconcile(
                without_places(old.keywords, absent),
                photo,
                vocabulary,
                self.library,
                edited=edited,
                older=_older_places(old, photo),
            )
        else:
            words = first_sight(photo, vocabulary, self.library, found.original and found.original.keywords)
        return old._replace(
            path=str(photo.path),
            state="present",
            stamp=photo.stamp,
            inodes=inodes_of(photo, old.inodes),
            passed_on=False,
            time_shift=_time_shift(old, photo),
            fingerprint=photo.fingerprint,
            orientation=photo.orientation,
            taken=photo.taken or _likely_date(old, photo),
            exposure=photo.exposure,
            faces=tuple(sorted(photo.people)),
            facts=photo.facts._replace(areas=job.areas),
            error="",
            keywords=changes.take_orphans(words, found.orphans),
            suggestions=job.suggestions,
            ignored_sidecars=sidecars.ignored_marks(photo),
            left_sidecars={**old.left_sidecars, **left},
        )

    def _save(self, entry: Entry, found: Continuation, as_read: PhotoWords) -> Entry:
        if found.displaced:
            (displaced,) = self.index.by_ids([found.displaced.id])
            self.index.put(displaced._replace(state="deleted"))
        if found.is_guess and found.entry.keywords.decided:
            self.index.put(found.entry._replace(id=0, state="deleted", passed_on=True))
        entry = self.index.put(entry)
        if found.entry.fingerprint:
            self.outside_edits.note(entry, found.entry.keywords, as_read)
        if self.request.recorder:
            self.request.recorder.note(entry, as_read, entry.keywords)
        if set(entry.ignored_sidecars) - set(found.entry.ignored_sidecars):
            for place, path in locate(Path(entry.path)).items():
                if place not in entry.keywords.places:
                    log.warning("%s: it belongs to another photo, so its keywords are not read", path)
        return entry

    def _unreadable(self, job: Job) -> Outcome:
        """What was known of the photo stays, in case it is whole again later."""
        old = self.index.get(job.path) or Entry(str(job.path))
        if not self.request.dry_run:
            self.index.put(old._replace(state="present", stamp=job.stamp, error=job.error))
        repeated = old.state == "present" and old.error == job.error and old.stamp == job.stamp
        return Outcome(job.path, error=job.error, repeated=repeated)

    def _missing(self, path: Path) -> Outcome:
        """A deleted photo's entry stays, hidden, so that corrections outlive a move or a stay in the bin.

        A photo that is offline takes a change too, and its files do when it is back.
        """
        request, old = self.request, self.index.get(path)
        if not old or old.state == "deleted":
            return Outcome(path)
        state = self.presence.of_missing(path, request.roots, seen_to_go=path in request.seen_to_go)
        entry = old._replace(state=state)
        if state == "offline" and request.change and old.fingerprint:
            entry = entry._replace(keywords=request.change(entry))
        if not request.dry_run:
            self.index.put(entry)
            if request.recorder:
                request.recorder.note(entry, old.keywords, entry.keywords)
        if state == "deleted" or not old.fingerprint:
            return Outcome(path)
        changed = _shown(entry.keywords) != _shown(old.keywords)
        return Outcome(path, Photo.of(entry, self.predictor.vocabulary), changed=changed)


def _shown(words: PhotoWords) -> set[tuple[str, Status]]:
    return {(word.name or word.text, word.status) for word in words.words if word.status is not Status.FORMER}


def _time_shift(old: Entry, photo: PhotoFile) -> int:
    """Another program's save sets a time of its own. A write of ours that we missed moved it a step."""
    if without_change_times(own_mark(old.stamp)) == without_change_times(photo.marks[FILE]):
        return old.time_shift
    record = photo.records.get(FILE)
    return TIME_STEP if record and not record.is_same_as(old.keywords.place(FILE).record) else 0


def _older_places(old: Entry, photo: PhotoFile) -> list[str]:
    """The places whose modification times have gone back by more than our own writes had moved them on."""
    if len(marks := marks_of(old.stamp)) != len(photo.marks):
        marks = marks[:1]
    return [
        place
        for (place, now), before in zip(photo.marks.items(), marks, strict=False)
        if modified_ns(now) < modified_ns(before) - old.time_shift * 10**9
    ]


def _likely_date(old: Entry, photo: PhotoFile) -> str:
    """For a photo that doesn't say when it was taken. The first one is kept, as every save moves it on."""
    if known := (old.facts is not None and old.taken) or photo.saved or old.taken:
        return known
    nanoseconds = modified_ns(photo.marks[FILE])  # from the stamp, since the file may be gone by now
    return datetime.fromtimestamp(max(nanoseconds, 0) // 10**9).isoformat(timespec="seconds")
