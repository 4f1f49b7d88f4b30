"""`tagger tag` on full-size JPEGs, writing included, beside the fp32 baseline.

python -m benchmarks.tagging [PHOTOS]
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks import baseline
from benchmarks.fullsize import distinct_jpegs
from benchmarks.support import TAGGER, seconds, table, tagger
from fuzzytagger.metadata.photo import read
from fuzzytagger.vision.decode import decode
from fuzzytagger.vision.siglip.features import Siglip
from fuzzytagger.vision.siglip.graph import Graph
from fuzzytagger.vision.siglip.runtime import session
from fuzzytagger.vision.siglip.weights import GRID, LAYERS, MERGES, WIDTH


def watched(command, home):
    """Wall seconds, the peak resident megabytes of all its processes, and the first one's CPU seconds."""
    start, peak, own = time.perf_counter(), 0, 0
    environment = {**os.environ, "FUZZYTAGGER_HOME": str(home)}
    with psutil.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                own = sum(process.cpu_times()[:2])
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
                process.wait(0.1)
    assert process.returncode == 0, command
    return time.perf_counter() - start, peak / 1e6, own


def cpu_ms(job, items):
    start = time.thread_time()
    results = [job(item) for item in items]
    return (time.thread_time() - start) / len(items) * 1e3, results


def int8_peak(folder):
    """Operations a second of one core at a bare int8 product that stays in its cache."""
    g = Graph({"x": 2})
    levels = g.several(3, "DynamicQuantizeLinear", "x")[0]
    products = [g("MatMulInteger", levels, np.ones((768, 512), np.int8)) for _ in range(4)]
    (folder / "peak.onnx").write_bytes(g.model(*(g("Cast", g("Shape", p), to=1) for p in products)))
    graph, x = session(folder / "peak.onnx"), np.ones((384, 768), np.float32)
    best = min(cpu_ms(lambda _: graph.run(None, {"x": x}), range(10))[0] for _ in range(10))
    return 4 * 2 * 384 * 768 * 512 / best * 1e3


def int8_operations():
    tokens, total = GRID * GRID, 0
    for layer in range(LAYERS):
        total += 2 * tokens * 4 * WIDTH**2
        tokens = MERGES.get(layer, tokens)
        total += 2 * tokens * 8 * WIDTH**2
    return total


def main(count=300):
    features = Siglip()
    features.prepare()
    baseline.build()
    with tempfile.TemporaryDirectory() as scratch:
        scratch = Path(scratch)
        paths = distinct_jpegs(scratch / "photos", count + 5)
        singles = [path.rename(scratch / path.name) for path in paths[count:]]
        paths = paths[:count]
        if hasattr(os, "sync"):
            os.sync()

        theirs = watched([sys.executable, "-m", "benchmarks.baseline", scratch / "photos"], scratch / "home")
        ours = watched([TAGGER, "tag", scratch / "photos"], scratch / "home")
        tagged = [read(path) for path in paths]
        assert len({photo.fingerprint for photo in tagged}) == count, "some photos passed for copies"
        assert all(photo.records for photo in tagged), "some photos were not written"
        cold = seconds(lambda: tagger(scratch / "home", "tag", singles.pop()), len(singles))

        decoding, images = cpu_ms(lambda path: decode(path, features.size), paths[:20])
        features.describe(images[0])
        model, _ = cpu_ms(features.describe, images)
        peak = int8_peak(scratch)

    print(f"{count} full-size JPEGs on {baseline.cores()} cores, start-up included\n")
    runs = {"baseline: fp32, writes nothing": theirs, "`tagger tag`": ours}
    table(
        ["", "photos a second", "ratio", "peak memory"],
        [
            [name, f"{count / t:.1f}", f"{theirs[0] / t:.2f}×", f"{mb:.0f} MB"]
            for name, (t, mb, _) in runs.items()
        ],
    )
    shares = {"decoding": decoding, "the model and its regions": model}
    shares["reading, choosing, writing and the index"] = ours[2] / count * 1e3
    total = ours[0] * baseline.cores() / count * 1e3
    shares["workers' start, and waiting"] = total - sum(shares.values())
    table(
        ["a core's time", "ms a photo", "share"],
        [[k, f"{v:.1f}", f"{v / total:.0%}"] for k, v in shares.items()],
    )
    rate = int8_operations() / model * 1e3
    print(
        f"The model does {rate / 1e9:.0f} int8 GOP/s: {rate / peak:.0%} of a bare product's {peak / 1e9:.0f}."
    )
    print(f"One photo from a cold start: {cold:.2f} s.\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
