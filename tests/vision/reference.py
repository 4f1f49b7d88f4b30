"""SigLIP 2 in plain numpy and fp32, from the original weights. It shares no code with the product."""

import numpy as np
from PIL import Image
from safetensors import safe_open


class Reference:
    def __init__(self, folder):
        self.file = safe_open(folder / "model.safetensors", "numpy")
        self.get = self.file.get_tensor

    def linear(self, x, name):
        return x @ self.get(f"{name}.weight").T + self.get(f"{name}.bias")

    def norm(self, x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
        return x * self.get(f"{name}.weight") + self.get(f"{name}.bias")

    def mlp(self, x, name):
        x = self.linear(x, f"{name}.fc1")
        x = x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))
        return self.linear(x, f"{name}.fc2")

    def attention(self, q, k, v, name):
        q, k, v = (part.reshape(len(part), 12, 64).swapaxes(0, 1) for part in (q, k, v))
        logits = q @ k.swapaxes(1, 2) / 8
        weights = np.exp(logits - logits.max(-1, keepdims=True))
        mixed = (weights / weights.sum(-1, keepdims=True)) @ v
        return self.linear(mixed.swapaxes(0, 1).reshape(-1, 768), f"{name}.out_proj")

    def encoder(self, x, tower):
        x = x + self.get(f"{tower}.embeddings.position_embedding.weight")
        for layer in (f"{tower}.encoder.layers.{number}" for number in range(12)):
            h = self.norm(x, f"{layer}.layer_norm1")
            parts = [self.linear(h, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
            x = x + self.attention(*parts, f"{layer}.self_attn")
            x = x + self.mlp(self.norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp")
        return x

    def tokens(self, image):
        pixels = np.asarray(image.resize((224, 224), Image.Resampling.BILINEAR), np.float32) / 127.5 - 1
        patches = pixels.reshape(14, 16, 14, 16, 3).transpose(0, 2, 4, 1, 3).reshape(196, -1)
        embedding = "vision_model.embeddings.patch_embedding"
        x = patches @ self.get(f"{embedding}.weight").reshape(768, -1).T + self.get(f"{embedding}.bias")
        return self.norm(self.encoder(x, "vision_model"), "vision_model.post_layernorm")

    def pool(self, tokens):
        head = "vision_model.head"
        weights, biases = (np.split(self.get(f"{head}.attention.in_proj_{k}"), 3) for k in ("weight", "bias"))
        inputs = (self.get(f"{head}.probe")[0], tokens, tokens)
        parts = [x @ w.T + b for x, w, b in zip(inputs, weights, biases, strict=True)]
        x = self.attention(*parts, f"{head}.attention")
        return (x + self.mlp(self.norm(x, f"{head}.layernorm"), f"{head}.mlp"))[0]

    def text(self, ids):
        table = self.file.get_slice("text_model.embeddings.token_embedding.weight")
        x = self.encoder(np.vstack([table[i : i + 1] for i in ids]), "text_model")
        return self.linear(self.norm(x[-1], "text_model.final_layer_norm"), "text_model.head")
