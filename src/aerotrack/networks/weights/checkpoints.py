"""Reading PyTorch checkpoints without running anything in them."""

import io
import pickle
import warnings
from collections import OrderedDict
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch

from aerotrack.core.errors import InputError, ModelError
from aerotrack.networks.layers import Tensor

_MOST_BYTES = 2**30  # The whole file is read into memory.
# The keys under which authors put the tensors, when they save other things beside them.
_WRAPPER_KEYS = "state_dict", "shared_layers"
# How a checkpoint begins that is a plain pickle, not a zip archive.
_OLD_FORMAT_START = pickle.dumps(torch.serialization.MAGIC_NUMBER, protocol=2)
_TENSOR_BUILDERS = "_rebuild_tensor", "_rebuild_tensor_v2", "_rebuild_parameter"
# Checkpoints keep their losses and learning rates as NumPy numbers, which nothing here needs.
_SKIPPED = "numpy.core.multiarray.scalar", "numpy._core.multiarray.scalar", "numpy.dtype"


class _Skipped:
    """Stands in for an object that is not needed, and ignores what the pickle gives it."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


class _TensorsOnly(pickle.Unpickler):
    """For the old format: PyTorch's own restricted reader does not know all of Python 2's pickles."""

    def find_class(self, module: str, name: str) -> Any:
        if module == "torch._utils" and name in _TENSOR_BUILDERS:
            return lambda *arguments: getattr(torch._utils, name)(*arguments)
        if f"{module}.{name}" in (*_SKIPPED, "_codecs.encode"):
            return _Skipped
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        raise pickle.UnpicklingError(f"{module}.{name} is not allowed")


def read_checkpoint(path: Path) -> dict[str, Tensor]:
    """The tensors by name, whether they were saved alone, under a key, or from several GPUs."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 GB for a checkpoint.")
    data = path.read_bytes()
    try:
        with warnings.catch_warnings(action="ignore"):
            content = _load(data)
        return _tensors_in(content)
    except Exception as error:  # A damaged pickle can fail in almost any way.
        causes = "it is cut short, is another kind of file, or holds more than tensors and plain values"
        raise ModelError(f"Cannot read {path} as a checkpoint: {causes}. Nothing in it was run.") from error


def _tensors_in(content: Any) -> dict[str, Tensor]:
    for key in _WRAPPER_KEYS:
        if key in content:
            content = content[key]
            break
    # Training on several GPUs puts "module." before each name.
    return {name.removeprefix("module."): value for name, value in content.items() if torch.is_tensor(value)}


def _load(data: bytes) -> Any:
    """Unpickle either format, with a reader that builds only tensors and plain values."""
    if data.startswith(_OLD_FORMAT_START):
        restricted = SimpleNamespace(
            __name__="restricted",
            Unpickler=_TensorsOnly,
            load=lambda file, **options: _TensorsOnly(file, **options).load(),
        )
        return torch.load(
            io.BytesIO(data), map_location="cpu", pickle_module=restricted, weights_only=False, encoding="latin1"
        )
    with torch.serialization.safe_globals([(_Skipped, name) for name in _SKIPPED]):
        return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
