import http.server
import logging
import shutil
import subprocess
import sys
import threading

import pytest

from fuzzytagger.errors import TaggerError
from fuzzytagger.vision.siglip import weights
from fuzzytagger.vision.siglip.features import Siglip
from fuzzytagger.vision.siglip.install import download
from fuzzytagger.vision.siglip.runtime import session
from tests.support import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="moves the cache by XDG_CACHE_HOME")


@pytest.fixture(scope="module")
def original():
    return download(print)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    yield tmp_path / "fuzzytagger"
    shutil.rmtree(tmp_path)  # pytest would keep 600 MB from each run


def test_a_stopped_conversion_is_made_once_by_two_that_start_together(original, cache):
    program = (
        "import logging, pathlib; logging.basicConfig(level='INFO')\n"
        "from fuzzytagger.vision.siglip.features import Siglip\n"
        f"Siglip(pathlib.Path({str(original)!r})).prepare()"
    )

    def start():
        return subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE, text=True)

    with start() as stopped:
        eventually(lambda: list(cache.glob("*.draft/*")))
        stopped.kill()
    assert not (cache / weights.VERSION).exists()

    both = [start(), start()]
    assert sum(process.communicate()[1].count("Converting") for process in both) == 1
    assert [process.returncode for process in both] == [0, 0]
    assert not list(cache.glob("*.draft"))
    cat, kitten, train = Siglip().embed(["cat", "kitten", "train"])
    assert cat @ kitten > cat @ train


def test_a_folder_without_the_weights_or_with_others_is_refused(cache, tmp_path):
    with pytest.raises(TaggerError, match=r"model\.safetensors is missing.*huggingface\.co"):
        Siglip(tmp_path).prepare()
    (tmp_path / "model.safetensors").write_text("a page that says 404")
    with pytest.raises(TaggerError, match="damaged, or is another model"):
        Siglip(tmp_path).prepare()


def test_a_failed_download_says_how_to_give_a_folder(cache, monkeypatch, caplog):
    requests = []

    class Forbidden(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers))
            self.send_error(403)

        do_GET = do_HEAD

    caplog.set_level(logging.INFO)
    with http.server.HTTPServer(("127.0.0.1", 0), Forbidden) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_TOKEN", "the-owners-own")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with pytest.raises(TaggerError, match=r"^[^\n]*download failed[^\n]*`weights` in the settings\.$"):
            Siglip().prepare()
        hub.shutdown()
    assert "1.5 GB" in caplog.text
    assert {path for path, _ in requests} == {
        f"/{weights.REPOSITORY}/resolve/{weights.REVISION}/model.safetensors"
    }
    assert not any("Authorization" in headers for _, headers in requests)


def test_a_damaged_model_says_how_to_mend_it(tmp_path):
    (tmp_path / "head.onnx").write_text("rot")
    with pytest.raises(TaggerError, match=f"Delete {tmp_path}"):
        session(tmp_path / "head.onnx")
