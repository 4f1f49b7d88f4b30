import threading

from fuzzytagger import Library
from fuzzytagger.library.report import Outcome
from fuzzytagger.watch.events import Events
from fuzzytagger.watch.feed import Feed
from fuzzytagger.watch.folder import Folder
from fuzzytagger.watch.mounts import MountState
from fuzzytagger.watch.queue import Hint, Queue
from tests.support import eventually, photo


def test_a_save_during_the_last_attempt_at_a_photo_is_not_forgotten(photos, home):
    library, queue, path = Library(), Queue(), photo(photos / "cat.jpg")
    watching = library.watching(photos)
    feed = Feed(library, watching, [Folder(photos, watching, queue)], queue, threading.Event())
    queue.add([str(path)], Hint.COMPLETE)
    assert eventually(lambda: next(feed, None)) == path
    queue.add([str(path)], Hint.COMPLETE)
    assert next(feed, None) is None
    feed.done(Outcome(path, error="another program keeps changing it; try again later"))
    assert str(path) in queue


def test_a_photo_whose_drive_is_away_for_a_moment_at_its_turn_is_found_again(photos, home, tmp_path):
    library, queue, path = Library(), Queue(), photo(photos / "trip" / "cat.jpg")
    watching = library.watching(photos)
    folder = Folder(photos, watching, queue)
    feed = Feed(library, watching, [folder], queue, threading.Event())
    folder._tick()
    assert str(path) in queue
    away = photos.rename(tmp_path / "away")
    assert next(feed, None) is None
    away.rename(photos)
    folder._tick()
    assert str(path) in queue


def test_a_new_folder_whose_drive_is_away_for_a_moment_at_its_scan_is_found_again(
    photos, home, tmp_path, monkeypatch
):
    watching, queue = Library().watching(photos), Queue()
    folder = Folder(photos, watching, queue)
    folder._tick()
    folder._events.stop()
    monkeypatch.setattr(Events, "alive", True)
    mounts = MountState.of(photos)
    monkeypatch.setattr(MountState, "of", lambda root: mounts)  # it is there at every look
    path = photo(photos / "trip" / "cat.jpg")
    folder.rescan(path.parent)
    away = photos.rename(tmp_path / "away")
    folder._tick()
    away.rename(photos)
    assert eventually(lambda: folder._tick() or str(path) in queue)
