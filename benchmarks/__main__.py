"""Run every benchmark, or those named, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

ALL = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if 'if __name__ == "__main__":' in path.read_text(encoding="utf-8")
)

failed = []
for name in sys.argv[1:] or ALL:
    print(f"## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
