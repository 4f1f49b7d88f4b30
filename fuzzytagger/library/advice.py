"""What the last training has to tell the owner: the words that it offers, and whether it waits."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from fuzzytagger import storage

FORMAT = 1


@dataclass(frozen=True)
class Loss:
    word: str
    lost: int  # photos
    of: int  # that have it as a prediction


@dataclass(frozen=True)
class Advice:
    to_learn: list[str] = field(default_factory=list)  # the owner's labels that could be learned
    to_block: list[str] = field(default_factory=list)  # words that the owner removes from nearly every photo
    waiting: list[Loss] = field(default_factory=list)  # why an unattended retraining was not put in use

    @classmethod
    def read(cls, folder: Path) -> "Advice":
        with suppress(storage.DamagedDocument, TypeError):  # the next training writes it again
            if found := storage.read_document(
                _path(folder), FORMAT, to_learn=list, to_block=list, waiting=list
            ):
                return cls(found["to_learn"], found["to_block"], [Loss(**loss) for loss in found["waiting"]])
        return cls()

    def save(self, folder: Path) -> None:
        storage.save_document(_path(folder), FORMAT, asdict(self))


def _path(folder: Path) -> Path:
    return folder / "advice.json"
