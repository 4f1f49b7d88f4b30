"""How soon the review page shows a full screen of results, beside a static page of the same thumbnails.

python -m benchmarks.page [PHOTOS]
"""

import os
import shutil
import statistics
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from skimage import data

from benchmarks import generated
from benchmarks.browser import chromium
from benchmarks.support import TAGGER, table
from fuzzytagger.metadata.photo import read

RUNS = 7
WINDOW = {"width": 1440, "height": 900}
REAL = 60  # the first results of each query are given files, which fills more than a screen

# Milliseconds from the navigation, or from Enter, to the frame after the last picture in sight has loaded.
STOPWATCH = """
const watch = (start, old) => new Promise((resolve) => {
  const inSight = (image) => image.getBoundingClientRect().top < innerHeight;
  const look = () => {
    const images = [...document.querySelectorAll("main img")].filter(inSight);
    if (!images.length || old?.isConnected || !images.every((image) => image.complete && image.naturalWidth))
      return requestAnimationFrame(look);
    requestAnimationFrame(() => resolve([performance.now() - start, images.map((image) => image.src)]));
  };
  look();
});
window.shown = watch(0);
addEventListener("submit", (event) => {
  window.shown = watch(event.timeStamp, document.querySelector("main img"));
}, true);
"""


def give_files(library, query, folder):
    samples = [
        Image.fromarray(sample()) for sample in (data.chelsea, data.coffee, data.astronaut, data.rocket)
    ]
    with library.index.writing():
        for number, entry in enumerate(library.index.by_ids(library.search(query, limit=REAL).ids)):
            path, image = folder / f"{entry.id}.jpg", samples[number % len(samples)]
            image.resize((800 + entry.id % 101, 600 + entry.id % 97)).save(path)
            library.index.put(entry._replace(path=str(path), fingerprint=read(path).fingerprint))


@contextmanager
def review(home):
    environment = {**os.environ, "FUZZYTAGGER_HOME": str(home)}
    command = [TAGGER, "review", "--no-browser"]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.terminate()


class FileServer(ThreadingHTTPServer):
    request_queue_size = 64  # with the default of 5, a browser's sixth connection can wait a second


class Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # a browser that is closed says no goodbye
            super().handle()

    def log_message(self, *_):
        pass


@contextmanager
def static_page(folder, thumbnails):
    folder.mkdir(exist_ok=True)
    for number, jpeg in enumerate(thumbnails):
        (folder / f"{number}.jpg").write_bytes(jpeg)
    images = "".join(
        f'<img src="{number}.jpg" width="160" height="120">' for number in range(len(thumbnails))
    )
    (folder / "index.html").write_text(f"<!doctype html><main>{images}</main>")
    with FileServer(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def first_screen(browser, address, query=""):
    """Milliseconds, and the thumbnails in sight. The browser's own cache starts empty."""
    with closing(browser.new_context(viewport=WINDOW)) as context:
        context.add_init_script(STOPWATCH)
        page = context.new_page()
        page.goto(address, wait_until="commit")
        milliseconds, pictures = page.evaluate("window.shown")
        if query:
            page.wait_for_load_state("networkidle")
            page.get_by_label("Search for anything").fill(query)
            page.keyboard.press("Enter")
            milliseconds, pictures = page.evaluate("window.shown")
        return milliseconds, [context.request.get(picture).body() for picture in pictures]


def median(browser, address, query=""):
    return statistics.median(first_screen(browser, address, query)[0] for _ in range(RUNS))


def main(count=100_000):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with generated.library(folder / "home", count) as library:
            queries = {"": "Opening the page", generated.RARE: "A search", "animal": "A search"}
            for query in queries:
                give_files(library, query, folder)
            matches = {query: len(library.search(query)) for query in queries}
        rows = []
        with review(folder / "home") as address, chromium(shutil.which("chromium")) as browser:
            for query, label in queries.items():
                _, thumbnails = first_screen(browser, address, query)  # fills the thumbnail cache
                ours = median(browser, address, query)
                with static_page(folder / "static", thumbnails) as static:
                    floor = median(browser, static)
                times = f"{ours:.0f} ms", f"{floor:.0f} ms", f"{ours / floor:.1f}×"
                rows.append([label, f"{matches[query]:,}", len(thumbnails), *times])
    table(
        [f"First screen at {count:,} photos", "matches", "in sight", "the page", "a static page", "ratio"],
        rows,
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
