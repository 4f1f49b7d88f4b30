"""Feeds arbitrary bytes to the parsers. The tests use `exercise`; atheris runs it with coverage as its guide:

pip install atheris && python -m tests.metadata.fuzz jpeg -max_total_time=600
"""

import os
import sys
import tempfile
from pathlib import Path

if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["fuzzytagger"]):
        import fuzzytagger.metadata.write  # noqa: F401

from fuzzytagger.errors import PhotoError
from fuzzytagger.keywords.contents import FILE, LONG_SIDECAR, Record
from fuzzytagger.keywords.edit import Edit
from fuzzytagger.metadata import xmp
from fuzzytagger.metadata.facts import read_facts
from fuzzytagger.metadata.photo import describe
from fuzzytagger.metadata.place import Place
from fuzzytagger.metadata.source import Damaged, PastLimit, Source, Unspliceable
from fuzzytagger.metadata.takeout import Takeout
from fuzzytagger.metadata.undo import leftovers
from tests.metadata import files, videos

TAG = Edit(
    (("dög",),), ("Rex",), frozenset({"holiday"}), (("Kept",),), Record("a", ("dög",), ("cat",), ("Rex",))
)
UNDO = Edit((), (), frozenset({"dög"}), (), None)


def exercise(data, name=FILE):
    """Read, tag and undo in memory. Refusals are in order; a draft that fails its own check is not."""
    try:
        place = Place(name, Path("photo"), Source.of(data))
        fingerprint = place.container.fingerprint()
        describe([place], {FILE: os.stat(__file__)}, fingerprint, read_facts([place], Takeout()), Takeout())
    except (Damaged, PastLimit, PhotoError):
        return None
    tagged = None
    for edit in TAG, UNDO:
        try:
            rewrite = place.rewrite(edit, leftovers([place], edit).get(name) if edit is UNDO else None)
        except (Unspliceable, PastLimit):
            break
        if not rewrite or not rewrite.pieces:
            break
        data = b"".join(place.container.source.stream(rewrite.pieces))
        new = Place(name, place.path, Source.of(data))
        place.check(rewrite, new)
        assert new.container.fingerprint() == fingerprint
        place, tagged = new, tagged or data
    return tagged


def _named(*suffixes):
    return [data for name, data in files.SAMPLES.items() if name.endswith(suffixes)]


def _videos(*suffixes):
    return [data for name, data in videos.VIDEOS.items() if name.endswith(suffixes)]


_PACKETS = [
    xmp.BLANK,
    files.packet(attributes="dc:subject='Holiday'"),
    files.packet(files.bag("dc:subject", "a &amp; b", "Holiday"), files.bag("digiKam:TagsList", "a/b")),
    files.packet(files.bag("lr:hierarchicalSubject", "Auto tags|cat")).decode().encode("utf-16"),
    b'<?xml version="1.0" encoding="ISO-8859-1"?>' + files.directory(("GainMap", 1)),
]

# Each parser: its seeds, and how bytes reach it.
TARGETS = {
    "jpeg": (_named(".jpg", ".mpo"), exercise),
    "png": (_named(".png"), exercise),
    "webp": (_named(".webp"), exercise),
    "tiff": (_named(".tif", ".dng"), exercise),
    "heif": (_named(".avif"), exercise),
    "raw": (_named(".cr3", ".raf", ".mrw", ".crw"), exercise),
    "jpeg xl": (_named(".jxl"), exercise),
    "gif": (_named(".gif"), exercise),
    "bmp": (_named(".bmp"), exercise),
    "psd": (_named(".psd"), exercise),
    "quicktime": (_videos(".mov", ".mp4", ".3gp"), exercise),
    "avi": (_videos(".avi"), exercise),
    "matroska": (_videos(".mkv", ".webm"), exercise),
    "transport stream": (_videos(".mts"), exercise),
    "xmp": (_PACKETS, lambda data: exercise(data, LONG_SIDECAR)),
    "exif": (
        [files.exif()[6:], files.exif("Holiday; a;")[6:]],
        lambda data: exercise(_around(0xE1, b"Exif\0\0" + data)),
    ),
    "iptc": (
        [files.resources(files.iptc(b"Holiday", b"Z\xfcrich")), files.resources(files.iptc(b"a", utf8=True))],
        lambda data: exercise(_around(0xED, b"Photoshop 3.0\0" + data)),
    ),
}


def _around(marker, body):
    bare = files.SAMPLES["bare.jpg"]
    return bare[:2] + files.segment(marker, body) + bare[2:]


if __name__ == "__main__":
    seeds, target = TARGETS[sys.argv[1]]
    corpus = Path(tempfile.mkdtemp(prefix="corpus-"))
    for index, seed in enumerate(seeds):
        (corpus / str(index)).write_bytes(seed)
    atheris.Setup(
        [sys.argv[0], str(corpus), "-max_len=8192", *sys.argv[2:]], lambda data: target(data) and None
    )
    atheris.Fuzz()
