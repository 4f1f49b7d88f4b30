"""What a careful peer would do with the same model: Pillow's `draft()`, then fp32 in ONNX Runtime.

`python -m benchmarks.baseline FOLDER` describes its JPEGs, one a core at a time, and writes nothing.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from fuzzytagger.places import cache_folder
from fuzzytagger.vision.siglip.runtime import onnxruntime
from fuzzytagger.vision.siglip.weights import GRID, HEADS, LAYERS, PATCH, SIDE, TENSORS, WIDTH

MODEL = cache_folder() / "benchmarks" / "siglip2-fp32.onnx"


def build():
    """The whole image tower, unquantised and unmerged. It gives the tokens too."""
    if MODEL.exists():
        return
    from safetensors import safe_open

    from fuzzytagger.storage import save
    from fuzzytagger.vision.siglip.graph import Graph
    from fuzzytagger.vision.siglip.install import download

    file, g = safe_open(download(print) / TENSORS, "numpy"), Graph({"patches": 3})

    def tensor(name):
        return file.get_tensor(f"vision_model.{name}")

    def pair(name):
        return tensor(f"{name}.weight"), tensor(f"{name}.bias")

    def linear(x, weights, bias):
        return g("Add", g("MatMul", x, weights.T), bias)

    def norm(x, name):
        return g("LayerNormalization", x, *pair(name), epsilon=1e-6)

    def attend(inputs, projections, name):
        parts = [linear(x, *projection) for x, projection in zip(inputs, projections, strict=True)]
        return linear(
            g("com.microsoft.MultiHeadAttention", *parts, num_heads=HEADS), *pair(f"{name}.out_proj")
        )

    def mlp(x, name, norm_name):
        hidden = g("com.microsoft.FastGelu", linear(norm(x, f"{name}.{norm_name}"), *pair(f"{name}.mlp.fc1")))
        return g("Add", x, linear(hidden, *pair(f"{name}.mlp.fc2")))

    weights, bias = pair("embeddings.patch_embedding")
    bias = bias + tensor("embeddings.position_embedding.weight")
    x = linear("patches", weights.transpose(0, 2, 3, 1).reshape(WIDTH, -1), bias)
    for name in (f"encoder.layers.{number}" for number in range(LAYERS)):
        projections = [pair(f"{name}.self_attn.{part}_proj") for part in "qkv"]
        x = g("Add", x, attend([norm(x, f"{name}.layer_norm1")] * 3, projections, f"{name}.self_attn"))
        x = mlp(x, name, "layer_norm2")
    x = norm(x, "post_layernorm")
    projections = zip(
        *(np.split(tensor(f"head.attention.in_proj_{k}"), 3) for k in ("weight", "bias")), strict=True
    )
    pooled = mlp(attend([tensor("head.probe"), x, x], projections, "head.attention"), "head", "layernorm")
    MODEL.parent.mkdir(parents=True, exist_ok=True)
    save(MODEL, g.model(x, pooled))


class Baseline:
    def __init__(self):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(MODEL, options, providers=["CPUExecutionProvider"])

    def describe(self, path):
        with Image.open(path) as image:
            image.draft("RGB", (SIDE, SIDE))
            return self.encode(image.convert("RGB"))

    def encode(self, image):
        """The tokens (196, 768) and the photo's vector."""
        pixels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32)
        patches = pixels.reshape(GRID, PATCH, GRID, -1).swapaxes(1, 2).reshape(1, GRID * GRID, -1)
        tokens, vector = self.session.run(None, {"patches": patches / 127.5 - 1})
        return tokens[0], vector.ravel()


def cores():
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


if __name__ == "__main__":
    build()
    baseline = Baseline()
    with ThreadPoolExecutor(cores()) as threads:  # both libraries release the interpreter's lock
        for _ in threads.map(baseline.describe, sorted(Path(sys.argv[1]).glob("*.jpg"))):
            pass
