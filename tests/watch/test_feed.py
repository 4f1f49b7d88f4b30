import threading

from fuzzytagger import Library
from fuzzytagger.library.report import Outcome
from fuzzytagger.watch.feed import Feed
from fuzzytagger.watch.folder import Folder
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
