import json
import multiprocessing
import random
import threading
import time

import numpy as np
import pytest
from tinydb import TinyDB

from fuzzytagger import TaggerError
from fuzzytagger.index import documents, pages
from fuzzytagger.index.entry import Entry
from fuzzytagger.index.vectors import Vectors
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.regions import Regions
from tests.support import open_index, words

PROCESSES = multiprocessing.get_context("fork")


def filled(folder, count=300):
    index = open_index(folder)
    with index.writing():
        for number in range(count):
            index.put(
                Entry(f"/p/{number}.jpg", fingerprint=f"{number:032x}", keywords=words(rejected=["dog"]))
            )
    return index


def without_cache(index):
    index.cache.delete()
    return open_index(index.folder)


def count_up(folder, times):
    index = open_index(folder)
    for _ in range(times):
        with index.writing():
            entry = index.get("/p/0.jpg")
            index.put(entry._replace(orientation=entry.orientation + 1))


def test_pages_are_plain_tinydb_files_of_256(tmp_path):
    filled(tmp_path, 600)
    with TinyDB(tmp_path / "pages" / "000001.json", access_mode="r") as page:
        assert len(page.table("photos")) == 256
        assert page.table("photos").get(doc_id=300)["path"] == "/p/299.jpg"


def test_the_cache_is_disposable(tmp_path):
    index = filled(tmp_path)
    with index.writing():
        odd = index.put(Entry("/p/\udcff\n.jpg", keywords=words(owner=[["東京"]]), fingerprint="f"))
        index.drop(5)
    index.cache.close()
    (tmp_path / "cache.sqlite").write_bytes(b"not a database" * 100)
    reopened = open_index(tmp_path)
    assert len(reopened.find.findable()) == 300
    assert reopened.get(odd.path) == odd


def test_a_failed_write_leaves_nothing(tmp_path):
    index = filled(tmp_path)

    def fail():
        with index.writing():
            index.drop(1)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert len(index.find.findable()) == len(without_cache(index).find.findable()) == 300


def test_an_interrupted_update_leaves_the_page_as_it_was(tmp_path, monkeypatch):
    page = tmp_path / "page.json"
    pages.save(page, [Entry("/p/a.jpg", 1, keywords=words(rejected=["dog"]))])

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(pages, "Document", interrupt)
    with pytest.raises(KeyboardInterrupt):
        pages.update(page, {1: {"path": "/p/a.jpg"}})
    assert pages.read(page, Vocabulary.load) == [Entry("/p/a.jpg", id=1, keywords=words(rejected=["dog"]))]


def test_two_writers_lose_no_update(tmp_path):
    filled(tmp_path).cache.close()
    writers = [PROCESSES.Process(target=count_up, args=(tmp_path, 40)) for _ in range(2)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert without_cache(open_index(tmp_path)).get("/p/0.jpg").orientation == 81


def test_a_second_writer_waits_until_the_first_has_saved(tmp_path):
    index, second = filled(tmp_path), threading.Thread(target=count_up, args=(tmp_path, 1))
    with index.writing():
        entry = index.get("/p/0.jpg")
        second.start()
        second.join(0.5)  # its chance to slip in
        index.put(entry._replace(orientation=entry.orientation + 1))
    second.join()
    assert index.get("/p/0.jpg").orientation == 3


def test_cache_and_pages_agree_after_kills(tmp_path):
    index, chance = filled(tmp_path), random.Random(1)
    for _ in range(25):
        index.cache.close()
        writer = PROCESSES.Process(target=count_up, args=(tmp_path, 10**6))
        writer.start()
        time.sleep(0.02 + chance.random() / 20)
        writer.kill()
        writer.join()
        with index.writing():
            page = json.loads((tmp_path / "pages" / "000000.json").read_text())
            assert index.get("/p/0.jpg") == documents.to_entry(1, page["photos"]["1"])
    assert len(without_cache(index).find.findable()) == 300


@pytest.mark.parametrize("damage", [b"", b"{}", b"\0" * 99, None])
def test_a_damaged_page_is_reported_set_aside_and_restored_from_the_cache(tmp_path, caplog, damage):
    filled(tmp_path)
    page = tmp_path / "pages" / "000000.json"
    page.unlink() if damage is None else page.write_bytes(damage)
    assert len(without_cache(open_index(tmp_path)).find.findable()) == 300
    assert "000000.json is" in caplog.text
    assert [kept.read_bytes() for kept in tmp_path.glob("damaged/*")] == [damage] * (damage is not None)


def test_a_page_that_is_damaged_under_a_running_writer_is_not_taken_for_empty(tmp_path):
    index = filled(tmp_path)
    (tmp_path / "pages" / "000000.json").write_text("")
    with index.writing():
        index.put(index.get("/p/0.jpg")._replace(keywords=words(rejected=["cat"])))
    reopened = without_cache(index)
    assert len(reopened.find.findable()) == 300
    assert reopened.get("/p/0.jpg").keywords == words(rejected=["cat"])


def test_the_whole_documents_of_a_cut_page_are_salvaged(tmp_path):
    index, page = filled(tmp_path, 200), tmp_path / "pages" / "000000.json"
    page.write_bytes(page.read_bytes()[: page.stat().st_size // 2])
    reopened = without_cache(index)
    assert 90 < len(reopened.find.findable()) < 110
    assert reopened.get("/p/50.jpg").keywords == words(rejected=["dog"])


def test_data_of_a_newer_format_is_refused_and_left_alone(tmp_path):
    index, page = filled(tmp_path), tmp_path / "pages" / "000000.json"
    Vectors.open(index, "v").sql.execute("PRAGMA user_version = 99")
    with pytest.raises(TaggerError, match="newer fuzzytagger"):
        Vectors.open(index, "v")
    newer = page.read_text().replace('"version":2', '"version":99')
    page.write_text(newer)
    with pytest.raises(TaggerError, match="newer fuzzytagger"):
        open_index(tmp_path)
    assert page.read_text() == newer


def test_vectors_come_back_as_they_were_and_versions_never_mix(tmp_path):
    index, chance = open_index(tmp_path), np.random.default_rng(0)
    regions = Regions(
        chance.integers(-127, 128, (500, 7, 768), np.int8),
        chance.integers(0, 7, (500, 14, 14), np.uint8),
        detail=chance.integers(0, 256, (500, 84 * 52), np.uint8),
    )
    keys = [chance.bytes(16).hex() + "1" for _ in range(len(regions))]
    vectors = Vectors.open(index, "one")
    vectors.add((key, regions[row]) for row, key in enumerate(keys))
    vectors.add([("coarse", Regions(regions.vectors[0], regions.layout[0]))])
    found = vectors.read(keys[::-1])
    assert np.array_equal(found.vectors, regions.vectors[::-1])
    assert np.array_equal(found.layouts, regions.layout[::-1])
    assert np.array_equal(found.details, regions.detail[::-1])
    assert vectors.read(["coarse", keys[0]]).details.any(axis=1).tolist() == [False, True]
    assert keys[0] not in Vectors.open(index, "two")
    vectors.close()
    assert vectors.path.stat().st_size <= 11_000 * len(keys)
