"""Linear layers in eight bits. Each function adds `x @ weights.T + bias` to a graph."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuzzytagger.vision.siglip.graph import Graph

BLOCK = 128
TINY = 1e-12


@dataclass(frozen=True)
class Linear:
    weights: NDArray[np.float32]  # (outputs, inputs)
    bias: NDArray[np.float32]


def blockwise(g: Graph, x: str, layer: Linear) -> str:
    """Weights and inputs have a scale for each 128 values. Outliers do no harm, at half the speed."""
    outputs, inputs = layer.weights.shape
    blocks = layer.weights.reshape(outputs, -1, BLOCK)
    scales = np.abs(blocks).max(-1) / 127 + TINY
    levels = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
    shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK}
    return g("com.microsoft.MatMulNBits", x, levels, scales, "", "", layer.bias, **shape, accuracy_level=4)


def per_tensor(g: Graph, x: str, *layers: Linear) -> list[str]:
    """All of the input has one scale, and several layers may share it. For inputs without outliers."""
    levels, scale, zero = g.several(3, "DynamicQuantizeLinear", x)
    results = []
    for layer in layers:
        weights, scales = quantised(layer.weights)
        operands = (levels, weights, scale, scales, zero, "", layer.bias)
        results.append(g("com.microsoft.MatMulIntegerToFloat", *operands))
    return results


def per_token(g: Graph, x: str, layer: Linear) -> str:
    """For the outputs of GELU, where a few tokens are hundreds of times as large as the rest."""
    lowest = np.array(0.17, np.float32)  # of GELU, below zero
    peaks = g("Add", g("ReduceMax", x, np.array([-1])), 2 * lowest)
    levelled = g("Mul", x, g("Reciprocal", peaks))
    product = g("com.microsoft.DynamicQuantizeMatMul", levelled, *quantised(layer.weights))
    return g("Add", g("Mul", product, peaks), layer.bias)


def quantised(weights: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Levels (inputs, outputs), and a scale for each output.

    Without VNNI, x86 adds the products of two neighbouring inputs in 16 bits, and saturates. Inputs reach
    255, so two neighbouring levels may add up to 128 at most, after rounding.
    """
    pairs = weights[:, ::2] + weights[:, 1::2]
    scales = np.maximum(np.abs(weights).max(1), np.abs(pairs).max(1)) / 127 + TINY
    return np.rint(weights / scales[:, None]).astype(np.int8).T, scales
