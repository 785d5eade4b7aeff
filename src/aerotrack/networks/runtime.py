"""ONNX Runtime, with its telemetry off."""

import os
from pathlib import Path
from typing import Any

import onnx

_LOG_ERRORS_ONLY = 3  # On ONNX Runtime's scale of severity.


def session(model: onnx.ModelProto | Path, threads: int = 1) -> Any:
    """Make an inference session on the CPU, which is safe to share between threads.

    With 0 threads it takes OMP_NUM_THREADS, or else one for each core.
    """
    # Its official builds report to Microsoft unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or int(os.environ.get("OMP_NUM_THREADS", 0))
    options.inter_op_num_threads = 1
    options.log_severity_level = _LOG_ERRORS_ONLY
    source = model if isinstance(model, Path) else model.SerializeToString()
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])
