"""A soak of the daemon: seeded random operations and kills, then an audit of files, index and memory.

The kills fall in the first three fifths, so that one process lives long enough to show a leak.
It takes five to ten minutes, and exits with 1 if the audit finds a fault.
"""

import argparse
import io
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from PIL import Image

from benchmarks.support import DATA, TAGGER, table
from benchmarks.watching import Daemon
from fuzzytagger import Library
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.keywords.plan import lacks_a_correction
from fuzzytagger.metadata.names import stamp
from fuzzytagger.metadata.photo import read

PICTURES = 150  # few, so that inference is rare and most photos have twins
ODDS = {
    "copy": 14,
    "duplicate": 5,
    "slow_copy": 5,
    "move": 22,
    "move_folder": 2,
    "delete": 22,
    "restore": 6,
    "edit_outside": 17,
    "correct": 5,
    "swap_drive": 2,
    "swap_names": 4,
    "back_up": 10,
    "save_stale": 4,
    "restore_backup": 4,
}
CATALOGUE_FIELDS = ("XMP-dc:Subject", "XMP-lr:HierarchicalSubject")
PAUSE = 0.02
GROWTH = 1.1  # of resident memory; SQLite's page caches fill as the library grows


@dataclass(eq=False)
class Photo:
    path: Path
    picture: int
    added: set = field(default_factory=set)
    removed: set = field(default_factory=set)
    doubted: set = field(
        default_factory=set
    )  # added words that a stale save or a backup took out of the file
    copied: set = field(default_factory=set)  # words that may have come with the file that it is a copy of
    backup: tuple = ()  # its bytes, its times, and exiftool's arguments that save its keywords of that moment
    history: list = field(default_factory=list)


class Exiftool:
    """One process for all edits, since Perl takes longer to start than an edit does."""

    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(["exiftool", "-stay_open", "True", "-@", "-"], text=True, **pipes)

    def __call__(self, *arguments):
        print(*arguments, "-execute", sep="\n", file=self.process.stdin, flush=True)
        return "".join(iter(self.process.stdout.readline, "{ready}\n"))

    def keywords(self, path, field="XMP-dc:Subject"):
        return self("-s3", "-sep", ";", f"-{field}", path).strip().split(";")

    def close(self):
        self.process.communicate("-stay_open\nFalse\n")


