"""The text tower."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from fuzzytagger.vision.regions import unit
from fuzzytagger.vision.siglip.detach import detach_weights
from fuzzytagger.vision.siglip.runtime import session
from fuzzytagger.vision.siglip.weights import TEXT_LENGTH, TOKENIZER, WIDTH

BATCH = 8


class TextTower:
    def __init__(self, folder: Path) -> None:
        self._table = np.load(folder / "tokens.npy", mmap_mode="r")  # only the rows in use are ever read
        detach_weights(folder / "text.onnx")  # release 0.1.0 left them in the graph
        with ThreadPoolExecutor(1) as thread:  # each takes a good part of a whole search to load
            tokenizer = thread.submit(SentencePieceProcessor, model_proto=(folder / TOKENIZER).read_bytes())
            self._encoder = session(folder / "text.onnx", threads=0)
        self._tokenizer = tokenizer.result()

    def tokens(self, text: str) -> list[int]:
        """As the model was trained: lower case, one end token, padded to the full length."""
        pieces = self._tokenizer.encode(text.lower().encode(errors="replace"))[: TEXT_LENGTH - 1]
        padding = [self._tokenizer.pad_id()] * (TEXT_LENGTH - 1 - len(pieces))
        return [*pieces, self._tokenizer.eos_id(), *padding]

    def knows(self, word: str) -> bool:
        return len(self._tokenizer.encode(f" {word.lower()}".encode(errors="replace"))) == 1

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.empty((len(texts), WIDTH), np.float32)
        for start in range(0, len(texts), BATCH):
            rows = self._table[np.array([self.tokens(text) for text in texts[start : start + BATCH]])]
            vectors[start : start + BATCH] = self._encoder.run(None, {"tokens": rows.astype(np.float32)})[0]
        return unit(vectors)
