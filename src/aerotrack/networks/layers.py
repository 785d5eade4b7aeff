"""Layers called by their names in a checkpoint. A network is a function of these and its input."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError, safe_open
from torch.nn import functional

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError, ModelError

Tensor = Any


class Layers:
    """Takes its widths from the tensors. Batch normalisation is folded into the convolution before it."""

    def __init__(self, tensors: Mapping[str, Tensor], device: str = "cpu") -> None:
        if device != "cpu" and not getattr(torch, device).is_available():
            raise InputError(f"PyTorch finds no {device} device here. Use device=cpu, or install a build for it.")
        self.device, self._tensors = device, tensors
        self.used = set[str]()
        self._folded: dict[str, tuple[Tensor, Tensor]] = {}

    @classmethod
    def from_file(cls, path: Path, device: str) -> Self:
        try:
            with safe_open(path, "pt") as file:
                return cls({name: file.get_tensor(name) for name in file.keys()}, device)  # noqa: SIM118
        except (SafetensorError, OSError) as error:
            raise ModelError(f"{path} is damaged ({error}). Add it again.") from None

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def __getitem__(self, name: str) -> Tensor:
        self.used.add(name)
        return self._tensors[name].to(self.device, torch.float32)

    def input(self, values: Floats) -> Tensor:
        return torch.from_numpy(values).to(self.device)

    def conv(self, x: Tensor, name: str, norm: str = "", epsilon: float = 1e-5, **geometry: int) -> Tensor:
        """The geometry is `stride`, `padding` and `dilation`."""
        if name not in self._folded:
            weight = self[f"{name}.weight"]
            bias = self[f"{name}.bias"] if f"{name}.bias" in self else weight.new_zeros(len(weight))
            if norm:
                gain = self[f"{norm}.weight"] * (self[f"{norm}.running_var"] + epsilon).rsqrt()
                weight = weight * gain[:, None, None, None]
                bias = (bias - self[f"{norm}.running_mean"]) * gain + self[f"{norm}.bias"]
            self._folded[name] = weight.contiguous(memory_format=torch.channels_last), bias
        weight, bias = self._folded[name]
        return functional.conv2d(x, weight, bias, groups=x.shape[1] // weight.shape[1], **geometry)


def pool(x: Tensor, padding: int = 0) -> Tensor:
    return functional.max_pool2d(x, 3, 2, padding)
