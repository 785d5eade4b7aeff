"""ONNX Runtime, on one thread and with its telemetry off."""

import os
from typing import Any

import onnx

# Its official builds report to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()


def session(model: onnx.ModelProto) -> Any:
    """Safe to share between threads."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