class Owner:
    """Does things to photos, and remembers what must be true of each. An operation returns its photo."""

    def __init__(self, scratch, seed):
        self.random, self.serial, self.exiftool = random.Random(seed), count(), Exiftool()
        self.home, self.disk, self.drive, self.bin, self.away = (
            scratch / name for name in ("home", "disk", "drive", "bin", "away")
        )
        self.pictures = [
            self._small(path) for path in sorted((DATA / "coco" / "images").iterdir())[:PICTURES]
        ]
        self.photos, self.binned, self.copying, self.unseen = [], [], {}, set()
        self.pictures_of = {}  # by each word that was added
        self.index = Library(self.home).index
        self.folders = [root / f"folder-{next(self.serial)}" for root in [self.disk, self.drive] * 4]
        for folder in [*self.folders, self.disk / "incoming", self.bin]:
            folder.mkdir(parents=True)
            (folder / "notes.txt").touch()  # a folder that is found empty counts as offline

    def copy(self):
        photo = Photo(self._new_path(), self.random.randrange(PICTURES))
        photo.path.write_bytes(self.pictures[photo.picture])
        self.photos.append(photo)
        return photo

    def duplicate(self):
        if original := self._any():
            self.photos.append(photo := Photo(self._new_path(), original.picture))
            shutil.copyfile(original.path, photo.path)
            photo.copied = original.added | original.copied
            photo.history.append(f"from {original.path.name}")
            return photo
        return None

    def slow_copy(self):
        photo = Photo(self.disk / "incoming" / f"{next(self.serial)}.jpg", self.random.randrange(PICTURES))
        data, reopen = self.pictures[photo.picture], self.random.random() < 0.5
        pauses = [self.random.uniform(0, 1) for _ in range(4)]

        def write():
            file = photo.path.open("wb", buffering=0)
            for part, pause in enumerate(pauses):
                if reopen:
                    file.close()
                time.sleep(pause)
                file = photo.path.open("ab", buffering=0) if reopen else file
                file.write(data[part * len(data) // 4 : (part + 1) * len(data) // 4])
            file.close()

        self.copying[photo] = threading.Thread(target=write)
        self.copying[photo].start()
        self.photos.append(photo)
        return photo

    def move(self):
        if photo := self._any():
            photo.path = photo.path.rename(self._new_path(self.random.choice([photo.path.name, None])))
        return photo

    def move_folder(self):
        old = self.random.choice([folder for folder in self.folders if self._is_there(folder)])
        new = self.folders[self.folders.index(old)] = old.rename(old.with_name(f"folder-{next(self.serial)}"))
        for photo in self.photos:
            if photo.path.parent == old:
                photo.path = new / photo.path.name
                photo.history.append("move_folder")
        return Photo(new, 0)

    def delete(self):
        if photo := self._any():
            self.photos.remove(photo)
            if self.random.random() < 0.5:
                photo.path.unlink()
            else:
                photo.path = photo.path.rename(self.bin / photo.path.name)
                self.binned.append(photo)
        return photo

    def restore(self):
        if not self.binned:
            return None
        self.photos.append(photo := self.binned.pop(self.random.randrange(len(self.binned))))
        photo.path = photo.path.rename(self._new_path(photo.path.name))
        return photo

    def edit_outside(self):
        if not (photo := self._any()):
            return None
        words = self.exiftool.keywords(photo.path)
        sign, word = self._correction(photo, words)
        result = self.exiftool("-overwrite_original", f"-XMP-dc:Subject{sign}={word}", photo.path)
        if "1 image files updated" in result:
            self._note(photo, sign, word)
        return photo

    def correct(self):
        """Also of a photo whose drive is away, unless the index still has another photo under its name."""
        if not (photo := self._any(offline=True)):
            return None
        entry = self.index.get(photo.path)
        away = None if self._is_there(photo.path) else self.away / photo.path.relative_to(self.drive)
        if entry and away and entry.fingerprint != read(away).fingerprint:
            return None
        sign, word = self._correction(
            photo, [word.text for word in entry.keywords.predicted] if entry else []
        )
        command = [TAGGER, "add" if sign == "+" else "remove", word, photo.path]
        environment = {**os.environ, "FUZZYTAGGER_HOME": str(self.home)}
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert result.returncode in (0, 1), result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        if result.returncode == 0:
            self._note(photo, sign, word)
            photo.history += ["offline"] * (not self._is_there(photo.path))
        return photo

    def swap_names(self):
        """Now and then of two copies of one picture."""
        one, other = self._any(), self._any()
        if one and self.random.random() < 0.3:
            other = self._any(among=lambda photo: photo.picture == one.picture)
        if not (one and other) or one is other:
            return None
        aside = one.path.rename(one.path.with_suffix(".aside"))
        other.path.rename(one.path)
        aside.rename(other.path)
        one.path, other.path = other.path, one.path
        other.history.append("swapped")
        return one

    def back_up(self):
        """A backup program copies the file, and a photo program reads its keywords into a catalogue."""
        if photo := self._any():
            with photo.path.open("rb") as file:
                data, status = file.read(), os.fstat(file.fileno())
            (copy := self.bin / "catalogued").write_bytes(data)
            fields = {name: self.exiftool.keywords(copy, name) for name in CATALOGUE_FIELDS}
            save = [f"-{name}={word}" for name, words in fields.items() for word in words]
            photo.backup = data, (status.st_atime_ns, status.st_mtime_ns), save
        return photo

    def save_stale(self):
        if photo := self._any_with_backup():
            rating = f"-XMP:Rating={self.random.randint(1, 5)}"
            self.exiftool(
                "-overwrite_original", "-XMPToolkit=Catalogue", rating, *photo.backup[2], photo.path
            )
        return photo

    def restore_backup(self):
        if photo := self._any_with_backup():
            (draft := photo.path.with_suffix(".restoring")).write_bytes(photo.backup[0])
            os.utime(draft, ns=photo.backup[1])
            draft.replace(photo.path)
        return photo

    def swap_drive(self):
        """It leaves no folder behind, or an empty mount point."""
        if self.away.exists():
            self.away.rename(self.drive)
        else:
            self.drive.rename(self.away)
            if self.random.random() < 0.5:
                self.drive.mkdir()
        return Photo(self.drive, 0)

    def finish(self):
        for thread in self.copying.values():
            thread.join()
        if self.away.exists():
            self.swap_drive()

    def _correction(self, photo, words):
        """Taking out the last of our words would look like a stale save, so two at least are left."""
        ours = [word for word in words if not word.startswith("mine")]
        if len(ours) > 2 and not photo.removed and self.random.random() < 0.5:
            return "-", self.random.choice(ours)
        return "+", f"mine{next(self.serial)}"

    def _note(self, photo, sign, word):
        (photo.added if sign == "+" else photo.removed).add(word)
        photo.history.append(sign + word)
        self.pictures_of[word] = photo.picture

    def _any_with_backup(self):
        """An edit that is overwritten before the daemon has seen it is lost to any program.

        So the photo must be indexed as it is, and is then left alone until the daemon has seen it again.
        """
        photo = self._any(among=lambda photo: photo.backup)
        if not photo or not self._is_indexed(photo):
            return None
        photo.doubted |= photo.added
        self.unseen.add(photo)
        return photo

    def _is_indexed(self, photo):
        entry = self.index.get(photo.path)
        is_there = entry and entry.state == "present" and photo.path.exists()
        return is_there and entry.stamp == stamp(photo.path) and not lacks_a_correction(entry.keywords)

    def _any(self, offline=False, among=bool):
        self.unseen = {photo for photo in self.unseen if not self._is_indexed(photo)}
        self.copying = {photo: thread for photo, thread in self.copying.items() if thread.is_alive()}
        ready = [p for p in self.photos if p not in self.copying and p not in self.unseen and among(p)]
        ready = [photo for photo in ready if offline or self._is_there(photo.path)]
        return self.random.choice(ready) if ready else None

    def _is_there(self, path):
        return self.drive not in path.parents or not self.away.exists()

    def _new_path(self, name=None):
        folder = self.random.choice([folder for folder in self.folders if self._is_there(folder)])
        return folder / (name or f"{next(self.serial)}.jpg")

    @staticmethod
    def _small(path):
        image, data = Image.open(path).convert("RGB"), io.BytesIO()
        image.thumbnail((256, 256))
        image.save(data, "JPEG")
        return data.getvalue()


def audit(owner):
    """Each fault, as its kind and a description."""
    library = Library(owner.home)
    yield from (("disagreements", str(failure)) for failure in library.summary().failed)
    indexed = {Path(entry.path): entry for entry in library.index.by_ids(library.index.find.findable())}
    for path in indexed.keys() - {photo.path for photo in owner.photos}:
        yield "disagreements", f"{path} is only in the index"
    pixels = [Image.open(io.BytesIO(picture)).tobytes() for picture in owner.pictures]
    found, _ = json.JSONDecoder().raw_decode(
        owner.exiftool("-json", "-XMP-dc:Subject", *(photo.path for photo in owner.photos))
    )
    for photo, tags in zip(owner.photos, found, strict=True):
        about, entry = f"{photo.path} ({', '.join(photo.history)})", indexed.get(photo.path)
        if Image.open(photo.path).tobytes() != pixels[photo.picture]:
            yield "damaged photos", about
        is_stripped = entry and entry.keywords.mode is Mode.STRIPPED  # an untagged backup came back
        if not entry or entry.state != "present" or entry.error or (entry.pending and not is_stripped):
            yield "disagreements", f"{about} is indexed as {entry}"
            continue
        held = tags.get("Subject", [])
        words, known = set(held if isinstance(held, list) else [held]), library.photo(photo.path)
        owners = {keyword.word for keyword in known.keywords if keyword.source == "owner"}
        if words != (owners if is_stripped else set(known.words)):
            yield "disagreements", f"{about} has {sorted(words)}, and the index {sorted(known.words)}"
        kept = (words & owners) | photo.doubted.intersection(known.unsure)
        if lost := (photo.added - kept) | (photo.removed & words) | (photo.removed - set(known.rejected)):
            yield "lost corrections", f"{about} lost {sorted(lost)}"
        # An untagged copy that takes the place of its twin looks like the restored original of that twin.
        unsure = {word for word in known.unsure if owner.pictures_of[word] != photo.picture}
        if strayed := (owners | unsure) - photo.added - photo.copied:
            yield "strayed words", f"{about} has {sorted(strayed)}"


def soak(scratch, operations, kills, seed):
    owner, done, faults, memory = Owner(scratch, seed), Counter(), [], []
    mortal = operations * 3 // 5
    fatal = set(owner.random.sample(range(mortal), kills))
    daemon, log = Daemon(owner.home, owner.disk, owner.drive), []
    try:
        daemon.says("Up to date")
        while (number := done.total()) < operations:
            (name,) = owner.random.choices(list(ODDS), list(ODDS.values()))
            if not (photo := getattr(owner, name)()):
                continue
            done[name] += 1
            photo.history.append(f"{name} at {number}")
            time.sleep(PAUSE)
            if number in fatal:
                daemon.says(".jpg: ", 10)  # so that it dies at work, and not while it starts
                time.sleep(owner.random.uniform(0, 0.3))
                if daemon.process.poll() is not None:
                    faults.append(("crashes", "\n".join(daemon.lines[-20:])))
                daemon.process.kill()
                daemon.process.wait()
                log += daemon.lines
                daemon = Daemon(owner.home, owner.disk, owner.drive)
            if number == mortal + (operations - mortal) // 4:
                memory.append(daemon.family()[0].memory_info().rss)
        owner.finish()
        daemon.rests(calm=15)  # it writes a returned drive's corrections only after some calm seconds
        memory.append(daemon.family()[0].memory_info().rss)
    finally:
        daemon.stop()
    (scratch / "log.txt").write_text("\n".join(log := log + daemon.lines))
    faults += [("crashes", line) for line in log if "Traceback" in line or "a fault in" in line]
    faults += audit(owner)
    owner.exiftool.close()
    if memory[1] > GROWTH * memory[0]:
        faults.append(("memory", "it has grown"))
    for kind, text in faults:
        print(f"{kind}: {text}", file=sys.stderr)
    kinds, found = (
        ["disagreements", "lost corrections", "strayed words", "damaged photos", "crashes"],
        Counter(k for k, _ in faults),
    )
    corrections = sum(len(photo.added) + len(photo.removed) for photo in owner.photos)
    row = [f"{operations:,}", kills, len(owner.photos), corrections, *(found[kind] for kind in kinds)]
    grown = " → ".join(f"{size / 1e6:.0f} MB" for size in memory)
    table(["operations", "kills", "photos left", "their corrections", *kinds, "memory"], [[*row, grown]])
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", type=int, default=5000)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--keep", type=Path, help="a new folder to work in, which is then left for inspection"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        faults = soak(Path(options.keep or folder).resolve(), options.operations, options.kills, options.seed)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
