"""Trained models on disk.

Each model and version of its features has a folder, so a state is never used on other features than its own.
In it, each state is an .npz file named after its content, and `history.json` lists them, the one in use last,
with the words that each was taught. Replacing that list is the one step that changes models, so a reader
sees the old model or the new one.
"""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from fuzzytagger import storage
from fuzzytagger.errors import TaggerError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from fuzzytagger.model.interface import KeywordModel

    State = dict[str, NDArray[Any]]

FORMAT = 2  # the first had no taught words
KEPT = 4  # the model in use and three to go back to
UNTRAINED, DAMAGED = "", "damaged"


class DamagedModel(TaggerError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path}: the trained model is damaged or missing; `tagger retrain` makes a new one")


class TaughtWords(NamedTuple):
    """The names of the words outside the vocabulary that the owner has asked a model to give, or to stop."""

    learning: frozenset[str] = frozenset()
    stopped: frozenset[str] = frozenset()

    def renamed(self, names: Mapping[str, str]) -> TaughtWords:
        learning, stopped = (frozenset(names.get(name, name) for name in words) for words in self)
        return TaughtWords(learning, stopped - learning)


NO_WORDS = TaughtWords()


class ModelStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def version(self, model: KeywordModel) -> str:
        """Names the state in use, without loading it. Empty if the model is untrained."""
        try:
            return self._history(model)[-1]
        except DamagedModel:
            return DAMAGED  # only loading it is an error, so that commands that need no model still work

    def versions(self, model: KeywordModel) -> list[str]:
        """Those of all the trained states that are kept."""
        return list(filter(None, [*self._list(model, "versions"), *self._list(model, "undone")]))

    def state(self, model: KeywordModel) -> State:
        """The state in use, as it is stored."""
        return self._state(model, self._history(model)[-1])

    def load(self, model: KeywordModel, upgraded: Callable[[State], State | None] = lambda _: None) -> None:
        """Bring the model to the state in use. One that `upgraded` replaces is saved under its old name."""
        state = self._state(model, version := self._history(model)[-1])
        if state and (newer := upgraded(state)) is not None:
            _save(self._folder(model) / f"{version}.npz", state := newer)
        model.restore(state)

    def taught(self, model: KeywordModel) -> TaughtWords | None:
        """Those of the state in use. None for a state of release 0.1.0, which kept no such list."""
        version = self.version(model)
        return self._taught(model).get(version, TaughtWords() if version in (UNTRAINED, DAMAGED) else None)

    def note_taught(self, model: KeywordModel, taught: TaughtWords) -> None:
        """Give the state in use the list that it lacks."""
        with self._locked(model):
            self._write(model, self._history(model), self._list(model, "undone"), taught)

    def save(self, model: KeywordModel, taught: TaughtWords = NO_WORDS) -> None:
        """Put the model's state in use. Saving the state in use again adds no step to go back over."""
        state = model.state()
        version = _digest(state, taught) if state else UNTRAINED
        with self._locked(model) as folder:
            history = self._list(model, "versions") or [UNTRAINED]
            if state:
                _save(folder / f"{version}.npz", state)
            if version == history[-1]:
                self._write(model, history, self._list(model, "undone"), taught)
            else:
                self._write(model, [*history, version][-KEPT:], [], taught)

    def rollback(self, model: KeywordModel) -> None:
        """Put the state before the last `save` back in use."""
        with self._locked(model):
            *history, undone = self._history(model)
            if not history:
                raise TaggerError("There is no earlier model to go back to.")
            self._state(model, history[-1])  # a damaged one must not replace a sound one
            self._write(model, history, [*self._list(model, "undone"), undone])

    def redo(self, model: KeywordModel) -> None:
        """Take back the last `rollback`."""
        with self._locked(model):
            if not (undone := self._list(model, "undone")):
                raise TaggerError("The later model is no longer kept; `tagger retrain` makes a new one.")
            self._state(model, undone[-1])
            self._write(model, [*self._history(model), undone[-1]], undone[:-1])

    def note_examples(self, model: KeywordModel, examples: Iterable[int]) -> None:
        """Keep numbers that stand for what the last training saw. A rollback leaves them."""
        with self._locked(model) as folder:
            storage.save_document(folder / "examples.json", FORMAT, {"examples": sorted(examples)})

    def noted_examples(self, model: KeywordModel) -> set[int]:
        try:
            return set(_read_list(self._folder(model) / "examples.json", "examples"))
        except DamagedModel:
            return set()

    def _folder(self, model: KeywordModel) -> Path:
        return self.folder / model.name / model.features.version

    def _history(self, model: KeywordModel) -> list[str]:
        return _read_list(self._folder(model) / "history.json", "versions") or [UNTRAINED]

    def _state(self, model: KeywordModel, version: str) -> State:
        return _read(self._folder(model) / f"{version}.npz") if version else {}

    def _list(self, model: KeywordModel, field: str) -> list[Any]:
        """One of the history's lists. It is empty if the file is damaged, or of the first format."""
        try:
            return _read_list(self._folder(model) / "history.json", field)
        except DamagedModel:
            return []

    def _taught(self, model: KeywordModel) -> dict[str, TaughtWords]:
        return {
            version: TaughtWords(*map(frozenset, words)) for version, *words in self._list(model, "taught")
        }

    @contextmanager
    def _locked(self, model: KeywordModel) -> Iterator[Path]:
        from filelock import FileLock

        folder = self._folder(model)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            yield folder

    def _write(
        self, model: KeywordModel, history: list[str], undone: list[str], taught: TaughtWords | None = None
    ) -> None:
        """`taught` are the words of the state in use, if they are new."""
        folder, kept = self._folder(model), {*history, *undone}
        known = self._taught(model) | ({history[-1]: taught} if taught else {})
        lists = [[version, *map(sorted, words)] for version, words in known.items() if version in kept]
        document = {"versions": history, "undone": undone, "taught": lists}
        storage.save_document(folder / "history.json", FORMAT, document)
        for path in folder.glob("*.npz"):
            if path.stem not in kept:
                path.unlink()


def _read_list(path: Path, field: str) -> list[Any]:
    """The list that a document holds, which is empty if the document was never saved."""
    try:
        document = storage.read_document(path, FORMAT, **{field: list})
    except storage.DamagedDocument:
        raise DamagedModel(path) from None
    return document[field] if document else []


def _digest(state: State, taught: TaughtWords) -> str:
    import xxhash

    digest = xxhash.xxh3_64(repr([*map(sorted, taught)]).encode())
    for name, array in sorted(state.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def _save(path: Path, state: State) -> None:
    import numpy as np

    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **state)
    storage.save(path, archive.getvalue())


def _read(path: Path) -> State:
    import numpy as np

    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            return dict(archive)
    except (FileNotFoundError, ValueError, EOFError, zipfile.BadZipFile):
        raise DamagedModel(path) from None
