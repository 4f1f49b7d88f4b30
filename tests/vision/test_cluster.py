import socket
import subprocess
from contextlib import closing

import numpy as np
import psutil
import pytest

from fuzzytagger.errors import PhotoError, TaggerError
from fuzzytagger.vision import cluster
from fuzzytagger.vision.cluster import Cluster
from fuzzytagger.vision.pool import Pool
from fuzzytagger.vision.siglip.features import Siglip
from tests.support import TAGGER, eventually, keywords_in, photo, tagger
from tests.vision.films import film
from tests.vision.loopback import dask_cluster
from tests.vision.probe import CRASH, SLOW, Probe, grey, level_of, process_of

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as (address, _):
        yield address


class Newer(Probe):
    """Its version does not travel with it, like that of a class which is installed twice."""

    def __init__(self):
        self.version = "probe-2"

    def __reduce__(self):
        return Probe, ()


def test_a_cluster_gives_the_regions_of_a_local_run(address, tmp_path):
    paths = [photo(tmp_path / f"{subject}.jpg", subject) for subject in ("cat", "rocket")]
    with closing(Cluster(Siglip(), address)) as remote, closing(Pool(Siglip(), 1)) as pool:
        assert remote.capacity == 6
        for path, future in [(path, remote.submit(path)) for path in paths]:
            local = pool.submit(path).result()
            assert np.array_equal(future.result().vectors, local.vectors)
            assert np.array_equal(future.result().layout, local.layout)
            assert future.result().sketch == local.sketch != b""


def test_the_command_writes_the_keywords_of_a_local_run(address, tmp_path):
    paths = [photo(tmp_path / f"{subject}.jpg", subject) for subject in ("cat", "rocket", "coffee")]
    local = tagger("tag", tmp_path, "--dry-run").stdout.splitlines()
    assert tagger("tag", tmp_path, "--cluster", address).returncode == 0
    expected = {path: set(words.split(", ")) for path, words in (line.split(": ") for line in local)}
    assert {str(path): set(keywords_in(path)) for path in paths} == expected


def test_a_bad_photo_is_named_and_the_cluster_carries_on(address, tmp_path):
    (tmp_path / "text.jpg").write_text("no photo")
    with closing(Cluster(Probe(), address)) as remote:
        for path in (tmp_path / "text.jpg", tmp_path / "gone.jpg", grey(tmp_path, CRASH)):
            with pytest.raises(PhotoError) as raised:
                remote.submit(path).result()
            assert raised.value.path == path
        assert level_of(remote.submit(grey(tmp_path, 100))) == 100


def test_a_film_is_not_sent_to_the_cluster(address, tmp_path, monkeypatch):
    path = film(tmp_path / "film.mp4", ["cat", "coffee", "rocket"], each=5)
    monkeypatch.setattr(Cluster, "_run", lambda self, data: pytest.fail("it was sent"))
    with closing(Cluster(Probe(), address)) as remote:
        assert len(remote.submit(path).result().frames) == 3


def test_workers_with_other_features_are_refused(address, tmp_path):
    with closing(Cluster(Newer(), address)) as remote, pytest.raises(TaggerError, match="same version"):
        remote.submit(grey(tmp_path, 100)).result()


def test_a_killed_worker_loses_no_photo_and_the_last_one_is_missed(tmp_path, monkeypatch):
    path = grey(tmp_path, SLOW)
    with dask_cluster(tmp_path) as (address, workers), closing(Cluster(Probe(), address)) as remote:
        futures = [remote.submit(path) for _ in range(12)]
        psutil.Process(process_of(futures[0])).parent().kill()
        assert [level_of(future) for future in futures] == [SLOW] * 12

        monkeypatch.setattr(cluster, "DESERTED_SECONDS", 0.5)
        for worker in workers:
            worker.kill()
        with pytest.raises(TaggerError, match="has no workers"):
            remote.submit(path).result(90)


def test_an_unreachable_scheduler_is_one_clear_line(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(TaggerError, match=f"^Can't reach a Dask scheduler at {address}: [^\n]+$"):
            Cluster(Probe(), address)


def test_a_lost_scheduler_ends_the_command_with_one_line(tmp_path):
    path = photo(tmp_path / "cat.jpg")
    with dask_cluster(tmp_path, workers=0) as (address, _):
        command = subprocess.Popen(
            [TAGGER, "tag", path, "--cluster", address], stderr=subprocess.PIPE, text=True
        )
        with distributed.Client(address, set_as_default=False) as client:
            eventually(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    (line,) = command.communicate()[1].splitlines()
    assert line.startswith(f"The cluster at {address} failed")
    assert command.returncode == 2
