"""The encoder layer that both towers are made of, from its most careful form to its fastest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.vision.siglip.dense import Linear, blockwise, per_tensor, per_token
from fuzzytagger.vision.siglip.graph import Graph
from fuzzytagger.vision.siglip.weights import HEADS, WIDTH

Tensors = Callable[[str], NDArray[np.float32]]
EPSILON = 1e-6


def _cosines(size: int) -> NDArray[np.float32]:
    """DCT-IV: orthogonal and symmetric, and it spreads any one channel over all of them."""
    steps = np.arange(size) + 0.5
    return np.asarray(np.sqrt(2 / size) * np.cos(np.pi / size * np.outer(steps, steps)), np.float32)


# As a Kronecker product, the rotation takes a fourteenth of the work of a full matrix.
FACTORS = _cosines(24), _cosines(32)
ROTATION = (np.eye(WIDTH, dtype=np.float32) - 1 / WIDTH) @ np.kron(*FACTORS)  # after centring


def rotate(g: Graph, x: str) -> str:
    """x @ ROTATION, for one photo's tokens."""
    blocks = g("Reshape", g("Sub", x, g("ReduceMean", x, np.array([-1]))), np.array([-1, 24, 32]))
    return g("Reshape", g("MatMul", FACTORS[0], g("MatMul", blocks, FACTORS[1])), np.array([1, -1, WIDTH]))


@dataclass(frozen=True)
class Attended:
    tokens: str  # (batch, tokens, width)
    keys: str
    values: str
    attention: str  # (batch, heads, tokens, tokens)


@dataclass(frozen=True)
class Layer:
    """The careful form: on tokens as the original has them."""

    tensors: Tensors
    name: str

    def attend(self, g: Graph, x: str, log_sizes: str | None = None) -> Attended:
        """With `log_sizes`, a merged token draws the attention of all those that it stands for."""
        projected = self.read(g, x, "layer_norm1", *(f"self_attn.{part}_proj" for part in "qkv"))
        split, swap = np.array([0, 0, HEADS, -1]), [0, 2, 1, 3]
        queries, keys, values = (g("Transpose", g("Reshape", p, split), perm=swap) for p in projected)
        logits = g("com.microsoft.FusedMatMul", queries, keys, transB=1, alpha=(WIDTH // HEADS) ** -0.5)
        attention = g("Softmax", g("Add", logits, log_sizes) if log_sizes else logits)
        mixed = g("Reshape", g("Transpose", g("MatMul", attention, values), perm=swap), np.array([0, 0, -1]))
        x = g("Add", x, self.write(g, mixed, "self_attn.out_proj"))
        return Attended(x, projected[1], projected[2], attention)

    def mlp(self, g: Graph, x: str, norm: str = "layer_norm2") -> str:
        hidden = g("com.microsoft.FastGelu", *self.read(g, x, norm, "mlp.fc1"))
        return g("Add", x, self.write(g, hidden, "mlp.fc2"))

    def linear(self, part: str) -> Linear:
        return Linear(*(self.tensors(f"{self.name}.{part}.{kind}") for kind in ("weight", "bias")))

    def normalise(self, g: Graph, x: str, norm: str) -> str:
        affine = self.linear(norm)
        return g("LayerNormalization", x, affine.weights, affine.bias, epsilon=EPSILON)

    def read(self, g: Graph, x: str, norm: str, *parts: str) -> list[str]:
        normal = self.normalise(g, x, norm)
        return [blockwise(g, normal, self.linear(part)) for part in parts]

    def write(self, g: Graph, x: str, part: str) -> str:
        return blockwise(g, x, self.linear(part))


class FastLayer(Layer):
    """Three times as fast, with one scale for all channels. Outlying channels cost it some precision."""

    def read(self, g: Graph, x: str, norm: str, *parts: str) -> list[str]:
        return per_tensor(g, self.normalise(g, x, norm), *map(self.linear, parts))

    def write(self, g: Graph, x: str, part: str) -> str:
        layer = self.written(part)
        return per_token(g, x, layer) if part == "mlp.fc2" else per_tensor(g, x, layer)[0]

    def written(self, part: str) -> Linear:
        return self.linear(part)


class RotatedLayer(FastLayer):
    """The same function on rotated tokens, in which no channel stands out (as in QuaRot).

    A rotation keeps lengths, so it passes through the normalisation and is folded into the weights.
    """

    def read(self, g: Graph, x: str, norm: str, *parts: str) -> list[str]:
        affine = self.linear(norm)
        layers = [
            Linear((layer.weights * affine.weights) @ ROTATION, layer.bias + layer.weights @ affine.bias)
            for layer in map(self.linear, parts)
        ]
        normal = g("SimplifiedLayerNormalization", x, np.ones(WIDTH, np.float32), epsilon=EPSILON)
        return per_tensor(g, normal, *layers)

    def written(self, part: str) -> Linear:
        layer = self.linear(part)
        return Linear(ROTATION.T @ layer.weights, layer.bias @ ROTATION)
