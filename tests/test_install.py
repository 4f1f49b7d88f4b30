"""The product as it is installed: from a wheel, outside the checkout."""

import os
import site
import subprocess
import sys
import venv

from tests.support import ROOT, keywords_in, photo


def test_a_wheel_does_the_main_job(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    venv.create(tmp_path / "venv")
    python, tagger = (tmp_path / "venv" / "bin" / name for name in ("python", "tagger"))
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    (wheel,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "installer", "--prefix", tmp_path / "venv", "--no-compile-bytecode", wheel)
    # This borrows the dependencies, but not their .pth files, and so not the checkout.
    (packages / "borrowed.pth").write_text(os.linesep.join(site.getsitepackages()))
    assert run(python, "-c", "import fuzzytagger; print(fuzzytagger.__file__)").startswith(str(packages))

    cat = photo(tmp_path / "photos" / "cat.jpg")
    run(python, tagger, "tag", cat.parent)
    assert "cat" in keywords_in(cat)
    assert run(python, tagger, "search", "cat") == f"{cat}\n"
    assert (packages / "fuzzytagger" / "plugins" / "darktable" / "init.lua").exists()
    assert (packages / "fuzzytagger" / "py.typed").exists()
