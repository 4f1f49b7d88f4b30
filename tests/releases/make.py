"""Write this release's library for `tests/test_release.py`: `python -m tests.releases.make`.

The photos are crops of public-domain ones that come with scikit-image.
"""

import gc
import json
import os
import shutil
import tarfile
from pathlib import Path

from PIL import Image

from fuzzytagger import Library, __version__
from tests.support import SAMPLES

# The index holds absolute paths, so the library is made in a folder that says nothing of the computer.
MADE_IN = Path("/tmp/fuzzytagger-release")


def small(name, subject, variant=0):
    image = Image.fromarray(SAMPLES[subject]()).convert("RGB")
    image = image.crop((variant * 12, variant * 7, *image.size))
    image.thumbnail((224, 224))
    image.save(path := MADE_IN / "photos" / name)
    return path


def main():
    (MADE_IN / "photos").mkdir(parents=True)
    others = ("coffee", "astronaut", "rocket", "bricks", "grass", "galaxies")
    cats = [small(f"cat {number}.jpg", "cat", number) for number in range(6)]
    coffee, astronaut, rocket, *_ = (small(f"{subject}.jpg", subject) for subject in others)
    linked, read_only = small("linked.jpg", "coffee", 1), small("read-only.jpg", "rocket", 1)
    os.link(linked, MADE_IN / "link")  # a hard link sends its keywords to a sidecar
    read_only.chmod(0o444)
    with Library(MADE_IN / "home") as library:
        library.tag(MADE_IN / "photos")
        library.add("Tigger", cats[:5])
        library.add("rocket", rocket)
        library.add("Zürich, 東京", read_only)
        library.remove("coffee", [coffee, linked])
        library.undo(astronaut)
        library.retrain()
        photos = {photo.path.name: photo.as_json() for photo in library.search("")}
        (MADE_IN / "expected.json").write_text(json.dumps(photos, indent=1))
        library.index.cache.delete()
    gc.collect()  # closes the vectors' file, which folds its log into it

    def anonymous(member):
        return (
            None
            if member.name.endswith("lock")
            else member.replace(uid=0, gid=0, uname="", gname="", deep=False)
        )

    with tarfile.open(Path(__file__).with_name(f"{__version__}.tar.xz"), "x:xz") as archive:
        for name in ("home", "photos", "expected.json"):
            archive.add(MADE_IN / name, name, filter=anonymous)
    shutil.rmtree(MADE_IN)


if __name__ == "__main__":
    main()
