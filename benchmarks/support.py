"""What the benchmarks share: the outside data, the command, a stopwatch and the table that they print."""

import compileall
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

DATA = Path(os.environ.get("FUZZYTAGGER_DATA", Path(__file__).parent.parent.parent / "shared" / "data"))
TAGGER = str(Path(sys.executable).with_name("tagger"))

# As an installer does. Otherwise a checkout that may write no bytecode is compiled again by every command.
compileall.compile_dir(Path(__file__).parent.parent / "fuzzytagger", quiet=1)


def tagger(home, *arguments):
    """Run the command on the library in `home`, and return what it printed."""
    environment = {**os.environ, "FUZZYTAGGER_HOME": str(home)}
    result = subprocess.run([TAGGER, *map(str, arguments)], env=environment, capture_output=True, text=True)
    if result.returncode > 1:
        raise RuntimeError(result.stderr)
    return result.stdout


def seconds(job, repeat=1):
    """The median wall time of a job."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return sorted(times)[repeat // 2]


def table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def described(paths, features=None):
    """The regions of photos, as one stack. They are cached, so only the first run takes minutes."""
    from fuzzytagger.library.feature_cache import FeatureCache
    from fuzzytagger.vision.pool import Pool
    from fuzzytagger.vision.regions import Regions
    from fuzzytagger.vision.siglip.features import Siglip

    features, paths = features or Siglip(), [DATA / path for path in paths]
    with closing(Pool(features, 0)) as pool:
        regions = dict(FeatureCache(features).describe(paths, pool))
    return Regions.stack([regions[path] for path in paths])
