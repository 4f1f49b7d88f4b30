"""SigLIP 2's safetensors to int8 ONNX graphs, without PyTorch."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from safetensors import safe_open

from fuzzytagger.storage import save
from fuzzytagger.vision.siglip.detach import detach_weights
from fuzzytagger.vision.siglip.graph import Graph
from fuzzytagger.vision.siglip.transformer import ROTATION, FastLayer, Layer, RotatedLayer, Tensors, rotate
from fuzzytagger.vision.siglip.weights import HEADS, LAYERS, MERGES, TENSORS, TOKENIZER, WIDTH


def convert(source: Path, folder: Path) -> None:
    save(folder / TOKENIZER, (source / TOKENIZER).read_bytes())
    with safe_open(source / TENSORS, "numpy") as file:
        for number, stage in enumerate(image_stages(file.get_tensor)):
            save(folder / f"image{number}.onnx", stage)
        save(folder / "head.onnx", pooling_head(file.get_tensor))
        save(folder / "text.onnx", text_tower(file.get_tensor))
        detach_weights(folder / "text.onnx")
        table = file.get_slice("text_model.embeddings.token_embedding.weight")
        rows = table.get_shape()[0]
        with (folder / "tokens.npy").open("wb") as halved:  # piece by piece: it is half of the whole model
            header = {"descr": "<f2", "fortran_order": False, "shape": (rows, WIDTH)}
            np.lib.format.write_array_header_1_0(halved, header)
            for start in range(0, rows, 8000):
                halved.write(table[start : min(start + 8000, rows)].astype("<f2").tobytes())
            halved.flush()
            os.fsync(halved.fileno())


def image_stages(tensors: Tensors) -> Iterator[bytes]:
    """The image encoder, cut where tokens are merged.

    A stage takes tokens (1, n, 768) and their sizes (n). It gives tokens and, unless it is the last, their
    keys, their values and the attention that each received. The first one's tokens are pixels, 0 to 255.
    """
    model = Layer(tensors, "vision_model")
    embedding = model.linear("embeddings.patch_embedding")
    weights = embedding.weights.transpose(2, 3, 1, 0).reshape(-1, WIDTH)
    positions = tensors("vision_model.embeddings.position_embedding.weight")
    g, log_sizes = Graph({"tokens": 3, "sizes": 1}), None
    x = g("Add", g("MatMul", "tokens", weights / 127.5), embedding.bias + positions - weights.sum(0))

    # In the first layer a few channels hold most of the picture, and rotating them would drown the rest.
    first = FastLayer(tensors, "vision_model.encoder.layers.0")
    x = rotate(g, first.mlp(g, first.attend(g, x).tokens))
    for number in range(1, LAYERS):
        layer = RotatedLayer(tensors, f"vision_model.encoder.layers.{number}")
        attended = layer.attend(g, x, log_sizes)
        x = attended.tokens
        if number in MERGES:
            received = g("ReduceMean", g("MatMul", "sizes", attended.attention), np.array([0, 1]), keepdims=0)
            yield g.model(x, attended.keys, attended.values, received)
            g, x = Graph({"tokens": 3, "sizes": 1}), "tokens"
            log_sizes = g("Log", "sizes")
        x = layer.mlp(g, x)
    yield g.model(model.normalise(g, g("MatMul", x, ROTATION.T), "post_layernorm"))


def pooling_head(tensors: Tensors) -> bytes:
    """Tokens (n, 768), and each region's weight on each (regions, n), to vectors (regions, 768).

    The head's one query is a constant, so it is folded into the keys' weights. Values are made after pooling.
    """
    head = Layer(tensors, "vision_model.head")
    queries, keys, values = tensors(f"{head.name}.attention.in_proj_weight").reshape(3, HEADS, -1, WIDTH)
    query_bias, _, value_bias = tensors(f"{head.name}.attention.in_proj_bias").reshape(3, HEADS, -1)
    query = (queries @ tensors(f"{head.name}.probe").ravel() + query_bias) * (WIDTH // HEADS) ** -0.5
    g = Graph({"tokens": 2, "weights": 2})
    logits = g("Gemm", np.einsum("hd,hdw->hw", query, keys), "tokens", transB=1)
    log_weights = g("Log", g("Add", "weights", np.array(1e-30, np.float32)))
    attention = g("Softmax", g("Add", g("Unsqueeze", logits, np.array([1])), log_weights))
    x = g("Transpose", g("MatMul", g("MatMul", attention, "tokens"), values.swapaxes(1, 2)), perm=[1, 0, 2])
    x = g("Add", g("Reshape", x, np.array([-1, WIDTH])), value_bias.ravel())
    return g.model(head.mlp(g, head.write(g, x, "attention.out_proj"), "layernorm"))


def text_tower(tensors: Tensors) -> bytes:
    """Rows of the token table (texts, 64, 768) to vectors (texts, 768)."""
    g = Graph({"tokens": 3})
    x = g("Add", "tokens", tensors("text_model.embeddings.position_embedding.weight"))
    for number in range(LAYERS):
        layer = Layer(tensors, f"text_model.encoder.layers.{number}")
        x = layer.mlp(g, layer.attend(g, x).tokens)
    last = g("Gather", x, np.array(-1), axis=1)
    return g.model(*Layer(tensors, "text_model").read(g, last, "final_layer_norm", "head"))
