"""The text vectors of blobs. Those of the shipped words come with the package; others are embedded once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from fuzzytagger import storage
from fuzzytagger.places import cache_folder
from fuzzytagger.vision.regions import unit
from fuzzytagger.vision.siglip.weights import VERSION as SHIPPED_VERSION

if TYPE_CHECKING:
    from fuzzytagger.vision.interface import TextEmbedding

SHIPPED = Path(__file__).with_name("vectors.npz")
FORMAT = 1
PROMPTS = ("a photo of {}.", "{}")

Table = dict[str, NDArray[np.float16]]


def text_vectors(texts: Sequence[str], features: TextEmbedding) -> NDArray[np.float32]:
    """(texts, dimensions), of unit length. The text model is loaded only for a text that was never seen."""
    table = dict(_shipped()) if features.version == SHIPPED_VERSION else {}  # others have another space
    if missing := [text for text in texts if key(text) not in table]:
        table |= _cached(missing, features)
    return unit(np.stack([table[key(text)] for text in texts]).astype(np.float32))


def key(text: str) -> str:
    return blake2b(repr((PROMPTS, text)).encode(), digest_size=8).hexdigest()


def embed(texts: Sequence[str], features: TextEmbedding) -> Table:
    """Each text's vector is the mean over the prompts."""
    return {
        key(text): unit(features.embed([prompt.format(text) for prompt in PROMPTS]).sum(0)).astype(np.float16)
        for text in texts
    }


def read(path: Path) -> Table:
    with np.load(BytesIO(path.read_bytes())) as arrays:
        storage.check_format(path, int(arrays["format"]), FORMAT)
        return dict(zip(arrays["keys"].tolist(), arrays["vectors"], strict=True))


def write(path: Path, table: Mapping[str, NDArray[np.float16]]) -> None:
    data = BytesIO()
    np.savez(data, format=FORMAT, keys=list(table), vectors=np.stack(list(table.values())))
    storage.save(path, data.getvalue())


@cache
def _shipped() -> Table:
    return read(SHIPPED)


def _cached(texts: Sequence[str], features: TextEmbedding) -> Table:
    from filelock import FileLock  # slow to import, and a search seldom needs it

    path = cache_folder() / "text-vectors" / f"{features.version}-{FORMAT}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        table: Table = {}
        with suppress(FileNotFoundError, BadZipFile, EOFError, ValueError):  # a damaged cache is made again
            table = read(path)
        if missing := [text for text in texts if key(text) not in table]:
            table |= embed(missing, features)
            write(path, table)
    return table
