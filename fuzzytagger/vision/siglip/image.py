"""The image tower."""

import numpy as np
from PIL import Image

from fuzzytagger.vision.regions import Regions, unit
from fuzzytagger.vision.siglip.runtime import session
from fuzzytagger.vision.siglip.weights import GRID, PATCH, SIDE, WIDTH
from fuzzytagger.vision.ward import grow


class ImageTower:
    def __init__(self, folder):
        self._encoder = session(folder / "image.onnx")
        self._head = session(folder / "head.onnx")

    def describe(self, image):
        pixels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
        if np.ptp(pixels.reshape(SIDE, -1), axis=0).max() <= 6 and np.ptp(pixels[0], axis=0).max() <= 6:
            return Regions(np.zeros((7, WIDTH), np.int8), np.zeros((GRID, GRID), np.uint8))
        patches = pixels.reshape(GRID, PATCH, GRID, -1).swapaxes(1, 2).reshape(1, GRID**2, -1)
        tokens = self._encoder.run(None, {"patches": patches.astype(np.float32) / 127.5 - 1})[0][0]
        labels = grow(unit(tokens), GRID, 6) + 1
        masks = np.where(labels == np.arange(7)[:, None], 0, -1e4).astype(np.float32)
        masks[0] = 0
        vectors = self._head.run(None, {"tokens": tokens, "masks": masks[None]})[0]
        vectors = np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True))).astype(np.int8)
        return Regions(vectors, labels.reshape(GRID, GRID).astype(np.uint8))
