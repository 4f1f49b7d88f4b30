"""Tagging a folder of RAW and JPEG pairs, beside the first release in the same run.

python -m benchmarks.shots [PAIRS]

Each full-size JPEG is given a RAW with its stem, camera and date. The RAWs differ in a few bytes.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.fullsize import ORIGINALS, distinct_jpegs
from benchmarks.release import CHECKOUT, FIRST_RELEASE, Version, checkout_of, row
from benchmarks.support import DATA, table
from fuzzytagger.keywords.contents import FILE
from fuzzytagger.metadata.photo import opened, read
from tests.vision.cameras import dng

CAMERA = "-Make=Maker", "-Model=Model", "-DateTimeOriginal=2020:05:17 10:11:12"


def dng_with_a_preview():
    scene = Image.open(min(ORIGINALS.glob("*.jpg"))).convert("RGB").resize((4000, 3000))
    return dng(scene, scene.resize((1024, 768)))


def make_pairs(folder, count, raw, suffix):
    jpegs, first = distinct_jpegs(folder, count), folder / f"first{suffix}"
    first.write_bytes(raw)
    subprocess.run(["exiftool", "-q", "-q", "-m", "-overwrite_original", *CAMERA, folder], check=True)
    data = bytearray(first.read_bytes())
    with opened(first, FILE, first) as (place, _):
        start = place.container.image[0].start + 100  # a large image's fingerprint reads only samples
    first.unlink()
    for number, jpeg in enumerate(jpegs):
        data[start : start + 2] = number.to_bytes(2)
        jpeg.with_suffix(suffix).write_bytes(data)
    assert len({read(path).fingerprint for path in folder.iterdir()}) == 2 * count, "copies are decoded once"
    return folder


def main(count="80"):
    raws = {
        "a 12-megapixel DNG with a preview": (dng_with_a_preview(), ".dng"),
        "a Nikon D1's NEF": ((DATA / "camera-files" / "raw" / "RAW_NIKON_D1.NEF").read_bytes(), ".nef"),
    }
    with tempfile.TemporaryDirectory() as folder:
        scratch, rows = Path(folder).resolve(), []
        old = Version(checkout_of(FIRST_RELEASE, scratch / "code"), scratch / "before")
        for name, (raw, suffix) in raws.items():
            pairs = make_pairs(scratch / suffix[1:], int(count), raw, suffix)
            versions = old, Version(CHECKOUT, scratch / "now")
            rows.append(row(name, lambda version, pairs=pairs: version.tag(pairs), versions, 3))
    table([f"{count} JPEGs, each with", FIRST_RELEASE, "this checkout", "ratio of times"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
