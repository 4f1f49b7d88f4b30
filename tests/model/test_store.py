import json
from types import SimpleNamespace

import numpy as np
import pytest

from fuzzytagger import TaggerError, storage
from fuzzytagger.model.store import KEPT, ModelStore


class Model:
    name = "numbers"

    def __init__(self, number=None, features="1"):
        self.number, self.features = number, SimpleNamespace(version=features)

    def state(self):
        return {} if self.number is None else {"number": np.array(self.number)}

    def restore(self, state):
        self.number = state["number"].item() if state else None


@pytest.fixture
def store(tmp_path):
    return ModelStore(tmp_path)


def loaded(store, features="1"):
    store.load(model := Model(-1, features))
    return model.number


def test_rollbacks_go_back_to_the_untrained_model_and_no_further(store):
    for number in 1, 2, 2:  # saving the same state again is no step
        store.save(Model(number))
    for number in 1, None:
        store.rollback(Model())
        assert loaded(store) == number
    assert store.version(Model()) == ""
    with pytest.raises(TaggerError, match="no earlier model"):
        store.rollback(Model())


def test_only_a_few_states_are_kept(store, tmp_path):
    for number in range(10):
        store.save(Model(number))
    assert len(list(tmp_path.rglob("*.npz"))) == KEPT


def test_a_state_is_never_used_on_other_features(store):
    store.save(Model(1))
    assert (loaded(store), loaded(store, "2")) == (1, None)


@pytest.mark.parametrize("failing", [".npz", ".json"])
def test_a_save_that_fails_leaves_the_old_model(store, monkeypatch, failing):
    def full_disk(path, data, save=storage.save):
        if path.suffix == failing:
            raise OSError("no space left")
        save(path, data)

    store.save(Model(1))
    monkeypatch.setattr(storage, "save", full_disk)
    with pytest.raises(OSError, match="no space"):
        store.save(Model(2))
    assert loaded(store) == 1


def test_nothing_is_pickled(store):
    with pytest.raises(ValueError, match="pickle"):
        store.save(Model({"not": "an array"}))


@pytest.mark.parametrize("pattern", ["*.npz", "history.json"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_model_is_named_and_replaced_by_the_next(store, tmp_path, pattern, kept):
    store.save(Model(1))
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(TaggerError, match=f"{path.name}.*tagger retrain"):
        loaded(store)
    store.save(Model(1))
    assert loaded(store) == 1


def test_a_newer_format_is_refused(store, tmp_path):
    store.save(Model(1))
    (path,) = tmp_path.rglob("history.json")
    path.write_text(json.dumps({"format": 99}))
    with pytest.raises(TaggerError, match="newer fuzzytagger"):
        store.save(Model(2))
