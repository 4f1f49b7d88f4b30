"""ONNX Runtime, with its telemetry off."""

import os
from pathlib import Path
from typing import Any

from fuzzytagger.errors import TaggerError

# Its official builds report to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()  # Windows' own event tracing does not heed the variable


def session(model: Path, threads: int = 1) -> Any:
    """Load a graph. With 0 threads it uses every core."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Our graphs are fused as they are written. Its own fusions take time, and make them slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors have no common class
        cause = " ".join(str(error).split()).rpartition(":")[2].strip(" .")
        advice = f"Delete {model.parent}, and it will be made again."
        raise TaggerError(f"The image model can't be loaded ({cause}). {advice}") from error
