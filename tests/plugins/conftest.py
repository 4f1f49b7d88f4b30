import importlib
import os
import sys
import textwrap

import pytest

from tests.library.conftest import cat, library, open_library, warm_pool

__all__ = ["cat", "library", "open_library", "warm_pool"]


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Installs a module's source as a plugin, and returns its folder of metadata, as pip would leave it."""
    site, names = tmp_path_factory.mktemp("site"), []
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    def installed(name, source):
        names.append(name)
        (site / f"{name}.py").write_text(textwrap.dedent(source), encoding="utf-8")
        (metadata := site / f"{name}-1.0.dist-info").mkdir()
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[fuzzytagger]\n{name} = {name}\n")
        importlib.invalidate_caches()
        return metadata

    yield installed
    for name in names:
        sys.modules.pop(name, None)
