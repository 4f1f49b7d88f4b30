"""Tagging 200 photos through the darktable plugin, beside `tagger tag`.

darktable runs without a window, with its library on disk and its default of a sidecar for every photo.
Its time runs from the press of the button until the last tag is attached: starting and importing don't count.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.support import DATA, seconds, table, tagger
from tests.plugins.darktable import Darktable

# Lua has no clock finer than a second, but a file's time is one.
TAG = """
    local photos = {}
    for _, each in ipairs(dt.database) do
      if each.path == folder then photos[#photos + 1] = each end
    end
    io.open(started, "w"):close()
    local message = plugin().tag(photos)
    io.open(ended, "w"):close()
    return message"""


def copies(sources, folder):
    folder.mkdir()
    return [shutil.copyfile(source, folder / source.name) for source in sources]


def through_darktable(sources, folder):
    photos, darktable = copies(sources, folder / "imported"), Darktable(folder / "darktable")
    tagger(folder / "plugin", "plugin", "install", "darktable", "--configdir", darktable.config)
    darktable.run("".join(f'image(folder .. "/{path.name}")\n' for path in photos), folder=photos[0].parent)
    started, ended = folder / "started", folder / "ended"
    message = darktable.run(TAG, folder=photos[0].parent, started=started, ended=ended)
    assert message == f"tagged {len(photos)} photos", message
    return ended.stat().st_mtime - started.stat().st_mtime, sum(len(darktable.tags(path)) for path in photos)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=200)
    sources = sorted((DATA / "coco" / "images").iterdir())[: parser.parse_args().photos]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        tagger(folder / "warm", "tag", *copies(sources[:2], folder / "first"))
        copies(sources, folder / "photos")
        command = seconds(lambda: tagger(folder / "command", "tag", folder / "photos"))
        plugin, tags = through_darktable(sources, folder)
    table(
        ["photos", "tags attached", "`tagger tag`", "darktable", "ratio"],
        [[len(sources), f"{tags:,}", f"{command:.1f} s", f"{plugin:.1f} s", f"{plugin / command:.2f}"]],
    )


if __name__ == "__main__":
    main()
