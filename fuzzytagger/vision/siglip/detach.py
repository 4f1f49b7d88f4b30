"""Moving a graph's weights into a file of their own, from which it loads in less than half the time."""

from contextlib import suppress
from pathlib import Path

from fuzzytagger.storage import save

LARGEST_BARE_GRAPH = 1 << 22  # in bytes; with its weights, the text tower is twenty times that
SMALLEST_WEIGHTS = 1024  # in bytes; ONNX Runtime wants shapes and indices in the graph itself


def detach_weights(graph: Path) -> None:
    """The graph computes the same before and after, so it does no harm if this fails or is stopped."""
    with suppress(OSError):
        if graph.stat().st_size > LARGEST_BARE_GRAPH:
            from filelock import FileLock

            with FileLock(graph.with_suffix(".lock")):
                if graph.stat().st_size > LARGEST_BARE_GRAPH:  # another process may just have done it
                    _detach(graph, graph.with_suffix(".weights"))


def _detach(graph: Path, weights: Path) -> None:
    import onnx

    try:
        model = onnx.load_from_string(graph.read_bytes())
    except Exception:  # it is damaged, and loading it will tell the owner what to do
        return
    parts, offset = [], 0
    for tensor in model.graph.initializer:
        if len(data := tensor.raw_data) >= SMALLEST_WEIGHTS:
            onnx.external_data_helper.set_external_data(tensor, weights.name, offset, len(data))
            tensor.ClearField("raw_data")
            parts.append(data)
            offset += len(data)
    save(weights, b"".join(parts))
    save(graph, model.SerializeToString())
