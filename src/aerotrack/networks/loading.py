"""A Siamese network from the user's models: its ONNX export where there is one, and otherwise through PyTorch."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import ModelError
from aerotrack.networks.extra import needing_the_extra
from aerotrack.networks.weights.catalogue import EXPORTED, IMPORTED, Checkpoint
from aerotrack.networks.weights.store import checkpoint_folder


class Siamese(Protocol):
    """Images are float32, shaped (1, 3, side, side)."""

    def embed(self, template: Floats) -> list[Floats]: ...

    def match(self, search: Floats, kernels: Sequence[Floats]) -> list[Floats]: ...


class OnnxSiamese:
    def __init__(self, folder: Path) -> None:
        from aerotrack.networks.runtime import session

        try:
            self._embed, self._match = (session(folder / name, threads=0) for name in EXPORTED)
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise ModelError(f"The ONNX files in {folder} are missing or damaged. Export them again.") from error

    def embed(self, template: Floats) -> list[Floats]:
        return _run(self._embed, template)

    def match(self, search: Floats, kernels: Sequence[Floats]) -> list[Floats]:
        return _run(self._match, search, *kernels)


def _run(runner: Any, *inputs: Floats) -> list[Floats]:
    return runner.run(None, {slot.name: value for slot, value in zip(runner.get_inputs(), inputs, strict=True)})


def load_siamese(checkpoint: Checkpoint, device: str) -> Siamese:
    folder = checkpoint_folder(checkpoint)
    return _load(checkpoint.name, folder, device, folder.stat().st_mtime_ns)


@cache
def _load(name: str, folder: Path, device: str, _version: int) -> Siamese:
    if device == "cpu" and (folder / EXPORTED[0]).exists():
        return OnnxSiamese(folder)
    with needing_the_extra(name):
        from aerotrack.networks.architectures.siamese import TorchSiamese
        from aerotrack.networks.layers import Layers
    return TorchSiamese(name, Layers.from_file(folder / IMPORTED, device))
