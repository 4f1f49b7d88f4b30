"""SigLIP 2's safetensors to int8 ONNX."""

import io
from pathlib import Path

import numpy as np
from safetensors import safe_open

from fuzzytagger.storage import save
from fuzzytagger.vision.siglip.graph import Graph
from fuzzytagger.vision.siglip.weights import HEADS, LAYERS, TENSORS, TOKENIZER, WIDTH


def blockwise(g, x, w, b):
    n, k = w.shape
    blocks = w.reshape(n, -1, 128)
    scale = np.maximum(np.abs(blocks).max(-1), 1e-12) / 127
    q = (np.rint(blocks / scale[..., None]) + 128).astype(np.uint8)
    return g(
        "com.microsoft.MatMulNBits",
        x,
        q,
        scale,
        "",
        "",
        b,
        K=k,
        N=n,
        bits=8,
        block_size=128,
        accuracy_level=4,
    )


def dynamic(g, x, w, b):
    scale = np.maximum(np.abs(w).max(1), 1e-12) / 63
    q = np.rint(w / scale[:, None]).astype(np.int8).T
    if w.shape[1] == WIDTH:
        return g("com.microsoft.DynamicQuantizeMatMul", x, q, scale, "", b)
    peak = g("Add", g("ReduceMax", x, np.array([-1])), np.array(0.2, np.float32))
    return g("Add", g("Mul", g("com.microsoft.DynamicQuantizeMatMul", g("Div", x, peak), q, scale), peak), b)


def convert(source: Path, folder: Path) -> None:
    t = safe_open(source / TENSORS, "numpy").get_tensor

    def pair(name):
        return t(f"{name}.weight"), t(f"{name}.bias")

    def norm(g, x, name):
        return g("LayerNormalization", x, *pair(name), epsilon=1e-6)

    def mlp(g, x, name, dense):
        x = g("com.microsoft.FastGelu", dense(g, x, *pair(f"{name}.fc1")))
        return dense(g, x, *pair(f"{name}.fc2"))

    def encoder(g, x, tower, dense):
        for i in range(LAYERS):
            p = f"{tower}.encoder.layers.{i}"
            h = norm(g, x, f"{p}.layer_norm1")
            qkv = [dense(g, h, *pair(f"{p}.self_attn.{c}_proj")) for c in "qkv"]
            h = g("com.microsoft.MultiHeadAttention", *qkv, num_heads=HEADS)
            x = g("Add", x, dense(g, h, *pair(f"{p}.self_attn.out_proj")))
            x = g("Add", x, mlp(g, norm(g, x, f"{p}.layer_norm2"), f"{p}.mlp", dense))
        return x

    g = Graph({"patches": 3})
    w, b = pair("vision_model.embeddings.patch_embedding")
    x = g("MatMul", "patches", w.transpose(2, 3, 1, 0).reshape(-1, WIDTH))
    x = g("Add", x, b + t("vision_model.embeddings.position_embedding.weight"))
    x = norm(g, encoder(g, x, "vision_model", dynamic), "vision_model.post_layernorm")
    save(folder / "image.onnx", g.model(x))

    g = Graph({"tokens": 2, "masks": 3})
    p = "vision_model.head"
    wq, wk, wv = t(f"{p}.attention.in_proj_weight").reshape(3, HEADS, -1, WIDTH)
    bq, _, bv = t(f"{p}.attention.in_proj_bias").reshape(3, HEADS, -1)
    probe = np.einsum("hd,hdw->hw", (wq @ t(f"{p}.probe").ravel() + bq) / 8, wk)
    logits = g("Unsqueeze", g("Gemm", probe, "tokens", transB=1), np.array([1]))
    x = g("MatMul", g("Softmax", g("Add", logits, "masks")), "tokens")
    x = g("Transpose", g("MatMul", x, wv.transpose(0, 2, 1)), perm=[1, 0, 2])
    x = g("Add", g("Reshape", x, np.array([-1, WIDTH])), bv.ravel())
    x = blockwise(g, x, *pair(f"{p}.attention.out_proj"))
    x = g("Add", x, mlp(g, norm(g, x, f"{p}.layernorm"), f"{p}.mlp", blockwise))
    save(folder / "head.onnx", g.model(x))

    g = Graph({"tokens": 3})
    x = g("Add", "tokens", t("text_model.embeddings.position_embedding.weight"))
    x = g("Gather", encoder(g, x, "text_model", blockwise), np.array(-1), axis=1)
    x = blockwise(g, norm(g, x, "text_model.final_layer_norm"), *pair("text_model.head"))
    save(folder / "text.onnx", g.model(x))

    table = io.BytesIO()
    np.save(table, t("text_model.embeddings.token_embedding.weight").astype(np.float16))
    save(folder / "tokens.npy", table.getvalue())
    save(folder / TOKENIZER, (source / TOKENIZER).read_bytes())
