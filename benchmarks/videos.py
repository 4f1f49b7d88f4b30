"""Tagging a long 1080p film beside ten full-size photos, and the memory that a 4 GB film takes.

It needs 4 GB in the temporary folder. The films are six scenes, each encoded once and then repeated.
"""

import itertools
import statistics
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import av
import psutil
from PIL import Image, ImageOps

from benchmarks.fullsize import ORIGINALS, distinct_jpegs
from benchmarks.support import TAGGER, table
from benchmarks.tagging import watched
from fuzzytagger import Library
from fuzzytagger.vision.film.sampling import MAX_FRAMES
from tests.vision.films import QUICK, lengthened

WIDTH, HEIGHT, RATE = 1920, 1080, 30
SCENE_FRAMES = 15  # from one keyframe to the next
CODECS = {"H.264": ("libx264", 16_000_000), "HEVC": ("libx265", 8_000_000)}  # with a phone's bits a second
# A group of pictures can be repeated only if it is closed, which those of x264 are anyway.
OPTIONS = QUICK | {"libx265": {"preset": "ultrafast", "x265-params": "log-level=none:scenecut=0:open-gop=0"}}
PHOTOS, ROUNDS = 10, 3


def short_film(path, codec, bit_rate):
    """It pans across a photo for each frame that we look at, so that none is passed over as a repeat."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, RATE, OPTIONS[codec])
        encoder = stream.cctx
        encoder.width, encoder.height, encoder.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        encoder.bit_rate, encoder.gop_size = bit_rate, SCENE_FRAMES
        numbers = itertools.count()
        for original in sorted(ORIGINALS.glob("*.jpg"))[:MAX_FRAMES]:
            photo = ImageOps.fit(Image.open(original).convert("RGB"), (WIDTH + 3 * SCENE_FRAMES, HEIGHT))
            for left in range(0, 3 * SCENE_FRAMES, 3):
                frame = av.VideoFrame.from_image(photo.crop((left, 0, left + WIDTH, HEIGHT)))
                frame.pts, frame.time_base = next(numbers), Fraction(1, RATE)
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def processor_seconds():
    processes = [psutil.Process(), *psutil.Process().children()]
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def cost(library, folder):
    """Wall and processor seconds to tag what the library has not seen, with its worker running."""
    wall, processor = time.perf_counter(), processor_seconds()
    assert not library.tag(folder).errors
    return time.perf_counter() - wall, processor_seconds() - processor


def time_row(library, folder, name, short):
    """Photos and film take turns, so that a busy computer slows both alike."""
    (films := folder / name).mkdir()
    film = lengthened(short, films / "film.mp4", 600 * RATE // (MAX_FRAMES * SCENE_FRAMES))
    rounds = []
    for number in range(ROUNDS + 1):
        distinct_jpegs(photos := folder / f"{name} {number}", PHOTOS)
        rounds.append((*cost(library, films), *cost(library, photos)))
        assert len(library.predictor().stored([library.entry(film).key])[1][0].frames) == MAX_FRAMES
        library.forget([films, photos])
        for sidecar in films.glob("*.xmp"):
            sidecar.unlink()
    medians = [statistics.median(each) for each in zip(*rounds[1:], strict=True)]  # the first loads libraries
    size = film.stat().st_size
    film.unlink()
    ratios = (f"{PHOTOS * ours / theirs:.1f}" for ours, theirs in zip(medians[:2], medians[2:], strict=True))
    return [name, f"{size / 1e9:.1f}", *(f"{each:.2f}" for each in medians), *ratios]


def memory_row(folder, short, times):
    (films := folder / f"{times} times").mkdir()
    film = lengthened(short, films / "film.mp4", times)
    size, (_, peak, _) = film.stat().st_size, watched([TAGGER, "tag", films], folder / f"home {times}")
    film.unlink()
    return [f"{size / 1e6:,.0f}", f"{peak:.0f}"]


def main():
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shorts = {name: short_film(folder / f"{name}.mp4", *codec) for name, codec in CODECS.items()}
        (home := folder / "home").mkdir()
        (home / "config.toml").write_text("workers = 1\n")
        with Library(home) as library:
            rows = [time_row(library, folder, name, short) for name, short in shorts.items()]
        header = ["ten minutes of 1080p", "GB", "film, s", "its CPU, s", "10 photos, s", "their CPU, s"]
        table([*header, "in photos", "in photos' CPU"], rows)
        short = shorts["H.264"]
        rows = [memory_row(folder, short, times) for times in (2, 4 * 10**9 // short.stat().st_size + 1)]
        table(["film, MB", "peak memory of `tagger tag`, MB"], rows)


if __name__ == "__main__":
    main()
