"""`tagger retrain` on a large library, and what the trained model adds to tagging a photo.

python -m benchmarks.retraining [PHOTOS]

A tenth of the 100,000 photos carry the owner's keywords, 300 words in all. The photos don't exist: their
vectors are mixed from their subjects' text vectors and noise. Making them takes a minute more.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from PIL import Image
from skimage import data

from benchmarks.generated import SKETCH
from benchmarks.support import TAGGER, table
from fuzzytagger import Library
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.word import Source, Status, Word
from fuzzytagger.model.vocabulary.vectors import text_vectors
from fuzzytagger.vision.decode import decode
from fuzzytagger.vision.regions import Regions, unit
from fuzzytagger.vision.siglip.detail import pack

WORDS, PRIVATE = 300, 50
LAYOUT = (np.arange(196, dtype=np.uint8) // 33 + 1).reshape(14, 14)
# Each spot is a copy of one region, in any photo.
DETAIL = pack(np.eye(7, 768)[1:].repeat(14, axis=0), np.eye(7, 768))


def labels(owner, rejected):
    given = (Word((word,), Status.OWNER, Source.FILE) for word in owner)
    return PhotoWords((*given, *(Word((name,), Status.REJECTED, Source.COMMAND, name) for name in rejected)))


def fill(library, count):
    predictor, vocabulary, random = library.predictor(), library.vocabulary, np.random.default_rng(0)
    names = random.choice(vocabulary.names, WORDS, replace=False).tolist()
    texts = text_vectors([vocabulary.blob(name).text for name in names], predictor.model.features)
    common, noise = unit(random.normal(size=768)), unit(random.normal(size=(20_000, 768)))
    looks = 0.5 * unit(random.normal(size=(WORDS, 768))) + 0.3 * unit(texts - texts.mean(axis=0))
    words = [
        f"Private {number}" if number % (WORDS // PRIVATE) == 3 else name for number, name in enumerate(names)
    ]
    odds = 1 / np.arange(10, WORDS + 10)
    for start in range(0, count, 1000):
        numbers = range(start, min(start + 1000, count))
        subjects = random.choice(WORDS, (len(numbers), 3), p=odds / odds.sum())
        parts = looks[subjects].repeat(2, axis=1)
        vectors = np.concatenate([parts.mean(axis=1, keepdims=True) * 1.6, parts], axis=1) + 0.7 * common
        vectors += 0.45 * noise[random.integers(len(noise), size=vectors.shape[:2])]
        levels = (unit(vectors) * 700).clip(-127, 127).astype(np.int8)
        photos = [Regions(each, LAYOUT, SKETCH, DETAIL) for each in levels]
        entries = [
            Entry(
                f"/photos/{number // 500:04}/IMG_{number:07}.jpg",
                fingerprint=random.bytes(16).hex(),
                taken=f"{2000 + number * 25 // count}-{number % 12 + 1:02}-{number % 28 + 1:02}T12:00:00",
                keywords=labels(
                    owner=[words[subject] for subject in set(shown)] if number % 10 == 0 else (),
                    rejected=[names[shown[0]]] if number % 500 == 1 else (),
                ),
            )
            for number, shown in zip(numbers, subjects.tolist(), strict=True)
        ]
        with library.index.writing():
            for entry in predictor.predict(entries, predictor.degrees(photos)):
                library.index.put(entry)
        predictor.vectors.add((entry.key, photo) for entry, photo in zip(entries, photos, strict=True))


def retrain(home):
    """Wall seconds, processor seconds and peak bytes of the command, with its last line."""
    environment, start = os.environ | {"FUZZYTAGGER_HOME": str(home)}, time.perf_counter()
    process = psutil.Popen(
        [TAGGER, "retrain"], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    peak = busy = 0
    while process.status() != psutil.STATUS_ZOMBIE:
        try:
            peak, busy = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            process.wait(0.02)
            break
        except psutil.TimeoutExpired:
            continue
    return time.perf_counter() - start, busy, peak, process.communicate()[1].decode().strip()


def cpu_milliseconds(job, repeat):
    job()
    start = time.process_time()
    for _ in range(repeat):
        job()
    return (time.process_time() - start) / repeat * 1000


def overhead(home):
    """Runs in a process with one thread for linear algebra, as `tagger tag` has."""
    library, path = Library(home), Path(home) / "photo.jpg"
    Image.fromarray(data.astronaut()).save(path)
    untrained, trained = library.models.untrained(), library.predictor().model
    features = trained.features
    features.prepare()
    looking = cpu_milliseconds(lambda: features.describe(decode(path, features.size)), 10)
    regions, rows = features.describe(decode(path, features.size)), []
    for size in (1, 8):
        batch = Regions.stack([regions] * size)
        before, after = (
            looking + cpu_milliseconds(lambda m=model, b=batch: m.degrees(b), 30) / size
            for model in (untrained, trained)
        )
        rows.append([size, f"{before:.1f} ms", f"{after:.1f} ms", f"{after / before - 1:+.1%}"])
    table(["photos a batch", "processor time a photo, day one", "trained", "added"], rows)


def main(count=100_000):
    with TemporaryDirectory() as home:
        Path(home, "config.toml").write_text('write = "none"\n')
        with Library(home) as library:
            fill(library, count)
        seconds, busy, peak, said = retrain(home)
        row = [f"{count:,}", f"{seconds:.0f} s", f"{busy:.0f} s", f"{peak / 1e9:.2f} GB", said]
        table(["photos", "retrain and rescore", "processor time", "peak memory", "it said"], [row])
        code = f"from benchmarks.retraining import overhead; overhead({home!r})"
        subprocess.run(
            [sys.executable, "-c", code], env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, check=True
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
